"""The fork server imports this first, so that each script's process starts with it all loaded."""

import atexit
import gc
import importlib
import importlib.util
import os
import sys

_OWN = ("api.inputs", "api.legend", "api.panels", "api.tables", "api.values", "script.worker")
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # at Python's 700, a script spends much time collecting


def _postpone(package: str, name: str) -> None:
    """Let a module load when it is first used, not when it is imported."""
    spec = importlib.util.find_spec(f"{package}.{name}")
    if spec is None or spec.loader is None or spec.name in sys.modules:
        return
    spec.loader = importlib.util.LazyLoader(spec.loader)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    setattr(sys.modules[package], name, module)
    spec.loader.exec_module(module)


def _end_at_once(server: int) -> None:
    """Whoever reads the build's output would otherwise wait while we unload the libraries."""
    if os.getpid() == server:
        os._exit(0)


if "multiprocessing.forkserver import main" in sys.orig_argv[-1]:
    atexit.register(_end_at_once, os.getpid())  # the first handler is the last to run
gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
gc.disable()  # imports leave next to no garbage; `warm` turns it on again
# A collection in a child would otherwise touch, and so copy, every page that it inherited.
os.register_at_fork(before=gc.freeze)
# matplotlib imports these, but only needs them for a PDF with text, or for a photograph.
_postpone("fontTools", "subset")
_postpone("fontTools", "agl")
_postpone("PIL", "ExifTags")
with importlib.import_module("pgfpress.mpl_boundary.docstrings").without_property_tables():
    for _name in ("matplotlib.pyplot", "numpy.random", *(f"pgfpress.{own}" for own in _OWN)):
        importlib.import_module(_name)
