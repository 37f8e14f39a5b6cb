"""Marks and axes that several figures share. Summaries come from `_stats.summarise`."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_rgb
from matplotlib.patches import Rectangle
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

import pgfpress
from _style import BLACK, DOTTED, GREY, TICKS, Look

BAND_OPACITY = 0.18
# This range suits a share or an accuracy, and leaves room for a marker at 1.
UNIT_RANGE = (0.0, 1.02)

_CAPPED: dict[str, Any] = {"fmt": "none", "capsize": 1.6, "capthick": 0.6, "elinewidth": 0.6}


def line_style(look: Look) -> dict[str, Any]:
    """Return a look as keywords for `plot`. A darker rim keeps pale markers visible in print."""
    red, green, blue = to_rgb(look.colour)
    return {
        "label": look.label,
        "color": look.colour,
        "linestyle": (0, look.dash) if look.dash else "-",
        "marker": look.marker,
        "markerfacecolor": "white" if look.is_open else look.colour,
        "markeredgewidth": 0.8 if look.is_open else 0.5,
        "markeredgecolor": (0.7 * red, 0.7 * green, 0.7 * blue),
    }


def line(ax: Axes, summary: pd.DataFrame, look: Look, **style: Any) -> None:
    """Draw a line through the means. A marker on the edge of the panel is drawn whole."""
    if summary.empty:
        warnings.warn(f"no values for '{look.label}', so it is not drawn", stacklevel=2)
        return
    ax.plot(summary.index, summary["mean"], clip_on=False, zorder=3, **line_style(look) | style)


def line_with_bars(ax: Axes, summary: pd.DataFrame, look: Look, **style: Any) -> None:
    """Draw a line through the means, with capped bars for their CI."""
    line(ax, summary, look, **style)
    _error_bars(ax, summary.index.to_numpy(), summary, look.colour)


def line_with_band(ax: Axes, summary: pd.DataFrame, look: Look, spread: str) -> None:
    """Draw a line through the means, in a band of ± the column `spread` ("ci" or "se")."""
    line(ax, summary, look)
    if summary[spread].notna().any():
        low, high = summary["mean"] - summary[spread], summary["mean"] + summary[spread]
        ax.fill_between(summary.index, low, high, color=look.colour, alpha=BAND_OPACITY, lw=0)


def expect_categories(
    values: "pd.Series[str]", known: Collection[str], run: pgfpress.Bundle
) -> None:
    """Warn of categories that the figure does not draw. Raise an error if it draws none."""
    found = set(values.dropna())
    others = ", ".join(f"'{name}'" for name in sorted(found - set(known)))
    drawn = f"The figure draws {', '.join(known)}."
    if found.isdisjoint(known):
        cause = f"the column `{values.name}` holds only {others or 'missing values'}"
        raise pgfpress.PressError(cause, drawn, file=run.path)
    if others:
        warnings.warn(f"{run.path.name}: {values.name} {others} is left out. {drawn}", stacklevel=2)


def expect_values(summaries: Iterable[pd.DataFrame], wanted: str, run: pgfpress.Bundle) -> None:
    """Raise an error if a panel would be empty."""
    if all(summary.empty for summary in summaries):
        remedy = "Add such rows, or change the names at the top of the figure's script."
        raise pgfpress.PressError(f"has no values for {wanted}", remedy, file=run.path)


def level(ax: Axes, y: float, label: str = "", colour: str = GREY) -> None:
    """Draw a dotted horizontal reference line."""
    ax.axhline(y, color=colour, linestyle=(0, DOTTED), linewidth=0.9, label=label, zorder=1.5)


def grouped_bars(
    ax: Axes,
    groups: Mapping[str, str],
    series: Mapping[Look, pd.DataFrame],
    run: pgfpress.Bundle,
    *,
    error_bars: bool = False,
) -> None:
    """Draw a bar for each series in each group. `groups` maps a summary's index to its label."""
    expect_values(series.values(), " or ".join(groups), run)
    width = 0.72 / len(series)
    for number, (look, summary) in enumerate(series.items()):
        x = np.arange(len(groups)) + (number - (len(series) - 1) / 2) * width
        bars = summary.reindex(list(groups))
        known = bars["mean"].notna().to_numpy()
        for name in bars.index[~known]:
            cause = f"{run.path.name}: no '{look.label}' value for '{name}', so a gap is left"
            warnings.warn(cause, stacklevel=2)
        if known.any():
            style = bar_style(look)
            ax.bar(x[known], bars["mean"][known], 0.92 * width, label=look.label, **style)
        if error_bars:
            _error_bars(ax, x, bars, BLACK)
    categories(ax, groups.values())
    label_flat_bars(ax)
    low, high = ax.get_ylim()
    if low < 0 < high:
        ax.axhline(0, color=BLACK, linewidth=0.4)


def bar_style(look: Look) -> dict[str, Any]:
    """Return a look as keywords for `bar`. An open bar is lighter, so that it differs in grey."""
    face = 1 - 0.35 * (1 - np.array(to_rgb(look.colour))) if look.is_open else look.colour
    return {"facecolor": face, "edgecolor": look.colour, "linewidth": 0.7}


def label_flat_bars(ax: Axes) -> None:
    """Write the value over a bar that is too low to see, so that zero differs from a gap."""
    boxes = [bar.get_bbox() for bar in ax.patches if isinstance(bar, Rectangle)]
    tallest = max((abs(box.height) for box in boxes), default=0)
    for box in boxes:
        if abs(box.height) <= 0.012 * tallest:
            text = "0" if box.height == 0 else "≈0"
            place = (box.intervalx.mean(), 0)
            ax.annotate(text, place, (0, 2.5), textcoords="offset points", ha="center")


def categories(ax: Axes, labels: Collection[str]) -> None:
    """Name the positions 0, 1, 2… of the x axis."""
    # matplotlib sets a one-line label higher than the first line of a longer one, so every label
    # gets at least two lines.
    ax.set_xticks(range(len(labels)), [text if "\n" in text else f"{text}\n" for text in labels])
    ax.set_xlim(-0.55, len(labels) - 0.45)
    ax.tick_params(axis="x", length=0, pad=3.5)


def fixed_range(ax: Axes, low: float, high: float) -> None:
    """Set the y range, widened only if the data would be cut off."""
    bottom, top = ax.dataLim.intervaly
    margin = 0.02 * (high - low)
    ax.set_ylim(low if bottom >= low else bottom - margin, high if top <= high else top + margin)


def whole_ticks(axis: Axis, values: "pd.Series[float]") -> None:
    """Put ticks only at whole numbers if all the values are whole."""
    if (values.dropna() % 1 == 0).all():
        axis.set_major_locator(MaxNLocator(**TICKS | {"integer": True, "min_n_ticks": 1}))


def log_x(ax: Axes) -> None:
    """Make the x axis logarithmic, with plain decimals as labels however narrow its range."""
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    if high / low < 6:
        ax.xaxis.set_major_locator(MaxNLocator(**TICKS))
    elif high / low < 300:
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    if low > 1e-4 and high < 1e6:
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    ax.xaxis.set_minor_formatter(NullFormatter())


def _error_bars(ax: Axes, x: Any, summary: pd.DataFrame, colour: str) -> None:
    known = summary["ci"].notna().to_numpy()
    if known.any():
        ax.errorbar(x[known], summary["mean"][known], summary["ci"][known], c=colour, **_CAPPED)
