"""The tables that a script gives for its panels with `pgfpress.panel_data`."""

from __future__ import annotations

from dataclasses import dataclass

from matplotlib.axes import Axes

from pgfpress.source_data.scales import Cell

_ATTRIBUTE = "pgfpress_data"  # of the axes, so that a copy of the figure keeps it


@dataclass(frozen=True)
class Given:
    header: list[str]
    rows: list[list[Cell]]


def give(axes: Axes, table: Given) -> None:
    setattr(axes, _ATTRIBUTE, [*given_for(axes), table])


def given_for(axes: Axes) -> list[Given]:
    return list(vars(axes).get(_ATTRIBUTE, ()))
