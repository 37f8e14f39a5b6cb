"""Tracks what a script imports: the user's helpers, and libraries that read files from C."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from pgfpress.tracking import hooking, readers
from pgfpress.tracking.places import file_of, is_library, own_modules, package_of
from pgfpress.tracking.tracker import Tracker

# Compiled packages that reach files only through Python, or through what `readers` wraps.
_TRANSPARENT = frozenset(
    """numpy scipy pandas pyarrow matplotlib PIL contourpy kiwisolver fontTools markupsafe yaml
    _ruamel_yaml ruamel sklearn statsmodels numexpr bottleneck charset_normalizer chardet psutil
    rpds polars _polars_runtime_32 _polars_runtime_64 _polars_runtime_compat h5py tables blosc2
    netCDF4 cftime lxml numba llvmlite shapely regex msgpack ujson orjson simplejson pydantic_core
    zmq tornado brotli _brotli zstandard lz4 xxhash numcodecs wrapt greenlet erfa astropy pywt
    skimage qutip gmpy2 tomli wcwidth backports""".split()  # noqa: SIM905
)
_TIMES = re.compile(r"st_[mc]time|st_birthtime|get[mc]time|ST_[MC]TIME")
_UNSEEN = re.compile(r"pyarrow\.(fs|lib)\b|FileSystem\b|\bATTACH\b|\bpl\.(sql|SQLContext)\b")


def start(tracker: Tracker) -> None:
    sys.meta_path.insert(0, _Finder(tracker))
    loaded = [name for name in readers.MODULES if file_of(sys.modules.get(name))]
    importers = own_modules() if loaded else []
    for name in loaded:
        readers.wrap(sys.modules[name], tracker, importers)
    original = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if is_library(loader.path):
            return original(loader, name)
        # Python's cache of bytecode goes by a file's time in seconds, and can miss a quick edit.
        source = loader.get_data(loader.path)
        code = compile(source, loader.path, "exec", dont_inherit=True)
        inspect(tracker, code, source.decode(errors="replace"))
        return code

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]


def inspect(tracker: Tracker, code: CodeType, source: str) -> None:
    """Look through some of the user's code for signs of reads that will not be seen."""
    tracker.unseen.add_strings(code)
    tracker.asks_times |= _TIMES.search(source) is not None
    if _UNSEEN.search(source):
        tracker.reads_unseen()


def loaded_compiled(tracker: Tracker, name: str, file: str) -> None:
    """Compiled code can open files without Python's knowledge, and its own file is an input."""
    package = package_of(file) or name.partition(".")[0]
    is_standard = is_library(file) and not package_of(file)
    if not is_standard and package not in _TRANSPARENT and not package.endswith("__mypyc"):
        tracker.read(file)
        tracker.reads_unseen()


def catch_up(tracker: Tracker) -> None:
    """Where tracking starts in the middle of a script, note what the script has loaded so far."""
    for name, module in list(sys.modules.items()):
        file = file_of(module)
        if file.endswith(tuple(EXTENSION_SUFFIXES)):
            loaded_compiled(tracker, name, file)


class _Finder:
    """Stands first on `sys.meta_path`, and so hears of every import."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        importer = sys._getframe(1)
        while importer.f_back and importer.f_code.co_filename.startswith("<frozen"):
            importer = importer.f_back
        if not is_library(importer.f_code.co_filename):
            for folder in path or sys.path:  # a helper of this name may appear there later
                helper = os.path.join(folder, name.rpartition(".")[2] + ".py")
                self._tracker.looked_at("exists", helper)
        spec = PathFinder.find_spec(name, path) if name in readers.MODULES else None
        if spec is None:
            return None
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_wrap(module: ModuleType) -> None:
            execute(module)
            with hooking.unwatched():
                readers.wrap(module, self._tracker)

        loader.exec_module = execute_and_wrap
        return spec
