"""Fig. 3: the language-model tier. Merged specialists, and what predicts a merge's penalty."""

import math
import warnings

import pandas as pd
from matplotlib.axes import Axes

import _captions
import _draw
import _style
import pgfpress
from _stats import BEST_SPECIALIST, spearman, summarise, with_best_specialist
from _style import GREY, LEAF, PALE_BLUE, PALE_RED, RED, STEEL, Look

DESCRIPTION = (
    "A, B: bars of verifier accuracy for specialist, merged and routed language models. "
    "C: merge penalty against the parents' conflict. D: bars of each predictor's correlation."
)
METRICS = {
    "overall": Look("overall", STEEL),
    "worst_family": Look("worst task family", RED, is_open=True),
}
MERGES = {
    BEST_SPECIALIST: "best\nspecialist",
    "merge_soup": "merged\n(average)",
    "merge_ties": "merged\n(interference-aware)",
}
MODES = {
    "conflict": Look("conflicting conventions", RED, "o"),
    "duration": Look("divergence only", STEEL, "s"),
    "compat": Look("overlap, no conflict", LEAF, "^"),
}
PREDICTORS = {
    "dis_raw": Look("raw\ndisagreement", PALE_RED),
    "epi_conf": Look("conf-weighted\nconflict", RED),
    "grad_cos": Look("gradient\nalignment", PALE_BLUE),
    "delta_cos": Look("weight\ncosine", PALE_BLUE),
    "delta_l2": Look("weight\ndistance", PALE_BLUE),
    "cross_perf": Look("cross-task\naccuracy", PALE_BLUE),
}


def accuracies(
    ax: Axes, run: pgfpress.Bundle, rows: pd.DataFrame, models: dict[str, str]
) -> list[pd.DataFrame]:
    """Mean ± CI over seeds, so that a single seed gives no error bars."""
    means = with_best_specialist(rows)
    means = means[means["model"].isin(models)]
    series = {
        look: summarise(means[means["metric"] == metric], "model", "accuracy")
        for metric, look in METRICS.items()
    }
    _draw.grouped_bars(ax, models, series, run, error_bars=True)
    _draw.fixed_range(ax, *_draw.UNIT_RANGE)
    ax.set_ylabel("verifier accuracy")
    return list(series.values())


def seeds(ax: Axes, run: pgfpress.Bundle) -> None:
    rows = run.table("accuracy", text=["seed", "model", "metric"], where={"metric": [*METRICS]})
    summaries = accuracies(ax, run, rows, {"base": "base", **MERGES})
    _captions.publish_count("fig3.seeds", summaries, "seed")


def routing(ax: Axes, run: pgfpress.Bundle) -> None:
    rows = run.table("accuracy", text=["model", "metric"], where={"metric": [*METRICS]})
    models = {**MERGES, "moe_oracle": "routed\n(kept separate)"}
    accuracies(ax, run, rows.assign(seed=0), models)


def merge_rows(run: pgfpress.Bundle) -> pd.DataFrame:
    rows = run.table("merge_penalty", *PREDICTORS, text=["mode"])
    _draw.expect_categories(rows["mode"], MODES, run)
    return rows[rows["mode"].isin(MODES)]


def penalties(ax: Axes, merges: pd.DataFrame) -> None:
    points = merges.dropna(subset=["epi_conf", "merge_penalty"])
    points = points.sort_values(["epi_conf", "merge_penalty"])
    for mode, look in MODES.items():
        rows = points[points["mode"] == mode]
        if not rows.empty:
            style = _draw.line_style(look)
            style.update(linestyle="none", markersize=3.6)
            ax.plot(rows["epi_conf"], rows["merge_penalty"], **style)
    ax.axhline(0, color=GREY, linewidth=0.4, zorder=1)
    ax.set(xlabel="pre-merge functional conflict (confidence-weighted)", ylabel="merge penalty")
    pgfpress.value("fig3.points", _captions.counted([len(points)], "merge"))


def predictors(ax: Axes, merges: pd.DataFrame) -> None:
    for x, (column, look) in enumerate(PREDICTORS.items()):
        rho = spearman(merges, column, "merge_penalty")
        if math.isnan(rho):
            cause = f"{column} or merge_penalty never varies, so their correlation is left out"
            warnings.warn(cause, stacklevel=1)
            pgfpress.value(f"rho.{column}", "undefined")
        else:
            ax.bar(x, abs(rho), 0.6, **_draw.bar_style(look))
            pgfpress.value(f"rho.{column}", rho, ".1g" if 0 < abs(rho) < 0.005 else ".2f")
    _draw.categories(ax, [look.label for look in PREDICTORS.values()])
    _draw.label_flat_bars(ax)
    _draw.fixed_range(ax, 0, 0.8)
    ax.set_ylabel("|Spearman ρ| vs merge penalty")
    pairs = merges.dropna(subset="merge_penalty")[[*PREDICTORS]].count()
    pgfpress.value("fig3.merges", _captions.counted(pairs, "merge"))


def main() -> None:
    names = ("llm_merge_seeds", "llm_moe_hard_hpc", "llm_epistasis", "llm_epistasis_compat")
    seeded, hard, *epistasis = map(pgfpress.bundle, names)
    merges = pd.concat(map(merge_rows, epistasis), ignore_index=True)

    fig, (a, b, c, d) = _style.panels(2, 2, 116, width_ratios=[1, 1.2])
    seeds(a, seeded)
    routing(b, hard)
    penalties(c, merges)
    predictors(d, merges)
    for ax in (a, b):
        pgfpress.legend(ax, room=_draw.UNIT_RANGE)
    pgfpress.legend(c)
    _captions.publish_stand_ins("fig3", seeded, hard, *epistasis)
    fig.savefig("fig3.pgf", metadata={"Description": DESCRIPTION})


if __name__ == "__main__":
    main()
