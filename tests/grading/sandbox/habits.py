"""Ordinary student habits, and a driver that runs them in the grader's confined shell.

A habit is one or more cells, separated by `# %%`. As a script, this prints each habit's outcome
as JSON; an argument names an install directory to import aiclab from, in place of the checkout.
"""

import json
import sys
import tempfile
from contextlib import closing
from pathlib import Path

# Lazy, so that the script can change sys.path first.
lazy import aiclab
lazy from aiclab.grading.limits import Limits
lazy from aiclab.grading.sandbox.client import KernelManager

FRAME = "import pandas as pd\ndf = pd.DataFrame({'x': [1, 2, 3, 4], 'y': [2.0, 1.0, 5.0, 4.0]})\n"
PYPLOT = "import matplotlib.pyplot as plt\n"

HABITS = {
    # Imports and errors
    "missing_package": "a = 1\nimport not_installed",
    "missing_submodule": "import numpy.not_a_module",
    "submodule_of_a_module": "import string.letters",
    "missing_name_in_import": "from math import not_a_function",
    "optional_import": "try:\n    import not_installed\nexcept ImportError:\n    found = False",
    "printed_traceback": "import traceback\ntry:\n    import not_installed\n"
    "except ImportError:\n    traceback.print_exc()\nafter = 1",
    "star_import": "from statistics import *\nm = mean([1, 2])",
    "lazy_import": "lazy import fractions\nhalf = fractions.Fraction(1, 2)",
    "package_version": "from importlib.metadata import version\nv = version('numpy')",
    "list_modules": "import pkgutil\ncount = len(list(pkgutil.iter_modules()))",
    "own_module": "%%writefile own_helper.py\nvalue = 1\n# %%\nfrom own_helper import value",
    "typo": "total = 1\nprint(totl)\nafter = 1\n# %%\nlater = 1",
    "syntax_error": "a = 1\nif a\n# %%\nb = 1",
    "indentation_error": "if True:\n        a = 1\n    b = 2",
    "wrong_column": FRAME + "df['z']\nafter = 1",
    "failed_assertion": "assert 1 == 2\nafter = 1",
    "infinite_recursion": "def f(): return f()\nf()\n# %%\nafter = 1",
    "missing_file": "import pandas as pd\npd.read_csv('C:/Users/me/data.csv')",
    "sys_exit": "import sys\nsys.exit()\nafter = 1\n# %%\nlater = 1",
    "pasted_prompts": ">>> a = 1\n>>> b = a + 1",
    # Progress bars, streams and warnings
    "tqdm": "from tqdm import tqdm\nfor i in tqdm(range(3)): pass",
    "tqdm_auto": "from tqdm.auto import trange\nfor i in trange(3): pass",
    "tqdm_notebook": "from tqdm.notebook import tqdm\nfor i in tqdm(range(3)): pass",
    "tqdm_pandas": FRAME + "from tqdm import tqdm\ntqdm.pandas()\nz = df.x.progress_apply(abs)",
    "stream_methods": "import sys\nsys.stdout.writelines(['Δ'])\nsys.stderr.flush()\n"
    "assert sys.stdout.writable() and not sys.stdout.isatty()\nname = sys.stdout.encoding",
    "redirect_stdout": "import contextlib, io\nwith contextlib.redirect_stdout(io.StringIO()) as s:"
    "\n    print(1)\nassert s.getvalue() == '1\\n'",
    "logging": "import logging\nlogging.basicConfig()\nlogging.warning('x')\nafter = 1",
    "ignored_warnings": "import warnings\nwith warnings.catch_warnings(action='ignore'):\n"
    "    warnings.warn('x')\nafter = 1",
    "numpy_warning": "import numpy as np\nx = np.log(0)",
    # The machine
    "user_name": "import getpass, os\nuser = os.environ['USER']\nlogin = getpass.getuser()",
    "home_directory": "from pathlib import Path\nfound = Path.home().is_dir()",
    "platform": "import os, platform, socket\n"
    "about = platform.platform(), socket.gethostname(), os.cpu_count()",
    "default_locale": "import locale\nname = locale.setlocale(locale.LC_ALL, '')",
    "missing_locale": "import locale\nlocale.setlocale(locale.LC_ALL, 'xx_YY.UTF-8')",
    "missing_variable": "import os\nos.environ['NOT_A_VARIABLE']",
    "time_zone": "import datetime, zoneinfo\nnow = datetime.datetime.now(zoneinfo.ZoneInfo('UTC'))",
    "argparse": "import argparse\noptions, rest = argparse.ArgumentParser().parse_known_args()",
    "dunder_file": "here = __file__",
    "main_guard": "if __name__ == '__main__':\n    ran = True",
    # Files
    "csv_round_trip": FRAME + "df.to_csv('a.csv')\nback = pd.read_csv('a.csv')",
    "excel_round_trip": FRAME + "df.to_excel('a.xlsx')\nback = pd.read_excel('a.xlsx')",
    "pickle_own_class": "import pickle\nclass A: pass\nback = pickle.loads(pickle.dumps(A()))",
    "sqlite": "import sqlite3\ndb = sqlite3.connect('a.db')\ndb.execute('create table t (x)')\n"
    "db.close()",
    "change_directory": "import os\nos.makedirs('work')\nos.chdir('work')\n# %%\n%cd ..\n%pwd",
    "temporary_file": "import tempfile\nwith tempfile.NamedTemporaryFile() as f: f.write(b'x')",
    # Magics and the shell
    "shell_command": "name = 'x'\n!echo {name}\nassert _exit_code == 0\nafter = 1",
    "captured_command": "files = !ls\n%ls",
    "bash_cell": "%%bash\necho hello\n# %%\nafter = 1",
    "subprocess": "import os, subprocess, sys\nos.system('true')\n"
    "done = subprocess.run(['echo'], stdout=sys.stdout)",
    "time_magics": "%time a = 1\n%timeit -n1 -r1 a\n# %%\n%%time\nb = 2",
    "capture_magic": "%%capture captured\na = 1\nprint(a)",
    "run_magic": "%%writefile script.py\nfrom_script = 1\n# %%\n%run script.py",
    "env_magic": "%env COURSE=aic\nimport os\ncourse = os.environ['COURSE']",
    "inspection_magics": "a = 1\n%who\n%whos\n%precision 3\n%xmode Context\n%history -l 1",
    "reset_magic": "a = 1\n# %%\n%reset -f\n# %%\nb = 1",
    "autoreload": "%load_ext autoreload\n%autoreload 2\na = 1\n# %%\n%autoreload 0",
    "missing_extension": "%load_ext not_installed",
    "help": "len?\n# %%\nhelp(len)\nafter = 1",
    "last_value": "1 + 1\n# %%\nassert _ == 2\nlast = _",
    "detect_jupyter": "assert type(get_ipython()).__name__ == 'ZMQInteractiveShell'\n"
    "kernel = get_ipython().kernel",
    # Display and figures
    "rich_display": "from IPython.display import HTML, Latex, Markdown, clear_output\n"
    "display(HTML('<b>a</b>'), Latex('$a$'), Markdown('*a*'))\nclear_output(wait=True)\nafter = 1",
    "updated_display": "handle = display(1, display_id=True)\nhandle.update(2)\nafter = 1",
    "styled_table": FRAME + "df.style.background_gradient()",
    "saved_figure": PYPLOT + "%matplotlib inline\nplt.plot([1])\nplt.savefig('a.pdf')\nplt.show()",
    "svg_figures": "%config InlineBackend.figure_formats = ['svg']\n" + PYPLOT + "plt.plot([1]);",
    "missing_font": PYPLOT + "with plt.rc_context({'font.family': 'No Such Font'}):\n"
    "    plt.title('$R^2$')\n    plt.show()\nafter = 1",
    "interact": "from ipywidgets import Output, interact\nf = interact(lambda x: x, x=3)\n"
    "with Output():\n    inside = 1",
    # Concurrency
    "top_level_await": "import asyncio\nvalue = await asyncio.sleep(0, 1)",
    "task_between_cells": "import asyncio\ntask = asyncio.create_task(asyncio.sleep(0, 1))\n"
    "# %%\nvalue = await task",
    "asyncio_run": "import asyncio\nvalue = asyncio.run(asyncio.sleep(0))",
    "thread_pool_between_cells": "from concurrent.futures import ThreadPoolExecutor\n"
    "pool = ThreadPoolExecutor(2)\na = pool.submit(abs, 1).result()\n"
    "# %%\nb = list(pool.map(print, [1, 2]))\npool.shutdown()",
    # The differences that the manual lists
    "statement_after_missing_package": "import not_installed\nnot_installed.mount()\nafter = 1",
    "reconfigure": "import sys\nsys.stdout.reconfigure(encoding='utf-8')\nafter = 1",
    "input": "input()\nafter = 1",
    "process_pool": "import multiprocessing\nwith multiprocessing.get_context('fork').Pool(1) as p:"
    "\n    values = p.map(abs, [1])",
    "parent_directory": "import os\nnames = os.listdir('..')",
}

