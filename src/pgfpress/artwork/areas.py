"""Unions, intersections and outlines of areas, by Skia.

matplotlib fills only by the non-zero rule, has one clip path, and draws only with a round pen of a
fixed mitre limit. Whatever else a file asks for is turned into a plain area here.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pathops
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from pgfpress.artwork.drawing import Clip, Pen, Unsupported

EMPTY = Path(np.empty((0, 2)), [])
_SPAN = 2000.0  # Skia's tolerances are absolute, so every problem is scaled to this size.
_CAPS = {"butt": 0, "round": 1, "projecting": 2}
_JOINS = {"miter": 0, "round": 1, "bevel": 2}
_CODES = {
    pathops.PathVerb.MOVE: Path.MOVETO,
    pathops.PathVerb.LINE: Path.LINETO,
    pathops.PathVerb.QUAD: Path.CURVE3,
    pathops.PathVerb.CUBIC: Path.CURVE4,
}


def is_empty(path: Path) -> bool:
    return not len(path)


def hull_box(path: Path) -> Bbox:
    """A box around a path's control points, which is far quicker to find than its exact bounds."""
    if is_empty(path):
        return Bbox.from_bounds(0, 0, 0, 0)
    return Bbox([np.min(path.vertices, axis=0), np.max(path.vertices, axis=0)])


def box_outline(box: Bbox) -> Path:
    left, top, right, bottom = box.extents
    corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
    return Path(corners, closed=True)


def is_rectangle(path: Path) -> bool:
    """Whether it is one rectangle whose sides are level and upright."""
    points = np.asarray(path.vertices)
    if not 4 <= len(points) <= 6 or Path.CURVE4 in np.asarray(path.codes):
        return False
    steps = np.abs(np.diff(points, axis=0, append=points[:1]))
    corners = {tuple(point) for point in points.round(4)}
    return len(corners) == 4 and bool((steps.min(axis=1) < 1e-4).all())


def clipped(clip: Clip, area: Path) -> Clip:
    """What is left of a clip inside an area."""
    outline = clip.outline
    if not is_rectangle(area):
        outline = area = area if outline is None else intersection(outline, area)
    box = Bbox.intersection(clip.box, hull_box(area)) or Bbox.from_bounds(0, 0, 0, 0)
    return Clip(box, outline)


def union(first: Path, second: Path) -> Path:
    if is_empty(first) or is_empty(second):
        return second if is_empty(first) else first
    return _combined(first, second, pathops.PathOp.UNION)


def intersection(first: Path, second: Path) -> Path:
    if is_empty(first) or is_empty(second):
        return EMPTY
    return _combined(first, second, pathops.PathOp.INTERSECTION)


def difference(first: Path, second: Path) -> Path:
    if is_empty(first) or is_empty(second):
        return first
    return _combined(first, second, pathops.PathOp.DIFFERENCE)


def size(area: Path) -> float:
    """The surface of an area that one of this module's operations returned."""
    scale = _scale(area)
    return float(_to_skia(area, scale).area / scale**2)


def even_odd(path: Path) -> Path:
    """An outline whose non-zero fill is this path's even-odd fill."""
    scale = _scale(path)
    plain, alternating = _to_skia(path, scale), _to_skia(path, scale)
    if plain.isConvex:
        return path
    alternating.fillType = pathops.FillType.EVEN_ODD
    with _reporting_failure():
        plain.simplify(keep_starting_points=False)
        alternating.simplify(keep_starting_points=False)
    is_same = abs(plain.area - alternating.area) < 1
    return path if is_same else _from_skia(alternating, scale)


def stroked(path: Path, pen: Pen) -> Path:
    """The area that a pen covers along a path."""
    scale = _scale(path, margin=pen.width)
    result = _to_skia(path, scale)
    cap, join = pathops.LineCap(_CAPS[pen.cap]), pathops.LineJoin(_JOINS[pen.join])
    dashes = [dash * scale for dash in pen.dashes] or None
    result.stroke(pen.width * scale, cap, join, pen.mitre_limit, dashes, pen.dash_offset * scale)
    return _from_skia(result, scale)


def _combined(first: Path, second: Path, operation: pathops.PathOp) -> Path:
    scale = min(_scale(first), _scale(second))
    one, two = _to_skia(first, scale), _to_skia(second, scale)
    with _reporting_failure():
        return _from_skia(pathops.op(one, two, operation, keep_starting_points=False), scale)


@contextmanager
def _reporting_failure() -> Iterator[None]:
    try:
        yield
    except pathops.PathOpsError:
        raise Unsupported("the overlaps of an intricate outline are not worked out") from None


def _scale(path: Path, margin: float = 0.0) -> float:
    return _SPAN / (float(np.abs(path.vertices).max(initial=0)) + margin or 1.0)


def _to_skia(path: Path, scale: float) -> pathops.Path:
    result = pathops.Path()
    points, codes = (np.asarray(path.vertices) * scale).tolist(), np.asarray(path.codes).tolist()
    steps = {
        int(Path.MOVETO): (result.moveTo, 1),
        int(Path.LINETO): (result.lineTo, 1),
        int(Path.CURVE3): (result.quadTo, 2),
        int(Path.CURVE4): (result.cubicTo, 3),
    }
    index = 0
    while index < len(points):
        if codes[index] in steps:
            add, count = steps[codes[index]]
            add(*(number for point in points[index : index + count] for number in point))
            index += count
        else:
            result.close()
            index += 1
    return result


def _from_skia(path: pathops.Path, scale: float) -> Path:
    path.convertConicsToQuads(0.05)
    vertices, codes, start = [], [], (0.0, 0.0)
    for verb, points in path:
        if verb == pathops.PathVerb.CLOSE:
            vertices.append(start)
            codes.append(Path.CLOSEPOLY)
        else:
            start = points[0] if verb == pathops.PathVerb.MOVE else start
            vertices += points
            codes += [_CODES[verb]] * len(points)
    if not vertices:
        return EMPTY
    result = Path(np.divide(vertices, scale), codes)
    result.should_simplify = False
    return result
