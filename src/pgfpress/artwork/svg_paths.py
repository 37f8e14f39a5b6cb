"""The outlines of SVG's shapes as matplotlib paths, and their corners."""

from __future__ import annotations

import cmath
import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from fontTools.svgLib.path import parse_path
from fontTools.svgLib.path.arc import EllipticalArc
from matplotlib.path import Path

from pgfpress.artwork.svg_values import Size, Style, diagonal, length, numbers, rectangle_of

_Point = tuple[float, float]
_NOT_PATH_DATA = re.compile(r"[^MmZzLlHhVvCcSsQqTtAaEe\d\s,.+-]")


class Corner(NamedTuple):
    """A vertex, with the directions in which the path arrives and leaves. 0 is no direction."""

    at: complex
    arriving: complex
    leaving: complex

    @property
    def degrees(self) -> float:
        """The direction of a marker."""
        way = self.arriving + self.leaving
        return math.degrees(cmath.phase(way if abs(way) > 1e-9 else self.arriving * 1j))

    @property
    def mitre(self) -> float:
        """The length of a mitred join, in line widths."""
        if not self.arriving or not self.leaving:
            return 1.0
        return 2 / max(abs(self.arriving + self.leaving), 1e-9)


class Outline:
    """A pen for fontTools' parser. It keeps the path, and the segments that the file gave."""

    def __init__(self) -> None:
        self._vertices: list[_Point] = []
        self._codes: list[Any] = []
        self._ends: list[list[int]] = []  # for each subpath, the indices at which segments end

    def moveTo(self, point: _Point) -> None:
        self._ends.append([len(self._codes)])
        self._vertices.append(point)
        self._codes.append(Path.MOVETO)

    def _add(self, code: Any, *points: _Point) -> None:
        if self._codes[-1] == Path.CLOSEPOLY:
            self.moveTo(self._vertices[-1])
        self._vertices += points
        self._codes += [code] * len(points)
        self._ends[-1].append(len(self._codes) - 1)

    def lineTo(self, point: _Point) -> None:
        self._add(Path.LINETO, point)

    def qCurveTo(self, *points: _Point) -> None:
        self._add(Path.CURVE3, *points)

    def curveTo(self, *points: _Point) -> None:
        self._add(Path.CURVE4, *points)

    def arcTo(
        self, rx: float, ry: float, turn: float, large: bool, sweep: bool, end: _Point
    ) -> None:
        start, first = complex(*self._vertices[-1]), len(self._codes)
        if not rx or not ry:
            self.lineTo(end)
        elif start != complex(*end):
            EllipticalArc(start, rx, ry, turn, large, sweep, complex(*end)).draw(self)
            # An arc is one segment, however many curves it takes.
            ends = self._ends[-1]
            ends[1:] = [index for index in ends[1:-1] if index < first] + ends[-1:]
            self._vertices[-1] = end

    def closePath(self) -> None:
        if self._codes[-1] != Path.CLOSEPOLY:
            self._vertices.append(self._vertices[self._ends[-1][0]])
            self._codes.append(Path.CLOSEPOLY)

    def endPath(self) -> None:
        """An open subpath needs no mark at its end."""

    def path(self) -> Path | None:
        """None if there is nothing to draw."""
        if len(self._vertices) < 2 or not np.isfinite(self._vertices).all():
            return None
        path = Path(self._vertices, self._codes)
        path.should_simplify = False
        return path

    def corners(self) -> list[Corner]:
        points = [complex(*vertex) for vertex in self._vertices]
        corners: list[Corner] = []
        for ends in self._ends:
            first, last = ends[0], ends[-1]
            arriving = [-_direction(points, range(end, first - 1, -1)) for end in ends]
            leaving = [_direction(points, range(end, last + 1)) for end in ends]
            if self._codes[last + 1 : last + 2] == [Path.CLOSEPOLY]:
                arriving[0], leaving[-1] = arriving[-1], leaving[0]
            corners += map(Corner, (points[end] for end in ends), arriving, leaving)
        return corners


def _direction(points: list[complex], indices: range) -> complex:
    """The direction from the first of these points to the next that lies elsewhere."""
    here = points[indices[0]]
    for index in indices[1:8]:
        step = points[index] - here
        if abs(step) > 1e-9:
            return step / abs(step)
    return 0


def outline(kind: str, style: Style, viewport: Size, report: Callable[[str], None]) -> Outline:
    """Damaged data are drawn up to the damage, as in a browser."""
    result, data = Outline(), _path_data(kind, style, viewport)
    readable = _NOT_PATH_DATA.split(data, maxsplit=1)[0]
    try:
        parse_path(readable, result)
    except (ValueError, IndexError, ArithmeticError, TypeError):
        readable = ""
    if readable != data:
        report(f"a <{kind}> whose data are damaged is cut short")
    return result


def _path_data(kind: str, style: Style, viewport: Size) -> str:
    def across(name: str) -> float:
        return length(style.get(name), viewport[0])

    def down(name: str) -> float:
        return length(style.get(name), viewport[1])

    if kind == "path":  # CSS writes path("...").
        return re.sub(r"""^none$|^path\(\s*["']|["']\s*\)$""", "", style.get("d", ""))
    if kind == "line":
        return f"M{across('x1')} {down('y1')} L{across('x2')} {down('y2')}"
    if kind in ("polyline", "polygon"):
        points = numbers(style.get("points", ""))
        pairs = " ".join(map(str, points[: len(points) // 2 * 2]))
        return f"M{pairs}{'z' if kind == 'polygon' else ''}" if len(points) > 3 else ""
    rx, ry = across("rx"), down("ry")
    rx = ry if style.get("rx", "auto") == "auto" else rx
    ry = rx if style.get("ry", "auto") == "auto" else ry
    if kind == "rect":
        return _rectangle(*rectangle_of(style, viewport, (0, 0)), rx, ry)
    if kind == "circle":
        rx = ry = length(style.get("r"), diagonal(viewport))
    if min(rx, ry) <= 0:
        return ""
    x, y = across("cx"), down("cy")
    quarters = ((x, y + ry), (x - rx, y), (x, y - ry), (x + rx, y))
    return f"M{x + rx} {y}" + "".join(f"A{rx} {ry} 0 0 1 {a} {b}" for a, b in quarters) + "z"


def _rectangle(x: float, y: float, width: float, height: float, rx: float, ry: float) -> str:
    if min(width, height) <= 0:
        return ""
    right, bottom = x + width, y + height
    if min(rx, ry) <= 0:
        return f"M{x} {y} H{right} V{bottom} H{x}z"
    rx, ry = min(rx, width / 2), min(ry, height / 2)
    arc = f"A{rx} {ry} 0 0 1"
    return (
        f"M{x + rx} {y} H{right - rx} {arc} {right} {y + ry} V{bottom - ry} "
        f"{arc} {right - rx} {bottom} H{x + rx} {arc} {x} {bottom - ry} V{y + ry} "
        f"{arc} {x + rx} {y}z"
    )
