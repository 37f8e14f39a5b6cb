"""Names a figure after the path that savefig was given, and keeps two from sharing a name."""

from __future__ import annotations

import os
import re
import weakref
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.collections import Collection, QuadMesh
from matplotlib.figure import Figure, FigureBase
from matplotlib.image import AxesImage, FigureImage
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch, Polygon, Rectangle, Wedge
from matplotlib.spines import Spine
from matplotlib.text import Text

from pgfpress.errors import PressError
from pgfpress.tracking import places

_FORMATS = {*FigureCanvasBase.get_supported_filetypes(), "tikz", "tex"}
_NAME = re.compile(r'[^.\x00-\x1f"|:*?<>][^\x00-\x1f"|:*?<>]{0,149}')
_MOST_BYTES = 200  # file systems allow 255, and a sidecar's name is longer than its figure's
_MOST_PATHS = 50  # of one collection; these stand for the rest
_FIXED_SHAPES = (PathPatch, Polygon, Wedge)


def split_name(path: str) -> tuple[str, str]:
    """The file's name without its format's suffix, and that suffix. Folders count for nothing."""
    file = PurePosixPath(path.replace("\\", "/"))
    suffix = file.suffix.lower() if file.suffix[1:].lower() in _FORMATS else ""
    return file.name[: len(file.name) - len(suffix)], suffix


def figure_name(path: str) -> tuple[str, str]:
    """As `split_name`, but a name that some file system would not take is an error."""
    name, suffix = split_name(path)
    if not _NAME.fullmatch(name) or len(name.encode(errors="replace")) > _MOST_BYTES:
        raise PressError(
            f"{places.quoted(path)} gives no usable name for a figure",
            "Use up to 150 letters, digits, spaces, dots, - and _, and no dot at the start.",
        )
    return name, suffix


@dataclass
class SavedFigure:
    """What is needed to recognise a figure when the script saves it again."""

    name: str
    path: str  # where it was saved last
    figure: weakref.ref[Figure]
    marks: weakref.WeakSet[Artist]
    checksums: set[int]  # before and after drawing, which fills in colours and limits
    paths: list[str] = field(default_factory=list)
    options: Mapping[str, Any] = field(default_factory=dict)  # savefig's, as it was drawn
    state: bytes = b""  # its `figure_state` when savefig returned

    @classmethod
    def of(cls, figure: Figure, name: str, path: str) -> SavedFigure:
        marks = [artist for artist in _content(figure) if not isinstance(artist, Axes | Text)]
        kept = weakref.WeakSet(marks or figure.axes)
        return cls(name, path, weakref.ref(figure), kept, {checksum(figure)}, [path])

    def is_same_as(self, later: SavedFigure) -> bool:
        """Whether the later one looks the same, or is this one retouched and saved in place."""
        if self.name != later.name:
            return False
        retouched = self.figure() is later.figure() and (
            not later.marks or any(mark in self.marks for mark in later.marks)
        )
        in_place = os.path.dirname(later.path) in map(os.path.dirname, self.paths)
        return bool(self.checksums & later.checksums) or (retouched and in_place)


def checksum(figure: Figure) -> int:
    """A checksum of a figure's data, text and colours, which ignores its size and layout."""
    total = 0
    for artist in _content(figure):
        for part in _description(artist):
            if isinstance(part, np.ndarray) and part.dtype != object:
                total = zlib.crc32(
                    np.ascontiguousarray(part).reshape(-1).view(np.uint8).data, total
                )
            else:
                total = zlib.crc32(repr(part).encode(errors="replace"), total)
    return total


def _content(artist: Artist) -> Iterator[Artist]:
    """What a script drew, without the ticks, frames and backgrounds that come with any axes."""
    if isinstance(artist, Axis):
        yield artist.label
    elif isinstance(artist, Legend):
        yield from artist.get_texts()
    elif artist.get_visible() and not isinstance(artist, Spine):
        if not isinstance(artist, FigureBase):
            yield artist
        for child in artist.get_children():
            if child is not getattr(artist, "patch", None):
                yield from _content(child)


def _description(artist: Artist) -> tuple[Any, ...]:
    if isinstance(artist, Text):
        return (artist.get_text(), artist.get_color()) if artist.get_text() else ()
    if isinstance(artist, Line2D):
        return artist.get_xydata(), artist.get_color(), artist.get_marker(), artist.get_linestyle()
    if isinstance(artist, QuadMesh | AxesImage | FigureImage):
        return artist.get_array(), artist.get_cmap().name
    if isinstance(artist, Collection):
        outlines = (path.vertices for path in artist.get_paths()[:_MOST_PATHS])
        colours = artist.get_facecolor() if artist.get_array() is None else artist.get_array()
        return artist.get_offsets(), colours, *outlines
    if isinstance(artist, Rectangle):
        return artist.get_xy(), artist.get_width(), artist.get_height(), artist.get_facecolor()
    if isinstance(artist, Patch):
        # The outlines of other patches, such as arrows, depend on the layout.
        outline = artist.get_path().vertices if isinstance(artist, _FIXED_SHAPES) else None
        return type(artist).__name__, artist.get_facecolor(), outline
    if isinstance(artist, Axes):
        return artist.get_xlim(), artist.get_ylim(), artist.get_xscale(), artist.get_yscale()
    return ()
