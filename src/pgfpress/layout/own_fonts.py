"""Measure the author's picture in matplotlib's own fonts, which may be narrower than the paper's.

A label that only the paper's font pushes over a line, or a legend that it pushes onto the data, is
a fault that the author never saw.
"""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import replace

from matplotlib.artist import Artist

from pgfpress.layout import faults, search
from pgfpress.layout.drawing import Drawer, Layout
from pgfpress.layout.faults import Appearance

# The faults that a wider font can bring about.
KINDS = (
    *("collision", "cut off", "intrusion", "crossing", "covered marks"),
    *("legend on bars", "legend on data", "legend on ink"),
)
_NARROWEST = 0.8  # text may shrink to this share of its size, to be as wide as the author saw it


def as_the_author_saw(drawer: Drawer, layout: Layout, seen: Appearance) -> Appearance:
    """`seen`, with no more of any fault than the same layout has in matplotlib's fonts."""
    if not any(amount for each, amount in seen.amounts.items() if each.kind in KINDS):
        return seen
    stock = drawer.in_own_fonts()
    with search.applied(stock, ()), stock.laid_out(layout) as metrics:
        own = faults.appearance(stock.trace(metrics))
    amounts = {
        each: min(amount, own.amounts.get(each, 0)) if each.kind in KINDS else amount
        for each, amount in seen.amounts.items()
    }
    before, after = _lengths(own), _lengths(seen)
    shares = {s: max(before[s] / after[s], _NARROWEST) for s in before if before[s] < after[s]}
    return replace(seen, amounts=amounts, own_widths=shares)


def _lengths(seen: Appearance) -> dict[Artist, float]:
    """The total length of the lines of each note and legend."""
    lengths: dict[Artist, float] = defaultdict(float)
    for part in seen.parts:
        if part.role in ("note", "legend"):
            lengths[part.subject] += math.dist(*part.line.corners[:2])
    return lengths
