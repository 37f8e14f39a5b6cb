"""Fig. 5: recombination on rugged landscapes."""

import warnings
from collections.abc import Collection

import pandas as pd
from matplotlib.axes import Axes

import _captions
import _draw
import _style
import pgfpress
from _stats import split, summarise
from _style import BLUE, DOTTED, GREEN, GREY, RED, Look

DESCRIPTION = (
    "A: offspring less best parent against recombination rate. B: capability against ruggedness. "
    "C, D: best fitness and diversity against mate-pool breadth. A line per ruggedness or method."
)
# These markers are open, since the filled ones stand for values of K in the other panels.
METHODS = {
    "directed_sex": Look("screened recombination (directed)", RED, "o", is_open=True),
    "best_parent": Look("best single parent", GREY, "^", is_open=True),
    "random_sex": Look("blind recombination", BLUE, "s", is_open=True),
}
MEASURES = {"relative_fitness": "best fitness / optimum", "diversity": "population diversity"}
OPTIMUM = Look("global optimum", GREEN, "d", DOTTED, is_open=True)


def by_ruggedness(
    rows: pd.DataFrame, stop: float, all_k: Collection[float]
) -> dict[Look, pd.DataFrame]:
    groups = split(rows, "K")
    looks = _style.ramp(groups, "$K$={:g}", 0, stop, among=all_k)
    return dict(zip(looks, groups.values(), strict=True))


def outbreeding(ax: Axes, table: pd.DataFrame, all_k: Collection[float]) -> None:
    summaries = []
    for look, rows in by_ruggedness(table, 0.85, all_k).items():
        summary = summarise(rows, "rate", "mean_offspring")
        summary["mean"] -= rows["best_parent"].mean()
        _draw.line(ax, summary, look)
        summaries.append(summary)
    _draw.level(ax, 0)
    ax.set(xlabel="recombination rate", ylabel="mean offspring − best parent")
    _captions.publish_count("fig5a.replicates", summaries)


def screening(ax: Axes, run: pgfpress.Bundle) -> None:
    rows = run.table("K", "global_opt", *METHODS)
    _draw.line(ax, summarise(rows, "K", "global_opt"), OPTIMUM)
    summaries = [summarise(rows, "K", column) for column in METHODS]
    for summary, look in zip(summaries, METHODS.values(), strict=True):
        _draw.line_with_bars(ax, summary, look)
    _draw.whole_ticks(ax.xaxis, rows["K"])
    ax.set(xlabel="landscape ruggedness $K$", ylabel="offspring capability")
    _captions.publish_count("fig5b.replicates", summaries)


def last_generation(run: pgfpress.Bundle) -> pd.DataFrame:
    rows = run.table("K", "breadth", "generation", "best_fitness", "global_opt", "diversity")
    last = rows["generation"].max()
    rows = rows[rows["generation"] == last]
    shown: pd.DataFrame = rows[rows["breadth"] > 0]
    if shown.empty:
        cause = f"no row of generation {last:g} has a breadth above zero"
        raise pgfpress.PressError(cause, "A log axis needs positive values.", file=run.path)
    hidden = (rows["breadth"] <= 0).sum()
    if hidden:
        cause = f"{run.path.name}: {hidden} rows with a breadth of 0 or less are off the log axis"
        warnings.warn(cause, stacklevel=1)
    pgfpress.value("fig5cd.generation", last, ",g")
    return shown.assign(relative_fitness=shown["best_fitness"] / shown["global_opt"])


def mate_pool(
    ax: Axes, final: pd.DataFrame, column: str, all_k: Collection[float]
) -> list[pd.DataFrame]:
    summaries = []
    for look, rows in by_ruggedness(final, 1, all_k).items():
        summaries.append(summarise(rows, "breadth", column))
        _draw.line_with_bars(ax, summaries[-1], look)
    _draw.log_x(ax)
    ax.set(xlabel="mate-pool breadth (monogamous → panmictic)", ylabel=MEASURES[column])
    return summaries


def main() -> None:
    crosses, broods, ring = map(pgfpress.bundle, ("E9", "E10", "E14"))
    offspring = crosses.table("K", "rate", "mean_offspring", "best_parent")
    final = last_generation(ring)
    all_k = {*offspring["K"].dropna(), *final["K"].dropna()}

    fig, (a, b, c, d) = _style.panels(2, 2, 116)
    outbreeding(a, offspring, all_k)
    screening(b, broods)
    fitness = mate_pool(c, final, "relative_fitness", all_k)
    diversity = mate_pool(d, final, "diversity", all_k)
    _captions.publish_count("fig5cd.replicates", fitness + diversity)
    for ax in (a, c, d):
        pgfpress.legend(ax, title="ruggedness", ncols=2)
    pgfpress.legend(b)
    _captions.publish_stand_ins("fig5", crosses, broods, ring)
    fig.savefig("fig5.pgf", metadata={"Description": DESCRIPTION})


if __name__ == "__main__":
    main()
