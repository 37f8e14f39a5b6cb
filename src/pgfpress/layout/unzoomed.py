"""Decide whether a figure is right as it stands, with each of its points a point on paper."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from pgfpress.layout import faults, ink_faults, own_fonts, text_sizes
from pgfpress.layout.drawing import Drawer, Layout
from pgfpress.layout.faults import Appearance
from pgfpress.layout.repairs import legends, ticks, wrapping
from pgfpress.layout.resize import SAME_SIZE, has_engine
from pgfpress.layout.search import Search, Trial
from pgfpress.layout.target import STOCK_TEXT, Target

_POSTER = 1.5  # text this much above matplotlib's size makes its lines look like hairs
_BOLDER = 1.3  # markers and lines that are enlarged by less look the same
_HAIRLINES = 2.0  # in a drawing that is enlarged more, lines have to grow too
_SPARSE = 0.6  # of the caption's size; smaller text looks lost in an enlarged figure
# Text that is this much larger than the caption is not worth much of the axes' area.
_LOUD, _SHARE_IF_LOUD = 1.3, 0.8
_FOR_PANELS = (ticks.fewer, ticks.wrap, ticks.slant, wrapping.titles, legends.refold)


def is_right(
    drawer: Drawer, target: Target, now: Appearance, author: Callable[[], Appearance]
) -> bool:
    """`author` measures the author's picture.

    That drawing is the dearest step, so it is made only if the figure has some fault to explain.
    """
    shrink = target.width / drawer.own_page[0]
    blank = faults.faultless(drawer.figure)
    is_too_tall = now.page[1] / 72 > target.tallest + 0.01 and not target.height
    if is_too_tall or not _has_right_sizes(target, now, shrink):
        return False
    if _has_struck_lines(now):
        return False
    # Text that takes the caption's size is as crowded as 10 pt text is on a smaller canvas.
    larger = 1.0 if target.has_own_text else max(1.0, target.caption_text / STOCK_TEXT)
    is_hiding = any(each.kind in own_fonts.KINDS for each in faults.new_faults(now, blank))
    if abs(shrink / larger - 1) <= SAME_SIZE and not target.height and not is_hiding:
        return True
    ignored = ink_faults.KINDS if shrink > 1 / _BOLDER else ()

    def has_new_faults(baseline: Appearance, share: float) -> bool:
        stretch = min(1.0, now.page[1] / now.page[0] * baseline.page[0] / baseline.page[1])
        return any(f.kind not in ignored for f in faults.new_faults(now, baseline, stretch, share))

    if not ignored:  # the author's marks are these, only thinner
        blank = replace(blank, amounts=dict(f for ink in now.inks for f in ink.faults(shrink)))
    is_loud = (text_sizes.usual(now.parts) or 0) > _LOUD * target.usual_text
    share = _SHARE_IF_LOUD if is_loud else faults.LEAST_SHARE
    # A layout engine or a tight box will give the axes of `blank` more of the page.
    will_grow = has_engine(drawer.figure) or drawer.crop.box == "tight"
    is_cropped = drawer.own_page != drawer.own_size
    suspect = is_cropped or has_new_faults(blank, share * (1.3 if will_grow else 1))
    return not suspect or not has_new_faults(author(), share)


def _has_struck_lines(now: Appearance) -> bool:
    """Whether a line runs through a note of several lines, which fitting would set closer."""
    struck = {s for each in now.amounts if each.kind == "crossing" for s in each.subjects}
    notes = [part.subject for part in now.parts if part.role == "note" and part.subject in struck]
    return len(notes) > len(set(notes))


def _has_right_sizes(target: Target, now: Appearance, shrink: float) -> bool:
    """Whether all text is within the journal's range, or no further out than the author's."""
    sizes = [part.line.size for part in now.parts]
    if not sizes:
        return shrink < _HAIRLINES
    if shrink < 1 - SAME_SIZE and max(sizes) > target.greatest_text + 0.05:
        return False
    if min(sizes) < target.least_text - 0.05:
        stock = 1.0 if target.has_own_text else max(1.0, STOCK_TEXT / target.caption_text)
        return shrink < 1 + SAME_SIZE and min(sizes) * stock * shrink < target.least_text
    usual = text_sizes.usual(now.parts) or STOCK_TEXT
    is_poster = target.caption_text > _POSTER * STOCK_TEXT and shrink > _POSTER
    return not is_poster and not (shrink > _BOLDER and usual < _SPARSE * target.usual_text)


def mended_panels(drawer: Drawer, layout: Layout, now: Appearance) -> Trial:
    """A figure that was made at its slot's width has no other picture to be compared with.

    So each collision counts as a fault, and is repaired with no change of size.
    """
    author = replace(now, amounts={}, boxes={}, parts=())
    finder = Search(drawer, author, 1.0, only=("collision", "cut off"))
    found = finder.counted(faults.new_faults(now, author))
    return finder.repaired(Trial(layout, now, found), _FOR_PANELS, 0, layout.size[1])
