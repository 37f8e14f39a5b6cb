"""Recognise box plots and violin plots, of which matplotlib keeps no record.

A box plot is known by its parts, which come in this order: the box, the lower and upper whiskers,
any caps, and the median.

matplotlib and seaborn both draw a violin as a band, so it is known by its shape. Its outline is a
smoothed density and not data, but the marks inside it are.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from pgfpress.source_data.marks import DataMark, Datum, finite, label_of, look_of, pairs
from pgfpress.source_data.scales import Scale

UNCOVERED = "the outline of a violin, which is a smoothed density; supply its observations"
MARKED = "marked values"
_FEWEST_POINTS = 20


def boxes(artists: Sequence[Any]) -> tuple[list[DataMark], set[Artist]]:
    """The medians with their quartiles and the whiskers, and the artists that drew them."""
    marks: dict[tuple[object, ...], DataMark] = {}
    parts: set[Artist] = set()
    for index, outline in enumerate(artists):
        for sideways in (False, True):
            box = None if outline in parts else _box(artists[index : index + 6], sideways)
            if box is None:
                continue
            used, data = box
            parts.update(used)
            label, look = label_of(outline) or label_of(used[-1]), look_of(outline)
            for aspect, datum in zip(("median and quartiles", "whiskers"), data, strict=True):
                new = DataMark("points", [], look, label, sideways, aspect)
                marks.setdefault((label, look, sideways, aspect), new).data.append(datum)
    return list(marks.values()), parts


def _box(run: Sequence[Any], sideways: bool) -> tuple[Sequence[Any], list[Datum]] | None:
    strokes = [_stroke(artist, sideways) for artist in run[1:]]
    if len(strokes) < 3 or not strokes[0] or not strokes[1]:
        return None
    ((at, first), (below, low)), ((above, third), (top, high)) = strokes[:2]
    corners = list(pairs(run[0].get_path().vertices[:12], sideways))
    if not at == below == above == top or len(corners) < 5:
        return None
    if not {first, third} <= {value for _, value in corners}:
        return None
    levels = []
    for stroke in strokes[2:]:
        if not stroke or stroke[0][1] != stroke[1][1]:
            break
        if not math.isclose(stroke[0][0] + stroke[1][0], 2 * at, abs_tol=1e-9):
            break
        levels.append(stroke[0][1])
    caps = 2 if levels[:2] == [low, high] else 0
    if len(levels) <= caps:
        return None
    median = levels[caps]
    return run[: 4 + caps], [Datum(at, median, first, third), Datum(at, median, low, high)]


def _stroke(artist: Any, sideways: bool) -> list[tuple[float, float]]:
    """The ends of a straight line, or nothing for any other artist."""
    if not isinstance(artist, Line2D) or len(artist.get_path()) != 2:
        return []
    ends = list(pairs(artist.get_xydata(), sideways))
    return ends if all(map(finite, ends)) and artist.get_linestyle() != "None" else []


@dataclass(frozen=True)
class _Violin:
    outline: DataMark
    centre: float
    left: float
    right: float

    def mark(self, aspect: str, datum: Datum) -> DataMark:
        outline = self.outline
        return DataMark(
            "points", [datum], outline.look, outline.label, not outline.sideways, aspect
        )


def without_outlines(
    marks: Sequence[DataMark], scales: tuple[Scale, Scale]
) -> list[DataMark] | None:
    """The marks, with what is drawn in each violin in place of it. None if there is no violin."""
    x_scale, y_scale = scales
    violins = []
    for mark in marks:
        violin = _violin(mark, across=x_scale if mark.sideways else y_scale)
        if violin:
            violins.append(violin)
    if not violins:
        return None
    outlines = [violin.outline for violin in violins]
    rest = [mark for mark in marks if mark not in outlines]
    kept: list[DataMark] = []
    boxed: list[_Violin] = []
    while rest:
        box = _inner_box(rest[:3], violins, boxed)
        if box:
            kept += box
            del rest[:3]
        else:
            mark = rest.pop(0)
            kept += _strokes(mark, violins) or [mark]
    return kept


def _violin(mark: DataMark, across: Scale) -> _Violin | None:
    if mark.kind != "band" or len(mark.data) < _FEWEST_POINTS:
        return None
    at, low, high = np.array([(d.at, d.low, d.high) for d in mark.data], dtype=float).T
    widths, middles = high - low, (low + high) / 2
    slack = 1e-9 * np.abs(widths).max()
    if np.ptp(np.diff(at)) > 1e-6 * np.ptp(at) or np.ptp(widths) <= slack:
        return None
    if np.ptp(middles) <= slack:
        centre = round(float(middles[0]), 9)
        # The limits of a funnel plot only widen, and a signal's envelope lies along y = 0.
        bulges = 0 < widths.argmax() < len(widths) - 1
        is_violin = across.has_words or (bulges and (mark.sideways or centre != 0))
    else:  # half a violin has one straight side
        straight = [edge[0] for edge in (low, high) if np.ptp(edge) <= slack]
        centre, is_violin = round(float(sum(straight)), 9), bool(straight) and across.has_words
    return _Violin(mark, centre, low.min(), high.max()) if is_violin else None


def _inside(violins: Sequence[_Violin], position: float) -> _Violin | None:
    around = (each for each in violins if each.left - 1e-9 <= position <= each.right + 1e-9)
    return min(around, key=lambda v: abs((v.left + v.right) / 2 - position), default=None)


def _spots(mark: DataMark, violins: Sequence[_Violin]) -> list[tuple[float, float]]:
    """A line's points, as the position across the violins and the value along them."""
    if mark.kind not in ("line", "points") or mark.label or mark.aspect:
        return []
    turned = replace(mark)
    if not violins[0].outline.sideways:
        turned.turn()
    return [(datum.at or 0, datum.value or 0) for datum in turned.data]


def _inner_box(
    run: Sequence[DataMark], violins: Sequence[_Violin], boxed: list[_Violin]
) -> list[DataMark]:
    """seaborn's small box plot: a line for the whiskers, one for the quartiles, and the median.

    The two halves of a split violin have their boxes at one position, in the order of the halves.
    """
    spots = [_spots(mark, violins) for mark in run]
    if [len(each) for each in spots] != [2, 2, 1]:
        return []
    positions, values = zip(*(spot for each in spots for spot in each), strict=True)
    around = (v for v in violins if v not in boxed and abs(v.centre - positions[0]) < 1e-6)
    violin = next(around, None)
    if len(set(positions)) > 1 or violin is None:
        return []
    boxed.append(violin)
    low, high, first, third, median = values
    return [
        violin.mark("median and quartiles", Datum(violin.centre, median, first, third)),
        violin.mark("whiskers", Datum(violin.centre, median, low, high)),
    ]


def _strokes(mark: DataMark, violins: Sequence[_Violin]) -> list[DataMark]:
    """A stroke across a violin marks a value, such as its median. Its length says nothing."""
    spots = _spots(mark, violins)
    if mark.kind == "rules" and mark.sideways == violins[0].outline.sideways:
        strokes = [(((d.low or 0) + (d.high or 0)) / 2, d.at) for d in mark.data]
    elif mark.kind == "line" and len(spots) == 2 and math.isclose(spots[0][1], spots[1][1]):
        strokes = [((spots[0][0] + spots[1][0]) / 2, spots[0][1])]
    else:
        return []
    found = [(_inside(violins, middle), value) for middle, value in strokes]
    marks = [v.mark(MARKED, Datum(v.centre, value)) for v, value in found if v]
    return marks if len(marks) == len(found) else []
