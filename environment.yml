# From the project's directory: conda env create -f environment.yml && conda activate aiclab
name: aiclab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.15
  - pip
  # conda-forge has no builds of the scientific libraries for Python 3.15.
  - pip:
      - -e .[test]
