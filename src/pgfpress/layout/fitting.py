"""Choose how a figure fills its slot. docs/fitting.md describes the method."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from pgfpress.errors import PressError
from pgfpress.layout import faults, own_fonts, search, shared_layout, unzoomed
from pgfpress.layout.drawing import Drawer, DrawnFigure, Layout
from pgfpress.layout.faults import Appearance
from pgfpress.layout.margins import Margins
from pgfpress.layout.report import FitReport
from pgfpress.layout.resize import SAME_SIZE, has_engine
from pgfpress.layout.search import Trial
from pgfpress.layout.target import Target
from pgfpress.layout.text_faults import Fault
from pgfpress.layout.unmeant import unmeant_faults
from pgfpress.layout.zooms import Zooms

T = TypeVar("T")
_UNMENDED = {"crossing": "a line or an edge runs through", "intrusion": "another panel meets"}


@dataclass(frozen=True)
class Fitted(Generic[T]):
    product: T
    report: FitReport
    notes: list[str]


class Fitter(Generic[T]):
    """Fits one figure. `finish` turns the drawing into a product, while its layout stands."""

    def __init__(self, drawer: Drawer, target: Target, finish: Callable[[DrawnFigure], T]) -> None:
        self._drawer = drawer
        self._target = target
        self._finish = finish
        self._notes: list[str] = []
        self._unmeant: dict[Fault, float] = {}  # the author's faults that count all the same
        width, height = drawer.own_size
        self._unzoomed = Layout((target.width, target.height or target.width * height / width))
        self._shrink = target.width / width

    def fit(self, *, try_unzoomed: bool) -> Fitted[T] | None:
        """None asks for the script to be run again with matplotlib's own sizes of text."""
        drawer, target = self._drawer, self._target
        if target.fit == "exact":
            return self._drawn(Trial(self._unzoomed, None, {}))
        if target.fit == "auto" and try_unzoomed and (kept := self._unzoomed_if_right()):
            return kept
        if not target.has_own_text and target.can_run_again:
            return None
        author = self._author()
        zooms = Zooms(drawer, target, author, drawer.own_size)
        if target.fit == "scale":
            return self._drawn(zooms.only_scaled())
        best = zooms.best()
        if lasting := best.faults.keys() & self._unmeant:
            # What not even the smallest text mends is no reason to keep the text small.
            amounts = {**author.amounts, **{each: self._unmeant[each] for each in lasting}}
            zooms = Zooms(drawer, target, replace(author, amounts=amounts), drawer.own_size)
            best = zooms.best()
        proposal = shared_layout.proposal(drawer, best)
        if proposal and target.agreed and target.agreed["drawn"] == proposal["drawn"]:
            best = shared_layout.followed(zooms, best, proposal, target.agreed)
        return self._drawn(best, needed_width=zooms.needed_width(best), proposal=proposal)

    def _unzoomed_if_right(self) -> Fitted[T] | None:
        """The figure with a point as a point on paper, unless that gives it faults."""
        drawer, target, layout = self._drawer, self._target, self._unzoomed
        blank = faults.faultless(drawer.figure)
        with warnings.catch_warnings(record=True) as warned:
            try:
                with drawer.laid_out(layout) as metrics:
                    with Margins(only_near=True).in_use():
                        drawn = drawer.draw(metrics, self._shrink)
                    kept = Fitted(self._finish(drawn), self._report(), drawer.notes)
                    now = None
                    if not drawn.refused:
                        now = faults.appearance(drawn, of_text_alone=target.is_designed)
            except PressError:
                raise
            except Exception:  # if the script's own picture fails too, that is reported
                return None
        if now and target.is_designed:
            mended = unzoomed.mended_panels(drawer, layout, now)
            kept = self._drawn(mended) if mended.changes else kept
        elif now and not unzoomed.is_right(drawer, target, now, blank, self._author):
            return None
        elif now and abs(self._shrink - 1) > SAME_SIZE:  # our spacing may differ from a sibling's
            trial = Trial(layout, now, {})
            proposal = shared_layout.proposal(drawer, trial)
            if proposal and target.agreed and target.agreed["drawn"] == proposal["drawn"]:
                zooms = Zooms(drawer, target, now, layout.size)
                kept = self._drawn(shared_layout.followed(zooms, trial, proposal, target.agreed))
            kept = replace(kept, report=replace(kept.report, proposal=proposal))
        for each in warned:
            warnings.showwarning(each.message, each.category, each.filename, each.lineno)
        return kept

    def _author(self, larger: float = 1.0) -> Appearance:
        """The picture that matplotlib would save, without the faults that nobody means."""
        drawer, (width, height) = self._drawer, self._drawer.own_size
        layout = Layout((width * larger, height * larger), spacing="as saved")
        with ExitStack() as stack:
            stack.enter_context(search.applied(drawer, ()))
            drawn = drawer.trace(stack.enter_context(drawer.laid_out(layout)))
            try:
                seen = faults.appearance(drawn)
                stack.close()
                own = own_fonts.as_the_author_saw(drawer, layout, seen)
            except Exception as error:
                self._notes = [f"it is only scaled: its layout could not be tested ({error!r})"]
                return Appearance((drawn.picture.width, drawn.picture.height), {})
        meant = {**own.amounts, **dict.fromkeys(unmeant_faults(seen), 0.0)}
        self._unmeant = {each: n for each, n in seen.amounts.items() if n > meant.get(each, 0)}
        return replace(own, amounts=meant)

    def _drawn(self, chosen: Trial, **report: object) -> Fitted[T]:
        drawer, layout = self._drawer, chosen.layout
        with ExitStack() as stack:
            if layout != self._unzoomed or chosen.changes:
                stack.enter_context(search.applied(drawer, chosen.changes))
            metrics = stack.enter_context(drawer.laid_out(layout))
            shrink = 1.0 if self._target.fit == "exact" else self._shrink
            product = self._finish(drawer.draw(metrics, shrink))
        parts = chosen.seen.parts if chosen.seen else ()
        texts = {part.subject: part.line.text for part in parts}
        report |= {
            "zoom": layout.zoom,
            "text": None if layout.spacing == "if resized" else chosen.text,
            "repairs": tuple(dict.fromkeys(each.name for each in chosen.changes if each.name)),
            "unmended": tuple(
                f"{_UNMENDED[each.kind]} '{texts[subject][:50]}'"
                for each in chosen.faults
                for subject in each.subjects
                if each.kind in _UNMENDED and subject in texts
            ),
        }
        return Fitted(product, replace(self._report(), **report), drawer.notes + self._notes)  # type: ignore[arg-type]

    def _report(self) -> FitReport:
        is_tight = self._drawer.crop.box == "tight"
        return FitReport(has_layout_engine=has_engine(self._drawer.figure), has_tight_box=is_tight)
