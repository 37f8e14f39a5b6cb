"""One figure's side of `siblings`: propose a layout, and follow the one that was agreed."""

from __future__ import annotations

from dataclasses import replace

from matplotlib.transforms import Bbox

from pgfpress.layout import search
from pgfpress.layout.drawing import Drawer
from pgfpress.layout.gaps import is_movable
from pgfpress.layout.search import Trial
from pgfpress.layout.siblings import AgreedLayout, Proposal
from pgfpress.layout.zooms import Zooms


def proposal(drawer: Drawer, best: Trial) -> Proposal | None:
    if best.seen is None or (size := best.text) is None:
        return None
    boxes = [box for axes, box in best.seen.boxes.items() if is_movable(axes, drawer.figure)]
    if not boxes:
        return None
    zoom = best.layout.zoom
    width, height = (side * zoom for side in best.seen.page)
    left, bottom, right, top = (edge * zoom for edge in Bbox.union(boxes).extents)
    margins = (left, bottom, width - right, height - top)
    return Proposal(
        drawn=(*(round(side, 2) for side in drawer.own_size), len(boxes), round(width)),
        text=round(float(size), 1),
        height=round(float(height), 1),
        margins=tuple(round(float(margin), 1) for margin in margins),
    )


def followed(zooms: Zooms, best: Trial, own: Proposal, agreed: AgreedLayout) -> Trial:
    """As much of the agreed layout as brings no new fault. The axes may shrink."""
    finder, shared = zooms.finder, best
    page = (best.layout.size[0], agreed.height)
    if agreed.text != own.text:
        shared = zooms.at_size(finder, page, agreed.text)
    layout = replace(shared.layout, size=page)
    if layout.spacing == "as saved":
        layout = replace(layout, spacing="margins")
    for frame in (Bbox.from_extents(*agreed.frame), None):
        trial = finder.tried(replace(layout, frame=frame), shared.changes)
        trial = replace(finder, share=0.01).repaired(
            _settled(trial, best), search.USUAL, 0, page[1]
        )
        if not _settled(trial, best).faults:
            return trial
    return best


def _settled(trial: Trial, best: Trial) -> Trial:
    """Without the faults that the figure would have alone too, or that sharing must bring."""
    new = {f: c for f, c in trial.faults.items() if f.kind != "small axes" and f not in best.faults}
    return replace(trial, faults=new)
