"""Tells whether a figure that is saved again has to be drawn again.

A list of the properties that matter would never be complete, and matplotlib's `stale` flag misses
changes to ticks and to arrays. So `figure_state` reads all that the figure's objects hold. A
harmless difference, such as a cache that was filled, only costs a second drawing.
"""

from __future__ import annotations

import hashlib
import weakref
import zlib
from collections.abc import Mapping
from types import FunctionType, ModuleType
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.backend_bases import FigureCanvasBase, RendererBase
from matplotlib.cbook import CallbackRegistry, Grouper
from matplotlib.figure import Figure

from pgfpress.backend.canvas import PRINT_PPI
from pgfpress.mpl_boundary import mpl_private

Options = Mapping[str, Any]  # savefig's
_SHAPING_OPTIONS = ("bbox_inches", "pad_inches", "bbox_extra_artists", "facecolor", "edgecolor")
_PLAIN = {type(None), bool, int, float, str, bytes}
_NO_PART_OF_THE_PICTURE = (FigureCanvasBase, RendererBase, CallbackRegistry, Grouper, weakref.ref)
_BY_IDENTITY = (type, ModuleType, FunctionType)


def figure_state(figure: Figure) -> bytes:
    """Return a hash that stays the same, in this process, until something in the figure changes."""
    words: list[Any] = []
    seen: set[int] = set()
    waiting: list[Any] = [figure, *dict.values(mpl.rcParams)]
    while waiting:
        value = waiting.pop()
        if type(value) in _PLAIN or isinstance(value, np.generic):
            words.append(value)
        elif isinstance(value, tuple):
            words.append(len(value))
            waiting += value
        elif id(value) in seen or isinstance(value, _BY_IDENTITY):
            words.append(id(value))
        elif not isinstance(value, _NO_PART_OF_THE_PICTURE):
            seen.add(id(value))
            parts = _parts(value)
            words.append(len(parts))
            waiting += parts
    return hashlib.sha256(repr(words).encode(errors="replace")).digest()


def combined(earlier: Options, later: Options) -> Options:
    """Return the options for an unchanged figure that is saved again.

    The later ones count, but a thumbnail costs the paper neither its resolution nor its alt text.
    """
    options = dict(later)
    if _ppi(earlier) > _ppi(later):
        options["dpi"] = earlier.get("dpi")
    if not _description(later):
        options["metadata"] = earlier.get("metadata")
    return options


def draw_alike(earlier: Options, later: Options, has_images: bool) -> bool:
    """Return whether two sets of options give one figure the same file."""
    if has_images and _ppi(earlier) != _ppi(later):
        return False
    for name in _SHAPING_OPTIONS:
        first, second = earlier.get(name), later.get(name)
        if first is not second and not np.array_equal(first, second):  # type: ignore[arg-type]
            return False
    return _description(earlier) == _description(later)


def _ppi(options: Options) -> float:
    dpi = options.get("dpi") or mpl.rcParams["savefig.dpi"]
    return PRINT_PPI if dpi == "figure" else float(dpi)


def _description(options: Options) -> str:
    metadata = options.get("metadata") or {}
    return str(metadata.get("Description") or metadata.get("Subject") or "")


def _parts(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, list | set):
        return list(value)
    if isinstance(value, np.ndarray):
        mask = [np.ma.getmask(value)] if np.ma.isMaskedArray(value) else []
        if value.dtype.hasobject:
            return [*np.asarray(value).flat, *mask]
        content = np.ascontiguousarray(value).reshape(-1).view(np.uint8)
        return [value.shape, zlib.crc32(content.data), *mask]
    attributes = getattr(value, "__dict__", {})
    parts = [part for name, part in attributes.items() if name not in mpl_private.BOOKKEEPING]
    return [id(value), *parts]
