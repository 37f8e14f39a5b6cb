"""Which pixels differ between two versions of a figure or a table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.ndimage import maximum_filter

from pgfpress.pdf import as_png, page_size, render_first_page

_VISIBLE = 4  # the least difference that counts, of 255 in any channel
_MARK = (255, 214, 0, 80)  # a highlighter's yellow, under which both versions stay legible
_OUTLINE = (230, 0, 126, 255)  # a magenta, which shows on yellow too
_MARK_PIXELS = 11  # a single pixel would vanish on screen


class PixelChanges(NamedTuple):
    share: float  # of the pixels, from 0 to 1
    pictures: dict[str, bytes]  # PNGs of one size, named "before", "after" and "changed"


def pixel_changes(before: bytes, after: bytes, ppi: float) -> PixelChanges:
    """Compare two PDFs, with their top left corners together."""
    then, now = _alike([render_first_page(pdf, ppi) for pdf in (before, after)])
    changed = np.abs(np.asarray(then, np.int16) - np.asarray(now)).max(axis=2) > _VISIBLE
    if not changed.any() and page_size(before) == page_size(after):
        return PixelChanges(0.0, {})
    marks = np.zeros((*changed.shape, 4), np.uint8)
    marks[maximum_filter(changed, _MARK_PIXELS + 4)] = _OUTLINE
    marks[maximum_filter(changed, _MARK_PIXELS)] = _MARK
    images = {"before": then, "after": now, "changed": Image.fromarray(marks)}
    pictures = {view: as_png(image, ppi) for view, image in images.items()}
    return PixelChanges(float(changed.mean()), pictures)


def _alike(images: Sequence[Image.Image]) -> Iterator[Image.Image]:
    """Put each image at the top left of a white sheet that could hold any of them."""
    size = (max(image.width for image in images), max(image.height for image in images))
    for image in images:
        sheet = Image.new("RGB", size, "white")
        sheet.paste(image)
        yield sheet
