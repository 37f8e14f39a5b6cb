"""Find the faults of the author's own picture that fitting should mend all the same."""

from __future__ import annotations

from pgfpress.layout import hits, quads
from pgfpress.layout.faults import Appearance
from pgfpress.layout.text_faults import Fault, fault, is_crowded_axis

_GRAZE = 0.04  # ems of a label's box that may be cut with no harm to its letters


def unmeant_faults(author: Appearance) -> set[Fault]:
    """Tick labels on each other, and cuts by the page's edge that nobody can have meant."""
    crowded = (axis for each in author.amounts if is_crowded_axis(each) for axis in each.subjects)
    overprinted = {
        fault("collision", axis)
        for axis in crowded
        if hits.colliding([part.line for part in author.parts if part.subject is axis])
    }
    return overprinted | _cuts(author)


def _cuts(author: Appearance) -> set[Fault]:
    """The cuts through a title, an axis's labels or a legend."""
    page = (0, 0, *author.page)
    clipped = {part.subject for part in author.parts if tuple(part.line.view) != page}
    cuts = {f for f in author.amounts if f.kind == "cut off" and clipped.isdisjoint(f.subjects)}
    maybe_meant = {part.subject for part in author.parts if part.role == "note"}
    severed = {
        part.subject
        for part in author.parts
        if hits.overhang(quads.bounds(part.line.corners), page) > _GRAZE * part.line.size
    }
    return {cut for cut in cuts if cut.subjects & (severed - maybe_meant)}
