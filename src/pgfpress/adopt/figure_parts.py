"""Notes where the axes, text, legends and dashes of a figure lie while matplotlib saves it.

Every position is a share of the saved picture, from its top left corner.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import Collection
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.ticker import AutoLocator, MaxNLocator

from pgfpress import mpl_private

_PARTS = ("axes", "rasterised", "frames", "texts", "patterns", "ticks", "tick_places")
_LINE_SPACINGS = 1.2  # versions of matplotlib differ so much in the height of a note
_MOST_POINTS = 2_000  # of one outline
_MOST_OUTLINES = 2_000


@contextlib.contextmanager
def noting_parts(figure: Figure) -> Iterator[dict[str, Any]]:
    """Yield a dictionary that holds the parts once the figure has been drawn inside the block."""
    parts: dict[str, Any] = {"pixel": 0.0, **{name: [] for name in _PARTS}}
    texts: list[tuple[str, list[float]]] = []
    draw_text = Text.draw

    def share(box: Any) -> list[float]:
        (left, bottom, right, top), (width, height) = box.extents, figure.bbox.size
        return [left / width, 1 - top / height, right / width, 1 - bottom / height]

    def draw(text: Text, renderer: Any) -> None:
        draw_text(text, renderer)
        if text.get_visible() and text.get_text().strip():
            left, top, right, bottom = share(Text.get_window_extent(text, renderer))
            # Versions of matplotlib space lines differently, so each is a text of its own.
            lines = text.get_text().split("\n")
            is_upright = text.get_rotation() == 90
            cuts = np.linspace(*((left, right) if is_upright else (top, bottom)), len(lines) + 1)
            for line, start, end in zip(lines, cuts, cuts[1:], strict=False):
                box = [start, top, end, bottom] if is_upright else [left, start, right, end]
                texts.append((line, box))

    def drawn(event: Any) -> None:
        artists = [artist for artist in figure.findobj() if artist.get_visible()]
        frames = [each.get_frame().get_extents() for each in artists if isinstance(each, Legend)]
        notes = (each for each in artists if isinstance(each, Text) and each.get_text().strip())
        patches = filter(None, (note.get_bbox_patch() for note in notes))
        frames += (patch.get_extents().expanded(1, _LINE_SPACINGS) for patch in patches)
        parts["axes"] = [share(axes.bbox) for axes in figure.axes if axes.get_visible()]
        coarse = {artist.axes for artist in artists if artist.get_rasterized()}
        parts["rasterised"] = [share(axes.bbox) for axes in figure.axes if axes in coarse]
        dpi = getattr(event.renderer, "dpi", figure.dpi)  # a vector format's is for its rasters
        parts["pixel"] = float(figure.dpi / dpi / figure.bbox.width)
        parts["frames"] = list(map(share, frames))
        parts["patterns"] = [p for a in artists for p in _patterns(a, figure)][:_MOST_OUTLINES]
        parts["ticks"] = [
            (share(axes.bbox), axis is axes.yaxis, *_tick_choices(axis))
            for axes in figure.axes
            for axis in (axes.xaxis, axes.yaxis)
            if axes.axison and isinstance(axis.get_major_locator(), AutoLocator)
        ]
        framed = (axes for axes in figure.axes if axes.axison and axes.name == "rectilinear")
        parts["tick_places"] = [p for axes in framed for p in _tick_places(axes, share(axes.bbox))]
        parts["texts"] = list(texts)
        texts.clear()

    canvas = figure.canvas
    connection = canvas.mpl_connect("draw_event", drawn)
    try:
        with mpl_private.override(Text, draw=draw):
            yield parts
    finally:
        canvas.mpl_disconnect(connection)


def _tick_choices(axis: Axis) -> tuple[list[float], list[float], list[list[float]]]:
    """The axis's limits, its ticks, and the ticks that it would have at each other length."""
    limits = [float(limit) for limit in axis.get_view_interval()]
    low, high = sorted(limits)
    slack = (high - low) * 1e-9

    def shown(values: Any) -> list[float]:
        return [round(float(v), 10) for v in values if low - slack <= v <= high + slack]

    locators = (MaxNLocator(bins, steps=[1, 2, 2.5, 5, 10]) for bins in range(1, 10))
    return (
        limits,
        shown(axis.get_majorticklocs()),
        [shown(x.tick_values(low, high)) for x in locators],
    )


def _tick_places(axes: Axes, box: list[float]) -> Iterator[tuple[float, float, bool]]:
    """Where each tick would meet the frame on either side, and whether it is on the y axis."""
    left, top, right, bottom = box
    for axis in (axes.xaxis, axes.yaxis):
        values = [*axis.get_view_interval(), *axis.get_majorticklocs(), *axis.get_minorticklocs()]
        first, last, *ticks = axis.get_transform().transform(np.array(values, dtype=float))
        for share in (float((tick - first) / (last - first)) for tick in ticks if last != first):
            x, y = left + share * (right - left), bottom + share * (top - bottom)
            if 0 <= share <= 1 and axis is axes.yaxis:
                yield from ((left, y, True), (right, y, True))
            elif 0 <= share <= 1:
                yield from ((x, top, False), (x, bottom, False))


def _patterns(artist: Any, figure: Figure) -> Iterator[tuple[bool, list[float]]]:
    """The outlines of a dashed or hatched artist, each with whether it is hatched."""
    if isinstance(artist, Line2D) and artist.is_dashed():
        is_hatched, paths = False, [artist.get_path()]
    elif isinstance(artist, Patch):
        is_hatched = bool(artist.get_hatch())
        is_dashed = artist.get_linestyle() not in ("solid", "-", "None", "none")
        paths = [artist.get_path()] if is_hatched or is_dashed else []
    elif isinstance(artist, Collection):
        styles: Any = artist.get_linestyle()
        is_hatched = bool(artist.get_hatch())
        paths = list(artist.get_paths()) if is_hatched or any(s[1] for s in styles) else []
    else:
        return
    size = figure.bbox.size
    for path in paths[:_MOST_OUTLINES]:
        placed = artist.get_transform().transform_path(path)
        for points in placed.to_polygons(None, *size, closed_only=False):
            kept = np.append(points[:: len(points) // _MOST_POINTS + 1], points[-1:], axis=0)
            shares = np.clip(kept / size * (1, -1) + (0, 1), -10, 10)
            yield is_hatched, np.round(shares, 4).ravel().tolist()
