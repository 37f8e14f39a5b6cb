"""Draws an axis' tick marks as one line of markers, where matplotlib draws each on its own.

Only a renderer that has `shows_tick_lines` is served. If that is false, it gets only the labels.
"""

from __future__ import annotations

import contextlib
import copy
from contextvars import ContextVar
from typing import Any

from matplotlib.axis import Axis, Tick, XTick, YTick
from matplotlib.lines import Line2D

from pgfpress.mpl_boundary.replacing import replace

# The parts of a line that hold its place, or that do not show.
_UNSEEN = dict.fromkeys(
    """_xorig _yorig _x _y _xy _path _transformed_path _invalidx _invalidy _stale _callbacks
    _sticky_edges ind_offset""".split()  # noqa: SIM905
)
_Row = tuple[dict[str, Any], list[Any]]  # a look, and the marks that have it
_rows: ContextVar[list[_Row] | None] = ContextVar("rows", default=None)


def install() -> None:
    replace(Axis, "draw", _draw_axis)
    replace(Tick, "draw", _draw_tick)


def _draw_axis(original: Any, axis: Any, renderer: Any, *args: Any, **kwargs: Any) -> None:
    is_served = getattr(renderer, "shows_tick_lines", False) and _is_drawn_plainly(axis)
    rows: list[_Row] = []
    token = _rows.set(rows if is_served else None)
    try:
        original(axis, renderer, *args, **kwargs)
    finally:
        _rows.reset(token)
    for _, marks in rows:
        joined = copy.copy(marks[0])
        joined.set_data([x._xorig[0] for x in marks], [y._yorig[0] for y in marks])
        renderer.open_group(group := f"{axis.axis_name}tick")
        joined.draw(renderer)
        renderer.close_group(group)


def _draw_tick(original: Any, tick: Any, renderer: Any) -> None:
    left_out: list[Any] = []
    marks = [line for line in (tick.tick1line, tick.tick2line) if line._visible]
    if not getattr(renderer, "shows_tick_lines", True):
        left_out = [*marks, tick.gridline] if tick.gridline._visible else marks
    elif (rows := _rows.get()) is not None and type(tick) in (XTick, YTick):
        left_out = [mark for mark in marks if _is_drawn_plainly(tick) and _joins(rows, mark)]
    try:
        for line in left_out:
            line._visible = False
        original(tick, renderer)
    finally:
        for line in left_out:
            line._visible = True


def _is_drawn_plainly(artist: Any) -> bool:
    return artist._visible and not artist._rasterized and artist._agg_filter is None


def _joins(rows: list[_Row], mark: Any) -> bool:
    """Put a mark into the row of those that look the same, unless a row would draw it otherwise."""
    if type(mark).draw is not Line2D.draw or not len(mark._xorig) == len(mark._yorig) == 1:
        return False
    if mark._linestyle != "None" or mark._markevery is not None:
        return False
    style = mark._marker
    shape = (style._marker, style._fillstyle, style._user_transform, style._joinstyle)
    look = vars(mark) | _UNSEEN | {"_marker": (*shape, style._capstyle)}
    for other, marks in rows:
        with contextlib.suppress(ValueError):  # two arrays, such as colours, have no plain answer
            if look == other:
                marks.append(mark)
                return True
    rows.append((look, [mark]))
    return True
