"""Fig. 1: the experimental programme, as TikZ. Its content is programme.toml."""

from pathlib import Path

import _captions
import _programme
import pgfpress

SMALL_RUNS = (
    "The data shipped here are small runs, not the full experiments that the programme describes, "
    "and need not agree with it."
)


def main() -> None:
    programme = _programme.read(Path("figsrc/programme.toml"))
    columns = "; ".join(tier.name for tier in programme.tiers)
    rows = "; ".join(row.label for row in programme.rows)
    pgfpress.template(
        "programme.tikz.j2",
        "fig1",
        description=f"A grid of the paper's claims. Columns: {columns}. Rows: {rows}.",
        tiers=programme.tiers,
        rows=programme.rows,
    )
    pgfpress.value("small_runs", SMALL_RUNS if _captions.any_stand_in(Path("results")) else "")


if __name__ == "__main__":
    main()
