"""Wraps the functions of libraries that open files from C, where no audit hook sees it."""

from __future__ import annotations

import functools
import glob
import os
import re
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from pgfpress.tracking import places
from pgfpress.tracking.tracker import Tracker

# By module, a pattern for the names of the functions and classes whose first argument is a path.
MODULES = {
    "pyarrow": "memory_map|input_stream|OSFile",
    "pyarrow.parquet": "read_(table|pandas|schema|metadata)|Parquet(File|Dataset)",
    "pyarrow.dataset": "dataset|parquet_dataset",
    "pyarrow.feather": "read_table|read_feather|FeatherDataset",
    "pyarrow.csv": "read_csv|open_csv",
    "pyarrow.json": "read_json|open_json",
    "pyarrow.orc": "read_table|ORCFile",
    "pyarrow.ipc": "RecordBatch(File|Stream)Reader",
    "scipy.io": "mmread|mminfo",
    "polars": r"(read|scan)_(?!database|clipboard|pyarrow)\w+",
    "h5py": "File",
    "tables": "File",
    "netCDF4": "Dataset|MFDataset",
    "lxml.etree": "parse",
    "blosc2": "open|load_array|load_tensor",
}
_HAVE_MODES = {"h5py", "tables", "netCDF4", "pyarrow"}  # their second argument is as in `open`
_PATH_ARGUMENTS = "source path where input_file path_or_paths name filename files urlpath".split()  # noqa: SIM905


def wrap(module: ModuleType, tracker: Tracker, importers: Sequence[ModuleType] = ()) -> None:
    """`importers` are the user's modules that may have imported the readers' names already."""
    note = functools.partial(_note, tracker, module.__name__ in _HAVE_MODES)
    pattern = re.compile(MODULES[module.__name__])
    holders = [module, *importers]
    for name, reader in list(places.variables_of(module).items()):
        if not pattern.fullmatch(name) or not callable(reader):
            continue
        if not isinstance(reader, type):
            _replace(holders, reader, _noting(reader, note, 0))
        elif hasattr(vars(reader).get("__init__"), "__code__"):
            reader.__init__ = _noting(reader.__init__, note, 1)  # type: ignore[misc]
        else:
            _replace(holders, reader, _noting_subclass(reader, note))
    if module.__name__ == "h5py":
        _follow_hdf5_links(module, tracker)


def _note(tracker: Tracker, has_mode: bool, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    source = args[0] if args else next((kwargs[k] for k in _PATH_ARGUMENTS if k in kwargs), None)
    mode = kwargs.get("mode", args[1] if len(args) > 1 else None) if has_mode else None
    letters = set(mode) if isinstance(mode, str) and len(mode) < 4 else set()
    for path in source if isinstance(source, list | tuple) else [source]:
        if not isinstance(path, str | os.PathLike) or "://" in os.fspath(path):
            continue
        path = os.path.expanduser(path)
        if not letters & set("wx"):
            is_pattern = glob.has_magic(path) and not os.path.exists(path)
            for match in glob.glob(path, recursive=True) if is_pattern else [path]:
                tracker.read(match, whole_folder=True)
        if letters & set("wxa+"):
            tracker.wrote(path, replaced=bool(letters & set("wx")))


def _noting(function: Any, note: Callable[..., None], skipped: int) -> Any:
    @functools.wraps(function)
    def noting(*args: Any, **kwargs: Any) -> Any:
        note(args[skipped:], kwargs)
        return function(*args, **kwargs)

    return noting


def _noting_subclass(reader: type, note: Callable[..., None]) -> type:
    """A compiled class cannot be changed. Its stand-in makes and recognises the real objects."""

    class StandIn(type(reader)):  # type: ignore[misc]
        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            note(args, kwargs)
            return reader(*args, **kwargs) if cls is stand_in else super().__call__(*args, **kwargs)

        def __instancecheck__(cls, instance: object) -> bool:
            return (
                isinstance(instance, reader) if cls is stand_in else cls in type(instance).__mro__
            )

    stand_in: type = StandIn(reader.__name__, (reader,), {})
    return stand_in


def _replace(holders: list[ModuleType], original: Any, wrapped: Any) -> None:
    """The first of the `holders` is the library's own module."""
    wrapped.__module__ = holders[0].__name__  # so that pickle finds it
    for each in holders:
        variables = places.variables_of(each)
        for name, value in list(variables.items()):
            if value is original:
                variables[name] = wrapped


def _follow_hdf5_links(h5py: Any, tracker: Tracker) -> None:
    """External links and virtual datasets lead into files that the script never names."""
    original = h5py.Group.__getitem__

    @functools.wraps(original)
    def item(group: Any, name: Any) -> Any:
        found = original(group, name)
        file = os.fsdecode(h5py.h5f.get_name(found.id))
        if found.id.fileno != group.id.fileno:
            tracker.read(file)
        if isinstance(found, h5py.Dataset) and found.is_virtual:
            for source in found.virtual_sources():
                tracker.read(os.path.join(os.path.dirname(file), source.file_name))
                tracker.read(source.file_name)
        return found

    h5py.Group.__getitem__ = item
