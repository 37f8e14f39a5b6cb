"""Starts the process that imports the libraries, from which each script's process is forked.

A first build waits for those imports, so this module itself imports as little as it can.
"""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from pgfpress.project import Project

# A fixed order in sets and a fixed locale give the same bytes from any shell.
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "LC_ALL": "C.UTF-8", "MPLBACKEND": "agg"}
# Each script gets one thread for its arithmetic, since the scripts already run side by side.
_THREADS = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
# What to import ahead, if any of the project's Python files has the word.
_PRELOADS = {
    "pandas": ("pgfpress.script.preload_pandas",),
    "bundle": (
        *("pgfpress.data.bundle", "pgfpress.data.table", "pgfpress.data.yaml_file"),
        *("pyarrow.parquet", "pyarrow.pandas_compat"),
    ),
    "scipy.stats": ("scipy.stats",),
    "import stats": ("scipy.stats",),
    "seaborn": ("seaborn",),
}
_FIRST, _LAST = "pgfpress.script.preload", "pgfpress.script.warm"
_starting = threading.Lock()


def start_method() -> str:
    """Where there can be no fork server, each script's process does its own imports."""
    is_wanted = os.environ.get("PGFPRESS_START", "forkserver") == "forkserver"
    is_possible = "forkserver" in multiprocessing.get_all_start_methods()
    return "forkserver" if is_wanted and is_possible else "spawn"


def start(project: Project) -> None:
    """Have the server begin its imports now, unless it is running already."""
    if start_method() != "forkserver":
        return
    from multiprocessing import forkserver

    folders = {script.parent for script in project.scripts()}
    text = b"".join(path.read_bytes() for folder in folders for path in folder.glob("*.py"))
    wanted = (names for word, names in _PRELOADS.items() if word.encode() in text)
    libraries = [name for names in wanted for name in names]
    forkserver.set_forkserver_preload([_FIRST, *libraries, _LAST])
    with environment():
        forkserver.ensure_running()


def serve(pipe: Connection, rehearse: bool) -> None:
    """What a script's process runs. The build can name it without importing the libraries."""
    from pgfpress.script import worker

    worker.serve(pipe, rehearse=rehearse)


@contextlib.contextmanager
def environment() -> Iterator[None]:
    """Change our own environment for a moment, since that is what a new process inherits."""
    with _starting:
        wanted = {k: v for k, v in _THREADS.items() if k not in os.environ} | _ENVIRONMENT
        before = {key: os.environ.get(key) for key in wanted}
        os.environ.update(wanted)
        try:
            yield
        finally:
            for key, value in before.items():
                if value is None:
                    del os.environ[key]
                else:
                    os.environ[key] = value
