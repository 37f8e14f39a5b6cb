import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def latexmk():
    """Run a bare latexmk in a folder, with pgfpress on PATH, and return what it printed."""

    def run(folder):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            ["latexmk"],
            cwd=folder,
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run
