"""Choose how a figure fills its slot. docs/fitting.md describes the method."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, TypeVar

from pgfpress.errors import PressError
from pgfpress.layout import (
    default_text,
    faults,
    meaning,
    own_fonts,
    search,
    shared_layout,
    unzoomed,
)
from pgfpress.layout.drawing import Drawer, DrawnFigure, Layout
from pgfpress.layout.faults import Appearance
from pgfpress.layout.margins import Margins
from pgfpress.layout.meaning import Meaning
from pgfpress.layout.report import FitReport
from pgfpress.layout.resize import SAME_SIZE, has_engine
from pgfpress.layout.search import Trial
from pgfpress.layout.target import Target
from pgfpress.layout.text_faults import Fault
from pgfpress.layout.unmeant import unmeant_faults
from pgfpress.layout.zooms import Zooms

T = TypeVar("T")
_UNMENDED = {
    "crossing": "a line or an edge runs through",
    "intrusion": "another panel meets",
    "covered marks": "markers lie under",
}


@dataclass(frozen=True)
class Fitted(Generic[T]):
    product: T
    report: FitReport
    notes: list[str]
    differences: list[str]  # the ways in which it says something else than the author's picture


class Fitter(Generic[T]):
    """Fits one figure.

    `said` is what the author's picture says, or None if that could not be read. `finish` turns a
    drawing into a product, while its layout stands.
    """

    def __init__(
        self,
        drawer: Drawer,
        target: Target,
        said: Meaning | None,
        finish: Callable[[DrawnFigure], T],
    ) -> None:
        self._drawer = drawer
        self._target = target
        self._said = said
        self._finish = finish
        self._unmeant: dict[Fault, float] = {}  # the author's faults that count all the same
        width, height = drawer.own_page
        self._unzoomed = Layout((target.width, target.height or target.width * height / width))
        self._shrink = target.width / width

    def fit(self) -> Fitted[T]:
        """The first candidate that says what the author's picture says, or else that picture."""
        target = self._target
        fitted = None
        can_verify = self._said is not None or target.is_as_drawn
        if target.fit == "exact" and can_verify:
            with self._caption_sized():
                fitted = self._drawn(Trial(self._unzoomed, None, {}))
        elif target.fit == "auto" and can_verify:
            fitted = self._unzoomed_if_right()
        if fitted and not fitted.differences:
            return fitted
        zooms = Zooms(self._drawer, target, self._author, self._drawer.own_size)
        if target.fit != "exact" and self._author.meaning:
            is_scaled = target.fit == "scale"
            fitted = self._drawn(zooms.only_scaled()) if is_scaled else self._searched(zooms)
            if not fitted.differences:
                return fitted
        scaled = self._drawn(Trial(zooms.plain(), None, {}))
        if fitted and target.fit != "scale":
            scaled.notes.append(f"it is only scaled, since otherwise {fitted.differences[0]}")
        return scaled

    def _searched(self, zooms: Zooms) -> Fitted[T]:
        drawer, target, author = self._drawer, self._target, self._author
        best = zooms.best()
        lasting = best.faults.keys() & self._unmeant
        if lasting:
            # If a fault remains at the smallest size, ignore it and search again from the largest.
            amounts = {**author.amounts, **{each: self._unmeant[each] for each in lasting}}
            zooms = Zooms(drawer, target, replace(author, amounts=amounts), drawer.own_size)
            best = zooms.best()
        proposal = shared_layout.proposal(drawer, best)
        if proposal and target.agreed and target.agreed.drawn == proposal.drawn:
            best = shared_layout.followed(zooms, best, proposal, target.agreed)
        fitted = self._drawn(best)
        report = replace(fitted.report, needed_width=zooms.needed_width(best), proposal=proposal)
        return replace(fitted, report=report)

    def _unzoomed_if_right(self) -> Fitted[T] | None:
        """The figure with a point as a point on paper, unless that gives it faults."""
        drawer, target, layout = self._drawer, self._target, self._unzoomed
        with warnings.catch_warnings(record=True) as warned:
            try:
                with self._caption_sized(), ExitStack() as stack:
                    stack.enter_context(search.applied(drawer, (), is_quiet=False))
                    metrics = stack.enter_context(drawer.laid_out(layout))
                    with Margins(only_near=True).in_use():
                        drawn = drawer.draw(metrics, self._shrink)
                    kept = Fitted(self._finish(drawn), self._report(), drawer.notes, [])
                    if drawn.refused:
                        return kept
                    now = faults.appearance(drawn, of_text_alone=target.is_designed)
            except PressError:
                raise
            except Exception as error:
                drawer.failed("drawing it at the slot's size", error)
                return None
        if self._differences(now.meaning):
            return None
        if target.is_designed:
            with self._caption_sized():
                mended = unzoomed.mended_panels(drawer, layout, now)
                kept = self._drawn(mended, now.meaning) if mended.changes else kept
        elif not unzoomed.is_right(drawer, target, now, lambda: self._author):
            return None
        elif abs(self._shrink - 1) > SAME_SIZE:  # our spacing may differ from a sibling's
            kept = self._like_siblings(kept, Trial(layout, now, {}))
        for each in warned:
            warnings.showwarning(each.message, each.category, each.filename, each.lineno)
        return kept

    def _like_siblings(self, kept: Fitted[T], alone: Trial) -> Fitted[T]:
        drawer, target = self._drawer, self._target
        proposal = shared_layout.proposal(drawer, alone)
        if proposal and target.agreed and target.agreed.drawn == proposal.drawn:
            assert alone.seen is not None
            with self._caption_sized():
                baseline = replace(alone.seen, meaning=self._said)
                zooms = Zooms(drawer, target, baseline, alone.layout.size)
                kept = self._drawn(shared_layout.followed(zooms, alone, proposal, target.agreed))
        return replace(kept, report=replace(kept.report, proposal=proposal))

    @cached_property
    def _author(self) -> Appearance:
        """The picture that matplotlib would save, without the faults that nobody means."""
        drawer = self._drawer
        layout = Layout(drawer.own_size, spacing="as saved")
        with ExitStack() as stack:
            stack.enter_context(search.applied(drawer, ()))
            drawn = drawer.trace(stack.enter_context(drawer.laid_out(layout)))
            try:
                seen = faults.appearance(drawn)
                stack.close()
                own = own_fonts.as_the_author_saw(drawer, layout, seen)
            except Exception as error:
                drawer.failed("measuring the script's own picture", error)
                return Appearance((drawn.picture.width, drawn.picture.height), {})
        meant = {**own.amounts, **dict.fromkeys(unmeant_faults(seen), 0.0)}
        self._unmeant = {each: n for each, n in seen.amounts.items() if n > meant.get(each, 0)}
        return replace(own, amounts=meant, meaning=self._said)

    def _drawn(self, chosen: Trial, said: Meaning | None = None) -> Fitted[T]:
        """Draw a candidate for the paper, and verify that drawing."""
        drawer, layout = self._drawer, chosen.layout
        is_untouched = layout == self._unzoomed and not chosen.changes
        with ExitStack() as stack:
            stack.enter_context(search.applied(drawer, chosen.changes, is_quiet=not is_untouched))
            metrics = stack.enter_context(drawer.laid_out(layout))
            drawn = drawer.draw(metrics, 1.0 if is_untouched else self._shrink)
            product = self._finish(drawn)
            said = said or self._said
            is_checked = said is not None and not drawn.refused
            differences = self._differences(meaning.read(drawn), said) if is_checked else []
        report = replace(
            self._report(),
            zoom=layout.zoom,
            text=None if layout.spacing == "if resized" else chosen.text,
            repairs=tuple(dict.fromkeys(each.name for each in chosen.changes if each.name)),
            unmended=_unmended(chosen),
        )
        return Fitted(product, report, drawer.notes, differences)

    def _differences(self, now: Meaning | None, said: Meaning | None = None) -> list[str]:
        said = said or self._said
        return meaning.differences(said, now) if said and now else []

    def _caption_sized(self) -> AbstractContextManager[None]:
        return default_text.at_size(self._drawer.figure, self._target.caption_text)

    def _report(self) -> FitReport:
        is_tight = self._drawer.crop.box == "tight"
        return FitReport(has_layout_engine=has_engine(self._drawer.figure), has_tight_box=is_tight)


def _unmended(chosen: Trial) -> tuple[str, ...]:
    """The new faults that remain, and that the checks would not find themselves."""
    texts = {part.subject: part.line.text for part in chosen.seen.parts} if chosen.seen else {}
    found = []
    for fault in chosen.faults:
        for subject in fault.subjects:
            if fault.kind in _UNMENDED and subject in texts:
                found.append(f"{_UNMENDED[fault.kind]} '{texts[subject][:50]}'")
    return tuple(found)
