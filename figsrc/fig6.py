"""Fig. 6: the society, whole and with each of its parts removed."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

import _captions
import _draw
import _style
import pgfpress
from _stats import summarise
from _style import DASH_DOT, DASHED, GREEN, ORANGE, PURPLE, RED, SHORT_DASHED, Look

DESCRIPTION = (
    "Lines with bands against generation, one for each arm of an ablation. "
    "A: best real fitness. B: population diversity. C: conformity less true fitness."
)
ARMS = {
    "full": Look("full system", GREEN),
    "no_sex": Look("no recombination", ORANGE, dash=DASHED),
    "no_diversity": Look("no diversity preservation", PURPLE, dash=DASH_DOT),
    "no_grounding": Look("no grounded evaluation", RED, dash=SHORT_DASHED),
}
MEASURES = {
    "best_fitness": "best real fitness",
    "diversity": "population diversity",
    "conformity_true_gap": "conformity − true fitness",
}


def history(ax: Axes, rows: pd.DataFrame, column: str) -> list[pd.DataFrame]:
    summaries = []
    for arm, look in ARMS.items():
        of_arm = rows[rows["arm"] == arm]
        if not of_arm.empty:
            summaries.append(summarise(of_arm, "generation", column))
            _draw.line_with_band(ax, summaries[-1], look, "ci")
    _draw.whole_ticks(ax.xaxis, rows["generation"])
    ax.set(xlabel="generation", ylabel=MEASURES[column])
    return summaries


def main() -> None:
    run = pgfpress.bundle("E11")
    rows = run.table("generation", "global_opt", *MEASURES, text=["arm"])
    _draw.expect_categories(rows["arm"], ARMS, run)
    fig, axes = _style.panels(1, 3, 60)
    summaries = []
    for ax, column in zip(axes, MEASURES, strict=True):
        summaries += history(ax, rows, column)
    _draw.level(axes[0], rows["global_opt"].mean(), "global optimum")
    lines = {line.get_label(): line for ax in axes for line in ax.lines}
    spacing: dict[str, Any] = {"handlelength": 3, "borderpad": 0.6, "borderaxespad": 0}
    fig.legend(handles=lines.values(), loc="outside lower center", ncols=len(lines), **spacing)
    _captions.publish_count("fig6.replicates", summaries)
    _captions.publish_stand_ins("fig6", run)
    fig.savefig("fig6.pgf", metadata={"Description": DESCRIPTION})


if __name__ == "__main__":
    main()
