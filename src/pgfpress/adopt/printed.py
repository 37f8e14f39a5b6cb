"""Finds the ways in which a typeset figure is worse than the picture that it replaces."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pgfpress.adopt.matching import Match
from pgfpress.adopt.measurement import Mark, Measurement
from pgfpress.adopt.page_content import PageContent, read_content
from pgfpress.adopt.replacement import needs_scale
from pgfpress.adopt.strings import unprinted

_SIZE_CHANGE = 0.08  # a tight crop follows the labels, whose font changes
_LEAST_SHARE = 0.7  # no font is narrower than this beside matplotlib's
_CUT_POINTS = 1.5  # less takes only the tip off a descender
_SMALLER_DIGITS = 0.75  # of the picture's; fonts of one size differ by less
_LEGIBLE_DIGITS = 4.5  # their height in pt, which is that of 7 pt text


def box_fault(match: Match, boxes: Sequence[Mark]) -> str:
    """How the typeset figure fails to take the picture's place, if it does."""
    if not boxes:
        return "LaTeX does not reach its figure"
    if boxes[-1].errors:
        return f"LaTeX fails on its figure: {boxes[-1].errors[0]}"
    old, new = ((mark.width, mark.height + mark.depth) for mark in (match.picture.mark, boxes[-1]))
    pairs = zip(old, new, strict=True)
    if not all(math.isclose(*pair, rel_tol=_SIZE_CHANGE, abs_tol=1) for pair in pairs):
        return "its figure would be {:.0f} × {:.0f} pt, not {:.0f} × {:.0f} pt".format(*new, *old)
    return ""


def width_share(match: Match, boxes: Sequence[Mark]) -> float:
    """The part of the picture's width at which a figure that came out too tall has its height.

    A long title sets the width of a tight crop. If the paper's font is narrower, so is the crop,
    and the plot would be enlarged to fill the line.
    """
    old = match.picture.mark
    if not boxes or needs_scale(match) or abs(boxes[-1].width - old.width) > 1:
        return 1.0
    share = (old.height + old.depth) / max(1.0, boxes[-1].height + boxes[-1].depth)
    return share if _LEAST_SHARE < share < 1 - _SIZE_CHANGE else 1.0


def text_fault(match: Match, before: Measurement, after: Measurement, number: int) -> str:
    """How the text of the figure with this number is worse than the picture's, if it is."""
    figure = read_content(after.pdf, after.of(f"figure{number}")[-1].sheet)
    if label := unprinted(match.drawing, figure):
        return f"its figure does not print “{label.text}”"
    if _cuts_text(match, figure):
        return "in the paper's font, the figure's edge would cut a label"
    old = read_content(before.pdf, match.picture.mark.sheet).digit_height()
    new = read_content(after.pdf, after.of(f"box{number}")[-1].sheet).digit_height()
    if 0 < new < min(_SMALLER_DIGITS * old, _LEGIBLE_DIGITS):
        return f"its numbers would be {1 - new / old:.0%} smaller than the picture's"
    return ""


def _cuts_text(match: Match, figure: PageContent) -> bool:
    """Whether the figure's edge cuts into a label, where the picture's did not."""
    if figure.text_overhang() < _CUT_POINTS:
        return False
    assert match.picture.image is not None
    picture = read_content(*match.picture.image)
    if picture.characters:
        return picture.text_overhang() < _CUT_POINTS / 2
    return all(-0.005 < side < 1.005 for label in match.drawing.labels for side in label.box)
