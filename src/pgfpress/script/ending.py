"""Ends a script as the interpreter would, in a process that has to go on afterwards."""

from __future__ import annotations

import atexit
import contextlib
import gc
import io
import threading
from pathlib import Path
from types import FunctionType, ModuleType

from pgfpress.tracking import places


def wait_and_run_handlers() -> None:
    """Join the script's threads and call its exit handlers. Python has no public name for this."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()


def close_files(root: Path) -> None:
    """Flush open files, and drop the project's variables so that their finalisers run."""
    _flush()
    for module in places.own_modules():
        variables, file = places.variables_of(module), places.file_of(module)
        if variables.get("__name__") != "__main__" and not Path(file).is_relative_to(root):
            continue  # pgfpress may still need a library that is installed in an unusual place
        for name in reversed(list(variables)):
            is_code = issubclass(type(variables[name]), FunctionType | ModuleType | type)
            if not is_code and not str(name).startswith("__"):
                del variables[name]
    gc.collect()
    _flush()


def _flush() -> None:
    for item in gc.get_objects():
        # `isinstance` would ask a proxy or a lazy module for its class, and so wake it.
        if issubclass(type(item), io.TextIOWrapper | io.BufferedWriter | io.BufferedRandom):
            with contextlib.suppress(OSError, ValueError):
                item.flush()
