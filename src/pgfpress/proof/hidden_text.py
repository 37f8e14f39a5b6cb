"""Text that is in the PDF but cannot be seen, found by rendering the page with it and without."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pgfpress.checks.finding import CheckedFigure, Finding, Violation, quoted
from pgfpress.isolation.printed import WHITE, Glyph
from pgfpress.layout import quads
from pgfpress.pdf import PRINT_PPI, render_first_page, viewing_ppi
from pgfpress.proof.printed_labels import PrintedLabel, box_of

Pixels = NDArray[np.uint8]
# A glyph that keeps less than this share of its contrast is hidden. A legend's frame leaves 0.2.
_VEILED = 0.3
_INVISIBLE = 8  # of 255, in any channel
_SMALLEST = 3.0  # pt: a smaller glyph's strokes are too thin to fill a pixel


def hidden_text(
    subject: CheckedFigure, pdf: bytes, labels: Sequence[PrintedLabel]
) -> Iterator[Finding]:
    ppi = viewing_ppi(subject.width, subject.height)
    seen, bare = (np.asarray(render_first_page(pdf, ppi, text=text)) for text in (True, False))
    faults = []
    for label in labels:
        glyphs = [glyph for glyph in label.glyphs if _can_be_judged(glyph, ppi)]
        if lost := [glyph for glyph in glyphs if _is_lost(glyph, seen, bare, ppi)]:
            share = 100 * len(lost) / sum(glyph.character.isalnum() for glyph in label.glyphs)
            cause = f"{share:.0f}% of {quoted(label.text)} cannot be seen"
            faults.append(Violation(cause, [box_of(lost)], label.text, share, "%"))
    remedy = "Move it or what lies over it, draw it last, or change its colour."
    return subject.report("hidden-text", "warning", remedy, faults)


def _can_be_judged(glyph: Glyph, ppi: float) -> bool:
    """A clipped glyph is left to the check for cut-off text, and white text is often a spacer."""
    run = glyph.run
    return (
        glyph.character.isalnum()
        and run.size * ppi >= _SMALLEST * PRINT_PPI
        and not run.is_included
        and run.colour[3] > 0
        and run.colour[:3] != WHITE
        and quads.common(glyph.box, run.view) == glyph.box
    )


def _is_lost(glyph: Glyph, seen: Pixels, bare: Pixels, ppi: float) -> bool:
    left, bottom, right, top = (round(edge * ppi / 72) for edge in glyph.box)
    patch = np.s_[max(len(seen) - top - 1, 0) : len(seen) - bottom + 1, left : right + 1]
    ground = bare[patch].astype(float)
    if not ground.size:
        return False
    *paint, opacity = glyph.run.colour
    ranked = np.sort(ground.reshape(-1, len(paint)), axis=0)  # `np.median` would import numpy.ma
    median = (ranked[(len(ranked) - 1) // 2] + ranked[len(ranked) // 2]) / 2
    due = np.abs(median - paint).max() * opacity / 255
    return bool(np.abs(seen[patch] - ground).max() < max(_VEILED * due, _INVISIBLE))
