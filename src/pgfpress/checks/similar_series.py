"""The colours of a figure's series, and the pairs of series that differ in nothing else.

A series is judged by what its key in the legend draws, whatever kind of artist it is.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex
from matplotlib.legend import Legend
from matplotlib.offsetbox import DrawingArea
from matplotlib.path import Path
from matplotlib.transforms import Bbox, Transform
from numpy.typing import NDArray

from pgfpress.checks.colours import MATPLOTLIB_CYCLE, VIEWS, are_first_three, are_stock, lab
from pgfpress.checks.facts import SeriesColour, SimilarPair
from pgfpress.layout.drawing import DrawnFigure
from pgfpress.layout.panels import shown_axes, shown_legends

_MOST_SERIES = 40
_SAME_SIZE = 1.3  # a smaller ratio of sizes or line widths tells no two series apart
_NEAR = 12.5  # CIELAB: no check objects to a pair that is further apart in every view
_MOST_UNNAMED = 4  # a caption may name this many series by their colours
_SAME = 5.0  # CIELAB: closer colours cannot be told apart
_NUMBER = re.compile(r"(\W|\\mathdefault)*\d[\d.,]*\W*")


@dataclass(frozen=True)
class _Look:
    label: str
    form: tuple[Any, ...]  # outlines, dashes and hatches
    sizes: NDArray[np.float64]
    on_white: NDArray[np.float64]  # its paints in sRGB, as they come out on paper
    colour: str  # the most vivid of its paints, without transparency

    @cached_property
    def paints(self) -> dict[str | None, NDArray[np.float64]]:
        """In CIELAB, for full colour and each view."""
        return {view: lab(self.on_white, view) for view in (None, *VIEWS)}


def series_facts(drawn: DrawnFigure) -> dict[str, Any]:
    """The fields `similar` and `series` of the figure's facts."""
    similar: list[SimilarPair] = []
    named: dict[str, list[SeriesColour | None]] = {}
    for legend, place, are_named in _legends(drawn):
        box = [*map(float, place.extents)]
        entries = list(zip(legend.findobj(DrawingArea), legend.get_texts(), strict=False))
        drawn_keys = [_look(key, text.get_text()) for key, text in entries[:_MOST_SERIES]]
        looks = [look for look in drawn_keys if look]
        similar += _similar_pairs(looks, box, are_named)
        for look in looks if are_named else ():
            is_shared = any(x.colour == look.colour and x.label != look.label for x in looks)
            entry = None if is_shared else SeriesColour(look.label, look.colour, box)
            named.setdefault(look.label, []).append(entry)
    # Colour does not stand for a series that shares it with another, or that has several.
    series = []
    for first, *others in named.values():
        if first and all(other and other.colour == first.colour for other in others):
            series.append(first)
    return {"similar": similar, "series": series}


def _similar_pairs(
    looks: Sequence[_Look], box: Sequence[float], are_named: bool
) -> Iterator[SimilarPair]:
    for a, b in itertools.combinations(looks, 2):
        if a.label == b.label or a.form != b.form:
            continue
        if np.abs(np.log(a.sizes / b.sizes)).max() > np.log(_SAME_SIZE):
            continue
        apart = {
            view or "colour": float(np.linalg.norm(paints - b.paints[view], axis=1).max())
            for view, paints in a.paints.items()
        }
        # A finding for every plot of three lines would teach people to ignore the rest.
        is_usual = apart["colour"] >= _SAME and are_first_three([look.colour for look in looks])
        if min(apart.values()) < _NEAR and not is_usual and not _are_steps(a, b, apart["colour"]):
            is_stock = are_stock([a.colour, b.colour])
            yield SimilarPair([a.label, b.label], apart, is_stock, are_named, box)


def _are_steps(a: _Look, b: _Look, apart: float) -> bool:
    """Whether these are neighbouring readings of a scale of sizes or shades."""
    differ = apart > 0 or not np.allclose(a.sizes, b.sizes)
    return differ and apart < _SAME and all(_NUMBER.fullmatch(look.label) for look in (a, b))


def _legends(drawn: DrawnFigure) -> Iterator[tuple[Legend, Bbox, bool]]:
    """Each legend, its place, and whether the script named its series.

    A figure with no legend gets those that its series would have.
    """
    legends = shown_legends(drawn.figure)
    for legend in legends:
        yield legend, legend.get_frame().get_window_extent(drawn.measuring), True
    written = {placed.text for placed in drawn.texts}  # such series are labelled where they lie
    for axes in [] if legends else shown_axes(drawn.figure):
        handles, labels = axes.get_legend_handles_labels()
        named = dict(zip(labels, handles, strict=True))
        series = {x: named[x] for x in named if x not in written} if named else _by_colour(axes)
        if len(series) > 1:
            yield Legend(axes, series.values(), series), axes.bbox, bool(named)


def _by_colour(axes: Axes) -> dict[str, Artist]:
    """A few series with no labels, if the script chose their colours and no text names them."""
    series: dict[str, Artist] = {
        to_hex(line.get_color()): line
        for line in axes.lines
        if line.get_visible() and line.get_transform() == axes.transData
    }
    for marks in axes.collections:
        colours = np.reshape(marks.get_facecolor(), (-1, 4))
        if isinstance(marks, PathCollection) and marks.get_visible() and len(colours) == 1:
            series[to_hex(colours[0])] = marks
    is_chosen = list(series) != MATPLOTLIB_CYCLE[: len(series)]
    return series if is_chosen and len(series) <= _MOST_UNNAMED and not axes.texts else {}


def _look(key: DrawingArea, label: str) -> _Look | None:
    """None for a key that draws nothing, such as a heading's."""
    tracer = _Tracer()
    key.draw(tracer)
    if not tracer.paints:
        return None
    rgba = np.array(tracer.paints)
    on_white = rgba[:, :3] * rgba[:, 3:] + 1 - rgba[:, 3:]
    vividness = np.ptp(rgba[:, :3], axis=1) - (rgba[:, :3] == 1).all(axis=1)  # white comes last
    colour = to_hex(rgba[vividness.argmax(), :3].tolist())
    return _Look(label, tuple(tracer.form), np.array(tracer.sizes), on_white, colour)


class _Tracer(RendererBase):
    """Records what a key draws. The base class turns markers and collections into paths."""

    def __init__(self) -> None:
        super().__init__()
        self.form: list[Any] = []
        self.sizes: list[float] = []
        self.paints: list[Any] = []

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        vertices = transform.transform(path.vertices)
        vertices = vertices[np.isfinite(vertices).all(axis=1)]
        width = gc.get_linewidth()
        stroke = gc.get_rgb() if width else None
        hatch = gc.get_hatch_color() if gc.get_hatch() else None
        paints = [self._rgba(gc, paint) for paint in (rgbFace, stroke, hatch)]
        if not len(vertices) or not any(paints):
            return
        size = float(np.ptp(vertices, axis=0).max()) or 1.0
        outline = ((vertices - vertices.min(axis=0)) / size).round(2).tolist()
        pattern = gc.get_dashes()[1]
        dashes = (
            np.divide(pattern, width).round(1).tolist() if width and pattern is not None else []
        )
        self.form.append((outline, dashes, gc.get_hatch(), [bool(paint) for paint in paints]))
        self.sizes += [size, width or 1.0]
        self.paints += filter(None, paints)

    @staticmethod
    def _rgba(gc: GraphicsContextBase, paint: Any) -> tuple[float, ...] | None:
        if paint is None:
            return None
        alpha = gc.get_alpha() if gc.get_forced_alpha() or len(paint) == 3 else paint[3]
        return (*paint[:3], alpha) if alpha else None
