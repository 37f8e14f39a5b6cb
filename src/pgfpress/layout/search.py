"""At one size of text, repair a layout until it has no fault that the author's picture lacks."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from pgfpress.errors import PressError
from pgfpress.layout import faults, ink_faults, spacing, text_sizes
from pgfpress.layout.drawing import Drawer, Layout
from pgfpress.layout.faults import Appearance
from pgfpress.layout.repairs import legends, proportions, ticks, wrapping
from pgfpress.layout.repairs.change import Change, Situation
from pgfpress.layout.text_faults import Fault, fault, is_crowded_axis

Repair = Callable[[Situation], Iterator[Change]]
# These leave the composition as it is.
GENTLE: tuple[Repair, ...] = (
    ticks.fewer,
    ticks.more,
    legends.tighten,
    proportions.narrower,
    proportions.marks,
    proportions.notes,
)
USUAL: tuple[Repair, ...] = (
    ticks.fewer,
    ticks.more,
    proportions.outer_spines,
    ticks.level,
    ticks.wrap,
    ticks.slant,
    wrapping.titles,
    legends.refold,
    legends.move_inside,
    legends.tighten,
    legends.move_inside,
    proportions.marks,
    proportions.table_rows,
    proportions.notes,
    proportions.taller,
)
ALL = (*USUAL[:-1], legends.move_below, proportions.taller)
LAST = (ticks.fewer, proportions.narrower, *ALL[1:])
_AGAIN = (ticks.fewer, ticks.more, ticks.slant, wrapping.titles, legends.move_inside)
_OF_SPACING = {"failure", "small axes", "parted axes", "cut off", "intrusion", "few ticks"}
_PANEL_TRIALS, _FEWEST_TRIALS, _MANY_PANELS = 60, 6, 8
_SLIGHT = 1.1  # the cost of a fault that exceeds its tolerance by a tenth
_HOPELESS = 4.0  # the cost of axes that have half the area they need


@dataclass(frozen=True)
class Trial:
    layout: Layout
    seen: Appearance | None  # None if the layout could not be drawn
    faults: dict[Fault, float]
    changes: tuple[Change, ...] = ()

    @property
    def cost(self) -> float:
        return sum(self.faults.values())

    @property
    def is_passable(self) -> bool:
        """Long titles and slightly bold marks are no reason to give up legible text."""
        return all(
            each.kind == "long title" or (each.kind in ink_faults.KINDS and cost < _SLIGHT)
            for each, cost in self.faults.items()
        )

    @property
    def text(self) -> float | None:
        """The size on paper of the usual text, if there is any."""
        parts = self.seen.parts if self.seen else ()
        own = text_sizes.usual(parts)
        sizes = (part.line.size * self.layout.zoom for part in parts if part.placed.own_size == own)
        return max(sizes, default=None)

    @property
    def hard_cost(self) -> float:
        """The cost with little weight on crowded tick labels, which are soon mended."""
        return sum(cost * (0.05 if is_crowded_axis(f) else 1) for f, cost in self.faults.items())


@dataclass(frozen=True)
class Search:
    drawer: Drawer
    author: Appearance
    shrink: float
    stretch: float = 1.0  # how much flatter than the author's the page has to be
    share: float = faults.LEAST_SHARE  # of their area, which the axes have to keep
    only: tuple[str, ...] | None = None  # the kinds of fault that count, if not all do
    ample_text: float = math.inf

    def tried(self, layout: Layout, changes: tuple[Change, ...] = ()) -> Trial:
        """Lay the figure out with these changes. If that raises, the trial has a very high cost."""
        try:
            with applied(self.drawer, changes), self.drawer.laid_out(layout) as metrics:
                drawn = self.drawer.trace(metrics)
                seen = faults.appearance(drawn)
        except PressError:
            raise
        except Exception as error:
            self.drawer.failed("trying a layout", error)
            return Trial(layout, None, {fault("failure"): 1000.0}, changes)
        found = faults.new_faults(seen, self.author, self.stretch, self.share)
        return Trial(layout, seen, self.counted(found), changes)

    def counted(self, found: dict[Fault, float]) -> dict[Fault, float]:
        if self.only is None:
            return found
        kinds = {*self.only, "failure", "other meaning"}
        return {each: cost for each, cost in found.items() if each.kind in kinds}

    def spaced(self, layouts: Sequence[Layout], changes: tuple[Change, ...] = ()) -> Trial:
        """The first of these layouts that has no hard fault, or else the best."""
        trials = []
        for layout in layouts:
            trials.append(self.tried(layout, changes))
            if trials[-1].hard_cost < 1 or _is_well_spaced(trials[-1]):
                break
        return min(trials, key=lambda trial: trial.hard_cost)

    def repaired(
        self, best: Trial, repairs: Sequence[Repair], least_text: float, tallest: float
    ) -> Trial:
        """Try each repair in turn, and keep it if it helps. Some are tried again at the end."""
        is_tiny = best.faults.get(fault("small axes"), 0) > _HOPELESS
        has_cause = best.seen and (best.seen.legends or "long title" in _kinds(best))
        if is_tiny and (not has_cause or len(self.author.boxes) > _MANY_PANELS):
            return best
        # Each trial lays out every panel, so a large grid gets few, with the strongest offers.
        panels = len(self.author.boxes) or 1
        budget = max(_PANEL_TRIALS // panels, _FEWEST_TRIALS)
        offered: set[tuple[Repair, int]] = set()
        for repair in (*repairs, *(repair for repair in _AGAIN if repair in repairs)):
            if not best.faults or best.seen is None or budget <= 0:
                break
            if (repair, len(best.changes)) in offered:  # nothing has changed since
                continue
            figure, start = self.drawer.figure, best
            limits = (self.shrink, self.ample_text, least_text, tallest)
            situation = Situation(figure, best.layout, best.seen, self.author, best.faults, *limits)
            offers = self._offers(repair, situation, start)
            offered.add((repair, len(start.changes)))
            for change in offers[-1:] if panels > _MANY_PANELS else offers:
                budget -= 1
                trial = self.tried(change.layout or start.layout, (*start.changes, change))
                if trial.cost < best.cost - 0.02 and trial.faults.keys().isdisjoint(
                    change.must_mend
                ):
                    best = trial
                if best is trial and not _kinds(start) & _kinds(trial) - _OTHERS.get(repair, set()):
                    break
        return best

    def _offers(self, repair: Repair, situation: Situation, start: Trial) -> list[Change]:
        try:
            with applied(self.drawer, start.changes):
                return list(repair(situation))
        except Exception as error:
            self.drawer.failed(f"the repair {repair.__name__}", error)
            return []


_COVERS = {"legend on data", "legend on ink"}
_BULK = {"large legend", "legend on a field"}
# The kinds of fault that a repair's further offers would not mend either.
_OTHERS: dict[Repair, set[str]] = {
    ticks.fewer: {"small axes", "long title", "crossing", *_COVERS, *ink_faults.KINDS},
    ticks.slant: {"small axes", "long title", *_COVERS, *_BULK, *ink_faults.KINDS},
    proportions.notes: {"long title", *_COVERS, *_BULK, *ink_faults.KINDS},
    legends.refold: {"small axes", "long title", "crossing", *ink_faults.KINDS},
}


def _is_well_spaced(trial: Trial) -> bool:
    """Whether the axes have all the room they can get, and each fault lies within one of them."""
    if trial.layout.spacing != "always" or _kinds(trial) & _OF_SPACING:
        return False
    return all(len({s.axes for s in each.subjects} - {None}) == 1 for each in trial.faults)


def _kinds(trial: Trial) -> set[str]:
    return {each.kind for each in trial.faults}


def applied(drawer: Drawer, changes: Sequence[Change], *, is_quiet: bool = True) -> ExitStack:
    """Make the changes. Leaving the result undoes them, and puts the axes back in their places."""
    with ExitStack() as undo:
        if is_quiet:
            undo.enter_context(warnings.catch_warnings(action="ignore"))
        undo.enter_context(spacing.restored(drawer.figure))
        for change in changes:
            change.apply(undo)
        return undo.pop_all()
