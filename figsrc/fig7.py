"""Fig. 7: speciation in the exact model, in trained networks and in language models."""

import pandas as pd
from matplotlib.axes import Axes

import _captions
import _draw
import _style
import pgfpress
from _stats import split, summarise
from _style import BLACK, DASHED, PALE_BLUE, PALE_GREEN, RED, STEEL, Look

DESCRIPTION = (
    "A, B: hybrid fitness and inviability against divergence. C, D: the error barrier between "
    "merged networks. E, F: accuracy of two language models and their merge, against "
    "conflicting training and against its length."
)
CONDITIONS = {
    "shared": "same task,\nshared\nstart",
    "independent": "same task,\ndifferent\nstart",
    "conflict": "conflicting\ntasks",
}
BARRIERS = {
    "barrier_naive": Look("before alignment", PALE_BLUE),
    "residual_scale": Look("after alignment (residual)", RED),
}
# Keyed by model and metric.
CONFLICT = {
    ("parent_a", "ambig_asc"): Look("parent A, own convention", PALE_BLUE, "^", DASHED),
    ("parent_b", "ambig_desc"): Look("parent B, own convention", PALE_GREEN, "s", DASHED),
    ("merge_soup", "coherence"): Look("merge, best convention", RED, "o"),
}
DURATION = {
    ("parent_a", "strings"): Look("parent A, own task", PALE_BLUE, "^", DASHED),
    ("parent_b", "arith"): Look("parent B, own task", PALE_GREEN, "s", DASHED),
    ("merge_soup", "mean_private"): Look("merged model", RED, "o"),
}


def by_density(rows: pd.DataFrame, column: str, label: str) -> dict[Look, pd.DataFrame]:
    groups = split(rows, "rho")
    looks = _style.ramp(groups, label, 0.15, 0.85)
    summaries = [summarise(group, "divergence", column) for group in groups.values()]
    return dict(zip(looks, summaries, strict=True))


def hybrids(fitness: Axes, inviable: Axes, run: pgfpress.Bundle) -> None:
    rows = run.table("rho", "divergence", "parent_fitness", "offspring_fitness", "isolation")
    parents = summarise(rows, "divergence", "parent_fitness")
    _draw.line(fitness, parents, Look("parents", BLACK, ".", DASHED))
    offspring = by_density(rows, "offspring_fitness", "hybrid, density {:g}")
    for look, summary in offspring.items():
        _draw.line_with_band(fitness, summary, look, "se")
    _draw.level(fitness, 0)

    isolation = by_density(rows, "isolation", "{:g}")
    for look, summary in isolation.items():
        _draw.line(inviable, summary, look)
    _draw.fixed_range(inviable, -0.02, 1.02)

    for ax, label in ((fitness, "fitness"), (inviable, "P(hybrid inviable)")):
        _draw.whole_ticks(ax.xaxis, rows["divergence"])
        ax.set(xlabel="parental divergence (substitutions)", ylabel=label)
    _captions.publish_count("fig7ab.replicates", [*offspring.values(), *isolation.values()])
    pgfpress.legend(fitness)
    pgfpress.legend(inviable, title="incompatibility density", room=inviable.get_ylim())


def barriers(ax: Axes, run: pgfpress.Bundle) -> None:
    rows = run.table(*BARRIERS, text=["condition"])
    _draw.expect_categories(rows["condition"], CONDITIONS, run)
    rows = rows[rows["condition"].isin(CONDITIONS)]
    present = {name: label for name, label in CONDITIONS.items() if name in set(rows["condition"])}
    series = {look: summarise(rows, "condition", column) for column, look in BARRIERS.items()}
    _draw.grouped_bars(ax, present, series, run)
    ax.set_ylabel("merge error barrier")
    _captions.publish_count("fig7c.replicates", series.values())
    pgfpress.legend(ax)


def cliff(ax: Axes, run: pgfpress.Bundle) -> None:
    rows = run.table("conflict_frac", "residual_scale", "acc_merge_scale")
    barrier = summarise(rows, "conflict_frac", "residual_scale")
    _draw.line(ax, barrier, Look("residual barrier", RED, "o"))
    ax.set_xlabel("fraction of classes in conflict")
    ax.set_ylabel("residual barrier", color=RED)

    right = ax.twinx()
    right.locator_params(axis="y", **_style.TICKS)
    accuracy = summarise(rows, "conflict_frac", "acc_merge_scale")
    _draw.line(right, accuracy, Look("merged-model accuracy", STEEL, "s"))
    right.set_ylabel("merged accuracy", color=STEEL)
    right.tick_params(axis="y", colors=STEEL)
    right.spines[["left", "bottom"]].set_visible(False)
    right.spines["right"].set(visible=True, color=STEEL)
    _captions.publish_count("fig7d.replicates", [barrier, accuracy])
    pgfpress.legend(ax, room=_draw.UNIT_RANGE)


def accuracies(
    ax: Axes, run: pgfpress.Bundle, mode: str, series: dict[tuple[str, str], Look]
) -> list[pd.DataFrame]:
    rows = run.table("x", "accuracy", text=["model", "metric"], where={"mode": mode})
    summaries = []
    for (model, metric), look in series.items():
        chosen = rows[(rows["model"] == model) & (rows["metric"] == metric)]
        summaries.append(summarise(chosen, "x", "accuracy"))
        _draw.line(ax, summaries[-1], look)
    wanted = " or ".join(f"{model} on {metric}" for model, metric in series)
    _draw.expect_values(summaries, f"{wanted} in mode {mode}", run)
    if mode == "duration":
        _draw.whole_ticks(ax.xaxis, rows["x"])
    return summaries


def language_models(shared: Axes, private: Axes, run: pgfpress.Bundle) -> None:
    conflict = accuracies(shared, run, "conflict", CONFLICT)
    shared.set(xlabel="fraction of training in conflict", ylabel="accuracy, shared prompts")
    duration = accuracies(private, run, "duration", DURATION)
    private.set(xlabel="specialist training (epochs)", ylabel="accuracy")
    _draw.fixed_range(private, *_draw.UNIT_RANGE)
    _captions.publish_count("fig7ef.replicates", conflict + duration)
    for ax in (shared, private):
        pgfpress.legend(ax, room=_draw.UNIT_RANGE)


def main() -> None:
    names = ("E12", "speciation_real", "speciation_real_cliff", "llm_speciation")
    exact, pairs, sweep, language = map(pgfpress.bundle, names)
    fig, (a, b, c, d, e, f) = _style.panels(2, 3, 108)
    hybrids(a, b, exact)
    barriers(c, pairs)
    cliff(d, sweep)
    language_models(e, f, language)
    _captions.publish_stand_ins("fig7", exact, pairs, sweep, language)
    fig.savefig("fig7.pgf", metadata={"Description": DESCRIPTION})


if __name__ == "__main__":
    main()
