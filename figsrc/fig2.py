"""Fig. 2: grounding. Stationary diversity against fresh data, and collapse on MNIST."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

import _captions
import _draw
import _grounding
import _montage
import _style
import pgfpress
from _stats import CI_STANDARD_ERRORS, summarise
from _style import BLACK, BLUE, DASHED, RED, Look

DESCRIPTION = (
    "A: simulated and exact stationary diversity against the grounding fraction. "
    "B: rows of generated digits, a row for each generation shown."
)
THRESHOLD = f"{_grounding.RETENTION:.0%}-retention threshold"


def positive(run: pgfpress.Bundle, key: str) -> float:
    value = run.number(key)
    if value <= 0:
        cause = f"the setting `{key}` is {value:g}"
        raise pgfpress.PressError(cause, "It has to be above zero.", file=run.path)
    return value


def source_diversity(run: pgfpress.Bundle) -> float:
    if run.setting("truth.H_star", None) is not None:
        return positive(run, "truth.H_star")
    return _grounding.source_diversity(int(positive(run, "truth.K")), run.number("truth.zipf_s"))


def stationary_rows(run: pgfpress.Bundle) -> pd.DataFrame:
    rows = run.table("g", "m", "generation", "heterozygosity", text=["replicate"])
    start = _grounding.first_stationary(positive(run, "generations"))
    stationary = rows[rows["generation"] >= start].dropna(subset=["g", "heterozygosity"])
    if stationary.empty:
        raise pgfpress.PressError(
            f"no row is stationary: that needs a heterozygosity at generation {start} or later",
            f"The table ends at generation {rows['generation'].max():g}. "
            "Check the setting `generations`.",
            file=run.path,
        )
    pgfpress.value("fig2.stationary_from", start, ",d")
    return stationary


def simulation(ax: Axes, stationary: pd.DataFrame) -> None:
    summary = summarise(stationary, "g", "heterozygosity")
    grounded, dry = summary[summary.index != 0], summary[summary.index == 0]
    if not grounded.empty:
        _draw.line_with_bars(ax, grounded, Look("simulation", BLUE, "o"), linestyle="none")
    if not dry.empty:
        look = Look("simulation" if grounded.empty else "", BLUE, "o", is_open=True)
        _draw.line(ax, dry, look, linestyle="none")
    _captions.publish_count("fig2.rows", [summary], "record")
    pgfpress.value("ci", CI_STANDARD_ERRORS, "g")


def theory(ax: Axes, h_star: float, n: float, largest_m: float) -> None:
    m = np.linspace(0, largest_m, 400)
    look = Look("exact equilibrium", BLACK, dash=DASHED)
    ax.plot(m / (n + m), _grounding.equilibrium(h_star, n, m), lw=0.8, **_draw.line_style(look))
    _draw.level(ax, h_star, "source diversity $H^*$")
    pgfpress.value("fig2.n", n, ",.0f")
    pgfpress.value("hstar", h_star, ".3f")


def threshold(ax: Axes, stationary: pd.DataFrame, h_star: float) -> None:
    means = _grounding.replicate_means(stationary)
    pgfpress.value("fig2.replicates", _captions.counted(means.count(), "replicate"))
    pgfpress.value("fig2.resamples", _grounding.RESAMPLES, ",d")
    found = _grounding.threshold(means, h_star)
    largest = float(means.columns[-1])
    if math.isinf(found.estimate):
        ax.plot([], [], linestyle="none", label=f"{THRESHOLD}\nnot reached")
        pgfpress.value("gstar", f"not reached up to $g = {largest:.3g}$")
        pgfpress.value("gstar.interval", "undefined, so neither line nor band is drawn")
        return
    # Three decimals, or as many as keep a small threshold from reading as zero.
    decimals = max(3, -math.floor(math.log10(found.estimate))) if found.estimate > 0 else 3
    spec = f".{decimals}f"
    label = f"{THRESHOLD}\n$g\\approx{found.estimate:{spec}}$"
    ax.axvline(found.estimate, color=RED, linewidth=0.8, label=label, zorder=1.6)
    if means.count().max() == 1:
        pgfpress.value("gstar", found.estimate, spec)
        pgfpress.value("gstar.interval", "undefined for one replicate, so no band is drawn")
        return
    ax.set_xlim(ax.get_xlim())  # an unbounded band runs to the panel's edge, and must not move it
    low, high = min(found.low, largest), min(found.high, ax.get_xlim()[1])
    ax.axvspan(low, high, color=RED, alpha=_draw.BAND_OPACITY, linewidth=0)
    if math.isinf(found.high):
        pgfpress.value("gstar", found.estimate, spec)
        pgfpress.value("gstar.interval", f"{low:{spec}} to beyond {largest:{spec}}")
    else:
        pgfpress.interval("gstar", found.estimate, found.low, found.high, spec)


def diversity(ax: Axes, run: pgfpress.Bundle) -> None:
    stationary, h_star = stationary_rows(run), source_diversity(run)
    simulation(ax, stationary)
    theory(ax, h_star, positive(run, "dynamics.n"), stationary["m"].max())
    threshold(ax, stationary, h_star)
    ax.set(xlabel="grounding fraction $g = m/(n+m)$", ylabel="stationary diversity $H$")


def digits(ax: Axes, montage: _montage.Montage) -> None:
    height, width = montage.pixels.shape[:2]
    greys: dict[str, Any] = {"cmap": "gray", "vmin": 0, "vmax": 255, "interpolation_stage": "data"}
    ax.imshow(montage.pixels, extent=(0, width, height, 0), interpolation="nearest", **greys)
    ax.set_yticks(montage.centres, [f"{generation:g}" for generation in montage.generations])
    ax.set(xticks=[], ylabel="generation", anchor="NW")
    ax.tick_params(length=0, pad=3)
    ax.spines[:].set_visible(False)


def main() -> None:
    run, mnist = pgfpress.bundle("E2"), pgfpress.bundle("mnist_collapse")
    montage = _montage.read(mnist)
    # As tall as the montage is at its panel's width, plus the margins for letters and labels.
    height = np.clip(91 * montage.pixels.shape[0] / montage.pixels.shape[1] + 13, 57, 90)
    fig, (a, b) = _style.panels(1, 2, height, width_ratios=[1, 1.35])
    diversity(a, run)
    digits(b, montage)
    pgfpress.legend(a, room=_draw.UNIT_RANGE)
    _captions.publish_stand_ins("fig2", run, mnist)
    fig.savefig("fig2.pgf", metadata={"Description": DESCRIPTION})


if __name__ == "__main__":
    main()
