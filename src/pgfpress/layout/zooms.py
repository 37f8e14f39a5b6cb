"""Find the largest text at which a figure has no fault that the author's picture lacks."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache

from matplotlib.axis import YAxis
from matplotlib.transforms import Bbox

from pgfpress.layout import faults, own_fonts, search, text_sizes
from pgfpress.layout.drawing import Drawer, Layout
from pgfpress.layout.faults import Appearance
from pgfpress.layout.repairs import legends, proportions, ticks
from pgfpress.layout.repairs.change import Change
from pgfpress.layout.resize import Size, has_engine
from pgfpress.layout.search import Repair, Search, Trial
from pgfpress.layout.target import STOCK_TEXT, Target

_FLATTEST = 0.7  # of its own height, to which a figure may be pressed to fit a page
_GROWTH, _LAST_GROWTH = 1.2, 1.5
_FAR = 2.2
_ROW = 1.3  # ems from one name down the side to the next
_TALLEST_LIST = 1.2  # of its width, to which a figure may grow for such names
_WORTH_SLANTING = 1.25  # the least growth of legible text for which its tick labels are turned
_FLAT = 0.45  # a figure may always grow to this share of its width
_GOOD_SHARE, _KEPT_SHARE = 0.72, 0.8  # of the area of the author's axes
_BOLD_LINE, _BOLD_MARKER = 0.2, 0.75  # of the text's size, for the usual line and marker


@dataclass(frozen=True)
class _Step:
    """One size for the usual text, and what may be done to reach it."""

    size: float
    repairs: tuple[Repair, ...]
    share: float  # of their area, which the axes have to keep
    least_text: float  # for notes and legends; with 0 they may shrink to the author's size
    growth: float


class Zooms:
    def __init__(self, drawer: Drawer, target: Target, author: Appearance, own_size: Size) -> None:
        """`own_size` is the figure's inches in the author's picture, before any cropping."""
        self._target = target
        self._author = author
        self._own_size = own_size
        self.page = self._page()
        shrink = self.page[0] * 72 / author.page[0]
        stretch = min(1.0, self.page[1] * 72 / shrink / author.page[1])
        self.finder = Search(drawer, author, shrink, stretch, ample_text=target.usual_text)
        self.own_text = text_sizes.usual(author.parts)
        # Without ticks the text is itself the picture, so its large sizes are kept.
        self._has_ticks = any(part.role == "ticks" for part in author.parts)
        # A class may scale its font, and the journal measures the result.
        self._least = math.ceil(10 * target.least_text / drawer.font_scale() - 0.2) / 10

    def scaled(self, width: float) -> Layout:
        """The author's picture at this width, as \\includegraphics would print it."""
        page, height = self._author.page, self._target.height
        zoom = width * 72 / page[0]
        stretch = height * 72 / zoom / page[1] if height else 1.0
        start = (self._own_size[0], self._own_size[1] * stretch)
        return Layout((width, page[1] / 72 * zoom * stretch), zoom, "as saved", start=start)

    def only_scaled(self) -> Trial:
        """The scaled picture, in which notes and legends give way if the paper's font is wider."""
        layout = self.scaled(self._target.width)
        if not self._author.own_widths:
            return Trial(layout, None, {})
        finder = Search(self.finder.drawer, self._author, layout.zoom, only=own_fonts.KINDS)
        repairs = (legends.tighten, proportions.notes)
        return finder.repaired(finder.tried(layout), repairs, 0, layout.size[1])

    def plain(self) -> Layout:
        """The author's picture as large as it may be. It says what the author's says."""
        target, (width, height), page = self._target, self.page, self._author.page
        if target.fit != "auto":
            return self.scaled(target.width)
        return self.scaled(width if target.height else min(width, height * page[0] / page[1]))

    def best(self) -> Trial:
        scaled = self.plain()
        if self.own_text is None:
            return Trial(scaled, None, {})
        shrunk = self.own_text * scaled.zoom
        steps = list(self._steps(self.own_text, shrunk))
        least = next((step for step in steps if step.share == faults.LEAST_SHARE), None)
        # Where text has far to grow, the least legible size shows whether more is worth trying.
        if least and steps[0].size > _FAR * shrunk:
            index = steps.index(least)
            if (floor := self._reached(least)).is_passable:
                return next((t for t in map(self._reached, steps[:index]) if not t.faults), floor)
            steps = steps[index + 1 :]
        as_it_was = cache(lambda: replace(self.finder, stretch=1.0).tried(scaled))
        for step in steps:
            found = self._reached(step)
            gains_little = self._least <= shrunk <= step.size < _WORTH_SLANTING * shrunk
            is_slanted = any(change.name == ticks.SLANTED for change in found.changes)
            if gains_little and is_slanted and not as_it_was().faults:
                continue
            if not found.faults or (step.share == faults.LEAST_SHARE and found.is_passable):
                return found
        found = as_it_was()
        if found.faults:  # the manuscript's font is wider than the script's
            spaced = self._reached(_Step(shrunk, search.GENTLE, _KEPT_SHARE, 0, 1.0))
            return min(found, spaced, key=lambda trial: trial.cost)
        return found

    def _reached(self, step: _Step) -> Trial:
        target, (width, height) = self._target, self.page
        finder = replace(self.finder, share=step.share)
        grown = max(step.growth * height, _FLAT * width) if step.growth > 1 else height
        if step.share == faults.LEAST_SHARE:
            grown = max(grown, min(self._height_for_rows(step.size), _TALLEST_LIST * width))
        tallest = target.height or min(grown, target.tallest)
        trial = self.at_size(finder, self.page, step.size)
        return finder.repaired(trial, step.repairs, step.least_text, tallest)

    def _height_for_rows(self, size: float) -> float:
        """The inches at which names down the side, none of which may go, are apart at this size."""
        author, heights = self._author, [0.0]
        for axis, reading in author.meaning.axes.items() if author.meaning else ():
            if isinstance(axis, YAxis) and not reading.is_scale and axis.axes in author.boxes:
                share = author.boxes[axis.axes].height / author.page[1]
                heights.append(len(reading.labels) * _ROW * size / 72 / max(share, 0.05))
        return max(heights)

    def needed_width(self, trial: Trial) -> float | None:
        """The width in bp at which this layout's smallest text would be legible, unless it is."""
        parts = trial.seen.parts if trial.seen else ()
        smallest = min((part.line.size * trial.layout.zoom for part in parts), default=self._least)
        if smallest > self._least - 0.05:
            return None
        return trial.layout.size[0] * 72 * self._least / smallest

    def at_size(self, finder: Search, page: Size, size: float) -> Trial:
        """The better of the two ways to space the axes, with the usual text at this size."""
        assert self.own_text is not None
        author, drawer, zoom = self._author, finder.drawer, size / self.own_text
        greatest = (self._target.greatest_text, self._target.greatest_note)
        limits = (
            self._least,
            *(max(each, size) if self._has_ticks else math.inf for each in greatest),
        )
        sizes = text_sizes.on_paper(author.parts, self.own_text, size, finder.shrink, limits)
        width, height = (self._own_size[i] * page[i] * 72 / zoom / author.page[i] for i in (0, 1))
        margins = Layout(page, zoom, "margins", sizes, start=(width, height))
        layouts = [replace(margins, spacing="always", start=None), margins]
        if has_engine(drawer.figure) or isinstance(drawer.crop.box, Bbox):
            layouts = [margins]
        elif any(part.role == "note" and part.axes is None for part in author.parts):
            layouts.reverse()  # text on the figure was placed for where the axes stand
        return finder.spaced(layouts, (self._in_proportion(margins, size),))

    def _steps(self, own: float, shrunk: float) -> Iterator[_Step]:
        """From the caption's size towards `shrunk`, which is the size in the scaled picture."""
        target, least = self._target, self._least
        most = max(1.0, self.finder.shrink, target.caption_text / STOCK_TEXT) * own
        first = max(min(target.usual_text, most), least)
        if not self._has_ticks:
            first = max(first, shrunk)
        *larger, last = text_sizes.steps(first, max(least, shrunk), 3)
        # Slightly smaller text is a better price than cramped axes, while it is still legible.
        for size in larger:
            repairs = search.ALL if size == larger[-1] else search.USUAL
            yield _Step(size, repairs, _GOOD_SHARE, least, _GROWTH)
        if shrunk < least - 0.05:
            # A legend should rather move than become illegible.
            for floor in (least, 0) if self._author.legends else (0,):
                yield _Step(last, search.LAST, faults.LEAST_SHARE, floor, _LAST_GROWTH)
            for size in text_sizes.steps(least, shrunk, 3)[1:-1]:
                yield _Step(size, search.GENTLE, _KEPT_SHARE, 0, 1.0)
        elif any(part.placed.own_size * shrunk / own < least for part in self._author.parts):
            yield _Step(last, search.USUAL, _GOOD_SHARE, least, _GROWTH)  # to lift the small text

    def _page(self) -> Size:
        """The author's shape at the slot's width, pressed and then narrowed if it is too tall."""
        target, author = self._target, self._author
        height = target.height or target.width * author.page[1] / author.page[0]
        if target.height or height <= target.tallest:
            return target.width, height
        is_rigid = any(axes.get_aspect() != "auto" for axes in author.boxes)
        flattest = 1.0 if is_rigid else _FLATTEST
        return target.width * min(1.0, target.tallest / height / flattest), target.tallest

    def _in_proportion(self, layout: Layout, size: float) -> Change:
        """Bring legends' spaces, and bold lines and markers, into proportion with the text."""
        author, zoom = self._author, layout.zoom
        shares = {
            part.subject: layout.text_sizes[part.placed.own_size] / zoom / part.placed.own_size
            for part in author.parts
            if part.role == "legend"
        }
        widths = [each.width for each in author.trace.outlines if len(each.path) > 5 and each.width]
        diameters = [each.diameter for each in author.trace.markers]
        pairs = ((widths, _BOLD_LINE), (diameters, _BOLD_MARKER))
        bold = [limit * size / zoom / statistics.median(own) for own, limit in pairs if own]
        factor = max(min(bold, default=1.0), self.finder.shrink / zoom)

        def apply(undo: ExitStack) -> None:
            for legend in author.legends:
                if abs(shares.get(legend, 1) - 1) > 0.1:
                    legends.scale_spaces(undo, legend, shares[legend])
            if factor < 0.9:
                proportions.scale_marks(self.finder.drawer.figure, factor, zoom, undo)

        return Change("", apply)