LIST_NAMES = "print(*get_ipython().run_line_magic('who_ls', ''))"


def split_cells(habit):
    return [*habit.split("\n# %%\n"), LIST_NAMES]


def summarize_outputs(outputs_by_cell):
    """Return the names bound at the end, and the names of the errors that the cells raised."""
    *outputs, listing = outputs_by_cell
    text = "".join(output["text"] for output in listing if output.get("name") == "stdout")
    errors = [output["ename"] for cell in outputs for output in cell if "ename" in output]
    return {"names": text.split(), "errors": errors}


def run_habits_in_sandbox():
    outcomes = {}
    with (
        tempfile.TemporaryDirectory() as directory,
        closing(
            KernelManager(Path(directory), Limits(timeout_seconds=300), confined=True)
        ) as manager,
    ):
        for name, habit in HABITS.items():
            with manager.start_kernel({}, habit) as kernel:
                replies = [kernel.execute_cell(cell) for cell in split_cells(habit)]
            outcomes[name] = summarize_outputs([reply["outputs"] for reply in replies])
    return {"package": aiclab.__file__, "outcomes": outcomes}


if __name__ == "__main__":
    if sys.argv[1:]:
        checkout = Path(__file__).resolve().parents[3]
        sys.path[:] = [sys.argv[1], *(path for path in sys.path if Path(path) != checkout)]
    print(json.dumps(run_habits_in_sandbox()))
