"""How much of each series lies under a legend."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.container import BarContainer, ErrorbarContainer
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.offsetbox import DrawingArea
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from pgfpress.backend.render import Drawn
from pgfpress.survey.panels import shown_axes, shown_legends

Points = NDArray[np.float64]
_MOST_POINTS = 2000
_CURVE_POINTS = 400  # a curve with fewer vertices is sampled along its length
_RIM = 1.5  # bp: what lies under a frame's very edge can still be seen


def covered_series(drawn: Drawn) -> Iterator[dict[str, Any]]:
    for legend in shown_legends(drawn.figure):
        whole = legend.get_frame().get_window_extent(drawn.ruler)  # where it was last drawn
        under = [axes for axes in shown_axes(drawn.figure) if axes.bbox.overlaps(whole)]
        covers = _covers(legend, whole, drawn) if under else []
        for axes in under:
            for label, kind, points in _series(axes):
                points = points[_inside(points, axes.bbox.padded(0.1))]
                hidden = np.any([_inside(points, cover) for cover in covers], axis=0)
                if hidden.any() and (kind != "curve" or len(points) >= _CURVE_POINTS / 20):
                    yield {
                        "label": "" if label.startswith("_") else label,
                        "kind": kind,
                        "hidden": int(hidden.sum()),
                        "total": len(points),
                        "box": [*map(float, whole.extents)],
                    }


def _covers(legend: Legend, whole: Bbox, drawn: Drawn) -> list[Bbox]:
    """Without a frame, only the entries themselves are in the way."""
    if legend.get_frame_on():
        return [whole.padded(-_RIM)]
    parts: list[Artist] = [*legend.findobj(DrawingArea), *legend.get_texts()]
    return [part.get_window_extent(drawn.ruler) for part in parts]


def _series(axes: Axes) -> Iterator[tuple[str, str, Points]]:
    """Each series' label and kind, and points on the page that stand for it."""
    owners: dict[Any, str] = {}
    caps: list[Artist] = []
    for container in axes.containers:
        label = str(container.get_label())
        if isinstance(container, BarContainer):
            yield label, "bars", _bar_ends(container, axes)
        elif isinstance(container, ErrorbarContainer):
            owners[container.lines[0]] = label
            caps += container.lines[1]
    for line in axes.lines:
        # Rules such as axhline's are in other coordinates, and are no data.
        if line.get_visible() and line.get_transform() is axes.transData and line not in caps:
            yield owners.get(line, str(line.get_label())), *_line_points(line)
    for marks in axes.collections:
        if isinstance(marks, PathCollection) and marks.get_visible():
            offsets = _thinned(marks.get_offsets())
            yield str(marks.get_label()), "points", marks.get_offset_transform().transform(offsets)


def _bar_ends(bars: BarContainer, axes: Axes) -> Points:
    """A bar can be read for as long as its end shows."""
    end = (1, 0.5) if bars.orientation == "horizontal" else (0.5, 1)
    sample = bars.patches[:: len(bars.patches) // 100 + 1]
    ends = [bar.get_patch_transform().transform(end) for bar in sample if bar.get_visible()]
    return axes.transData.transform(np.reshape(ends, (-1, 2)))


def _line_points(line: Line2D) -> tuple[str, Points]:
    transform = line.get_transform()
    if str(line.get_marker()).lower().strip() not in ("", "none"):
        return "points", transform.transform(_thinned(line.get_xydata()))
    if line.get_linestyle() == "None":
        return "curve", np.empty((0, 2))
    vertices = transform.transform(_thinned(line.get_path().vertices))
    if not 1 < len(vertices) < _CURVE_POINTS:
        return "curve", vertices
    steps = np.nan_to_num(np.hypot(*np.diff(vertices, axis=0).T), posinf=0)  # gaps have no length
    along = np.concatenate([[0], np.cumsum(steps)])
    stops = np.linspace(0, along[-1], _CURVE_POINTS)
    return "curve", np.column_stack([np.interp(stops, along, values) for values in vertices.T])


def _thinned(points: Any) -> Points:
    sample = points[:: len(points) // _MOST_POINTS + 1]
    return np.asarray(np.ma.filled(np.ma.asarray(sample, dtype=float), np.nan)).reshape(-1, 2)


def _inside(points: Points, box: Bbox) -> NDArray[np.bool_]:
    return np.asarray(((points >= box.min) & (points <= box.max)).all(axis=1))
