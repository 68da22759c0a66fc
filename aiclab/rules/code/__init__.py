"""Static analysis of a notebook's code: which model each test is of, and which rows selected it.

The analysis is an abstract interpreter. Each module imports only those listed before it:

- `parsing`, `rows`, `tags`, `values`, `api_names`: syntax trees and abstract values;
- `selections`, `trace`: the selections and tests found, and the validity of each test;
- `state`: the mutable state, which the remaining modules take as their first argument;
- `dataframes`, `operators`, `fits`, `library_models`: the effect of library code;
- `bindings`, `iteration`, `calls`, `expressions`, `statements`: the semantics of Python;
- `interpreter`: the entry point.
"""
