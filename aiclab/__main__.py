"""`python -m aiclab` is the `aiclab` command."""

from aiclab.cli import main

raise SystemExit(main())
