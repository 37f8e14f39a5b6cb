"""A TikZ schematic, with a box for each row of a table."""

import pgfpress

steps = pgfpress.bundle("steps").table(text=["name", "detail"])
pgfpress.template(
    "steps.tikz.j2",
    "steps",
    description=f"A flow chart: {', then '.join(steps['name'])}.",
    steps=list(steps.itertuples()),
)
