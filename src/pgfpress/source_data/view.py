"""Leaves out of the source data what lies outside the limits of the axes."""

from __future__ import annotations

from collections.abc import Callable

from matplotlib.axes import Axes
from matplotlib.axis import Axis

from pgfpress.source_data.marks import DataMark

LEFT_OUT = "what lies outside the axes (--include-hidden adds it)"
_SLACK = 1e-6  # of an axis's length, so that a point on the frame is inside


def crop(axes: Axes, marks: list[DataMark]) -> bool:
    """Remove each point, bar and end of a range that the axes cut off. Say if there was any."""
    on_x, on_y = _test_for(axes.xaxis), _test_for(axes.yaxis)
    if axes.name == "polar":  # an angle goes round, and so has no outside
        on_x = _anywhere
    was_cut = False
    for mark in marks:
        along, across = (on_y, on_x) if mark.sideways else (on_x, on_y)
        kept = []
        for datum in mark.data:
            end = None if datum.value is None else datum.base + datum.value
            is_shown = along(datum.at) and (across(end) or (mark.kind == "bars" and end == 0))
            was_cut |= not (is_shown and across(datum.low) and across(datum.high))
            datum.low = datum.low if across(datum.low) else None
            datum.high = datum.high if across(datum.high) else None
            if is_shown and (datum.value, datum.low, datum.high) != (None, None, None):
                kept.append(datum)
        mark.data = kept
    marks[:] = [mark for mark in marks if mark.data]
    return was_cut


def _test_for(axis: Axis) -> Callable[[float | None], bool]:
    low, high = sorted(map(float, axis.get_view_interval()))
    slack = _SLACK * (high - low if axis.get_scale() != "log" else low)
    return lambda value: value is None or low - slack <= value <= high + slack


def _anywhere(value: float | None) -> bool:
    return True
