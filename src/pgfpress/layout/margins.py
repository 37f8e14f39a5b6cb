"""Spares constrained layout from measuring the labels around each axes again and again."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.transforms import Bbox

from pgfpress.mpl_boundary import patching

_NEAR = 2 / 72  # inches; the labels' overhang changes by a small share of such a move
_Measure = Callable[[Axes, RendererBase], tuple[Bbox, Bbox]]
_in_use: ContextVar[Margins | None] = ContextVar("margins", default=None)


class _Measured(NamedTuple):
    """Corners, in inches."""

    position: Any
    overhang: Any
    room_for_ticks: list[int]


class Margins:
    """What the layouts inside `in_use` have measured.

    With `only_near`, a round measures all again unless the one before left all axes nearly in
    place. Otherwise an axes is measured once, which serves for a rough layout.
    """

    def __init__(self, *, only_near: bool) -> None:
        self._only_near = only_near
        self._known: dict[Axes, _Measured] = {}

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        patching.measure_margins_with(_measure)
        token = _in_use.set(self)
        try:
            yield
        finally:
            _in_use.reset(token)

    def forget(self, axes: Axes) -> None:
        self._known.pop(axes, None)

    def of(self, measure: _Measure, axes: Axes, renderer: RendererBase) -> tuple[Bbox, Bbox]:
        figure = axes.get_figure(root=True)
        if figure is None or axes.figure is not figure:  # a subfigure has coordinates of its own
            self._known.clear()
            return measure(axes, renderer)
        inches = figure.get_size_inches()
        starts_round = axes is next(iter(self._known), None)
        if self._only_near and starts_round and not self._are_in_place(inches):
            self._known.clear()
        if known := self._known.get(axes):
            position = axes.get_position(original=True)
            return position, Bbox(position.get_points() + known.overhang / inches)
        position, extent = measure(axes, renderer)
        corners = position.get_points() * inches
        self._known[axes] = _Measured(corners, extent.get_points() * inches - corners, _room(axes))
        return position, extent

    def _are_in_place(self, inches: Any) -> bool:
        return all(
            np.abs(axes.get_position(original=True).get_points() * inches - known.position).max()
            <= _NEAR
            and _room(axes) == known.room_for_ticks
            for axes, known in self._known.items()
        )


def _measure(measure: _Measure, axes: Axes, renderer: RendererBase) -> tuple[Bbox, Bbox]:
    margins = _in_use.get()
    return margins.of(measure, axes, renderer) if margins else measure(axes, renderer)


def _room(axes: Axes) -> list[int]:
    return [axes.xaxis.get_tick_space(), axes.yaxis.get_tick_space()]
