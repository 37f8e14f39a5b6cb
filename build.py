"""`python build.py ARGS` is `pgfpress ARGS`, under this Python if it has pgfpress, else .venv's."""

import os
import sys
from importlib.util import find_spec

if __name__ == "__main__":
    root = os.path.dirname(os.path.abspath(__file__))
    if not (os.getcwd() + os.sep).startswith(os.path.realpath(root) + os.sep):
        os.chdir(root)
    if find_spec("pgfpress"):
        from pgfpress.cli import main

        sys.exit(main())
    python = os.path.join(root, ".venv", "Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not os.path.exists(python):
        sys.exit("error: pgfpress is not installed here.\n  Run `make` once, which sets up .venv.")
    command = [python, "-P", "-m", "pgfpress", *sys.argv[1:]]
    if os.name == "nt":  # Windows has no exec that keeps the exit code
        import subprocess

        sys.exit(subprocess.call(command))
    os.execv(python, command)
