"""How a script arranges a figure: `size`, `panels` and `legend`."""

from __future__ import annotations

import math
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.transforms import offset_copy

from pgfpress.errors import PressError
from pgfpress.layout import legend_arrangement, sizes
from pgfpress.layout.panels import PanelLetter, letter
from pgfpress.layout.sizes import stacked
from pgfpress.lengths import inches_of
from pgfpress.project.journals import LETTER_STYLES, journal
from pgfpress.script.session import Session

_GRID_OPTIONS = ("sharex", "sharey", "subplot_kw", "gridspec_kw")
_LETTER_SIZE = 10.0
_LEAST_RISE = 3.0  # points from the top of the axes to a letter's baseline


def size(
    figure: Figure,
    *,
    fraction: float | None = None,
    width: str | float | None = None,
    height: str | float | None = None,
) -> None:
    """Give a figure a part of its slot or a fixed width, and a height in place of its aspect.

    Parameters
    ----------
    figure : Figure
        The figure, at any time before it is saved.
    fraction : float, optional
        The share of its slot's width that the figure takes. By default it takes all of it.
    width, height : float or str, optional
        A number of inches, or text such as "60mm". Without `height`, the figure keeps the aspect
        of its `figsize`.

    Returns
    -------
    None

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import pgfpress
    >>> figure, axes = plt.subplots()
    >>> pgfpress.size(figure, fraction=0.8, height="40mm")
    """
    sizes.ask(figure, fraction, width, height)


def panels(
    rows: int = 1,
    columns: int = 1,
    *,
    fraction: float | None = None,
    width: str | float | None = None,
    height: str | float | None = None,
    stack_below: str | float | None = None,
    letters: str | None = None,
    letter_size: float | None = None,
    **subplots: Any,
) -> tuple[Figure, list[Axes]]:
    """Make a grid of lettered panels.

    If the figure is saved as NAME, the manuscript can refer to its second panel with
    ``\\ref{NAME:b}``.

    Parameters
    ----------
    rows, columns : int
        The shape of the grid.
    fraction, width, height : optional
        As in `size`.
    stack_below : float or str, optional
        If the figure is narrower than this length, such as "120mm", the panels are stacked in
        fewer columns and the figure grows taller. `width_ratios` and `height_ratios` are then
        dropped, and so is sharing by "row" or "col".
    letters : str, optional
        How the first letter is written: "A", "a", "(A)", "(a)", "A)", "a)", "A." or "a.".
        The default is the journal's style.
    letter_size : float, optional
        In points. The default is 10, or the journal's greatest size if that is smaller.
    **subplots
        These go to `matplotlib.pyplot.subplots`. The layout is "constrained" by default.

    Returns
    -------
    figure : Figure
    axes : list of Axes
        A flat list, in reading order.

    Examples
    --------
    >>> import pgfpress
    >>> figure, (left, right) = pgfpress.panels(1, 2, height="40mm", letters="(a)")
    >>> right.get_label()
    'b'
    """
    letters, style = _letter_style(letters, letter_size)
    # A letter must clear the top tick's label, and a parenthesis reaches below the baseline.
    ticks = FontProperties(size=plt.rcParams["ytick.labelsize"]).get_size_in_points()
    rise = max(_LEAST_RISE, 0.42 * ticks) + (0.25 * style["fontsize"] if ")" in letters else 0)
    options = {"layout": "constrained", **subplots}
    figure, grid = plt.subplots(rows, columns, **options, squeeze=False)
    request = sizes.ask(figure, fraction, width, height)
    if session := Session.active:
        figure.set_size_inches(session.start_size(figure, request))
    else:
        figure.set_size_inches(request.inches(None, tuple(figure.get_size_inches())))
    if columns > 1 and figure.get_figwidth() < (inches_of(stack_below) or 0):
        rows, columns, taller = stacked(rows, columns, figure.get_figheight())
        sizes.ask(figure, fraction, width, taller)
        figure.set_figheight(taller)
        figure.clear()
        kept = {key: value for key, value in subplots.items() if key in _GRID_OPTIONS}
        grid = figure.subplots(rows, columns, **_shapeless(kept), squeeze=False)
    for index, ((row, column), axes) in enumerate(np.ndenumerate(grid)):
        plain = letter(index) if "A" in letters else letter(index).lower()
        printed = letters.upper().replace("A", plain)
        axes.set_label(plain)
        # This invisible copy makes the layout leave room above the axes.
        above = offset_copy(axes.transAxes, figure, y=rise, units="points")
        axes.text(0, 1, printed, transform=above, color="none", **style)
        figure.add_artist(PanelLetter(printed, axes, grid[row], grid[:, column], rise, **style))
    return figure, list(grid.flat)


def _shapeless(options: dict[str, Any]) -> dict[str, Any]:
    """The options for `subplots` that do not depend on the grid's shape."""
    return {
        key: _shapeless(value) if key == "gridspec_kw" and value else value
        for key, value in options.items()
        if not key.endswith("_ratios") and not (key.startswith("share") and value in ("row", "col"))
    }


def _letter_style(letters: str | None, points: float | None) -> tuple[str, dict[str, Any]]:
    """The pattern of the letters and their font, from the arguments or else from the journal."""
    if letters is not None and letters not in LETTER_STYLES:
        remedy = f"Give the first letter as it should print: {', '.join(map(repr, LETTER_STYLES))}."
        raise PressError(f"letters cannot be {letters!r}", remedy)
    rules = journal(Session.active.job.project) if Session.active else None
    letters = letters or (rules.letters if rules else "A")
    if points is None:
        points = min(_LETTER_SIZE, (rules and (rules.max_letter or rules.max_text)) or _LETTER_SIZE)
    return letters, {"fontsize": points, "fontweight": "normal" if "(" in letters else "bold"}


def legend(
    axes: Axes, *, room: tuple[float, float] = (-math.inf, math.inf), **options: Any
) -> None:
    """Give a panel a legend that covers no data, whatever the data turn out to be.

    When the figure is saved, the legend takes a free corner or edge. If there is none, the y axis
    is stretched to free one, or else the legend moves above the panel and the figure grows.

    Parameters
    ----------
    axes : Axes
        The panel. Its labelled series make the entries, with those of any twin axes.
    room : (float, float)
        The range to which the y axis may be stretched, such as (0, 1) for a share.
    **options
        These go to `Axes.legend`, such as `title` and `ncols`. They cannot name a place.

    Returns
    -------
    None

    Examples
    --------
    >>> import pgfpress
    >>> figure, (axes,) = pgfpress.panels(1, 1)
    >>> lines = axes.plot([0.2, 0.9, 0.4], label="accuracy")
    >>> pgfpress.legend(axes, room=(0, 1), title="model")
    """
    if not isinstance(axes, Axes):
        raise PressError(f"legend takes an Axes, not {type(axes).__name__}", "Pass one panel.")
    if named := sorted(options.keys() & {"loc", "bbox_to_anchor", "handles", "labels"}):
        remedy = "Leave it out, or call the axes' own `legend`."
        raise PressError(f"pgfpress.legend chooses `{named[0]}` itself", remedy)
    legend_arrangement.request(axes, room, options)
