"""The house style: one palette, the look of a series, and type sizes at print size."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import pgfpress

BLACK = "#000000"
GREY = "#7f7f7f"
BLUE = "#1f77b4"
STEEL = "#2c7fb8"
PALE_BLUE = "#9ecae1"
RED = "#d62728"
PALE_RED = "#fc9272"
GREEN = "#2ca02c"
LEAF = "#41ab5d"
PALE_GREEN = "#a1d99b"
ORANGE = "#ff7f0e"
PURPLE = "#9467bd"

# A dash pattern lists the lengths of its dashes and gaps, in line widths.
Dash = tuple[float, ...]
SOLID: Dash = ()
DASHED: Dash = (4, 2)
SHORT_DASHED: Dash = (2, 1.2)
DOTTED: Dash = (1, 1.8)
DASH_DOT: Dash = (5, 1.5, 1, 1.5)

MARKERS = "os^Dv<>XPp"
# These settings give few ticks, at round numbers.
TICKS: dict[str, Any] = {"nbins": 6, "steps": [1, 2, 5, 10], "min_n_ticks": 3}

# PNAS scales Helvetica by 0.95, so 7 pt here measures 6.6 in the PDF, against a floor of 6.
RC: dict[Any, Any] = {
    "font.size": 7,
    "axes.labelsize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "legend.title_fontsize": 7,
    "figure.constrained_layout.w_pad": 1 / 72,
    "figure.constrained_layout.h_pad": 1.5 / 72,
    "figure.constrained_layout.wspace": 0.07,
    "figure.constrained_layout.hspace": 0.07,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.labelpad": 3,
    "axes.formatter.useoffset": False,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.major.pad": 2.5,
    "ytick.major.pad": 2,
    "xtick.minor.size": 1.5,
    "xtick.minor.width": 0.4,
    "lines.linewidth": 1,
    "lines.markersize": 3.2,
    "lines.markeredgewidth": 0.5,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.labelspacing": 0.3,
    "legend.handlelength": 2.4,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.2,
}


@dataclass(frozen=True)
class Look:
    """A series' label and appearance. Within a panel, colour is never the only difference."""

    label: str
    colour: str
    marker: str = ""
    dash: Dash = SOLID
    is_open: bool = False  # its markers or bars have a rim of its colour around a pale face


def ramp(
    levels: Collection[float], label: str, start: float, stop: float, among: Collection[float] = ()
) -> list[Look]:
    """Return a look for each level of a factor, with a viridis colour and a marker.

    `label` is a format for the level. `among` holds the levels that the figure's other panels show,
    so that a level has the same marker and dash in all of them.
    """
    colours = mpl.colormaps["viridis"](np.linspace(start, stop, len(levels)))
    dashes = (SOLID, SHORT_DASHED, DASH_DOT)
    all_levels = sorted({*levels, *among})
    looks = []
    for level, colour in zip(levels, colours, strict=True):
        lap, step = divmod(all_levels.index(level), len(MARKERS))
        dash = dashes[lap % len(dashes)]
        looks.append(Look(label.format(level), to_hex(colour), MARKERS[step], dash))
    return looks


def panels(rows: int, columns: int, height_mm: float, **grid: Any) -> tuple[Figure, list[Axes]]:
    """Make lettered panels in the house style. In a slot of one column they are stacked."""
    mpl.rcParams.update(RC)
    height = f"{height_mm:.1f}mm"
    fig, axes = pgfpress.panels(rows, columns, height=height, stack_below="120mm", **grid)
    for ax in axes:
        ax.locator_params(**TICKS)
        ax.locator_params("y", nbins=7)
    if axes[-1].get_position().y1 < axes[0].get_position().y0:  # there are several rows
        fig.align_ylabels()
    return fig, axes
