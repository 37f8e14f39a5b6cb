"""Pictures of where two versions of a figure or a table differ."""

from __future__ import annotations

import numpy as np
from PIL import Image
from scipy.ndimage import maximum_filter

from pgfpress.pdf import as_png, render_first_page

_MARK = (255, 214, 0, 80)  # a highlighter's yellow, under which both versions stay legible
_OUTLINE = (230, 0, 126, 255)  # a magenta, which shows on yellow too
_MARK_PIXELS = 11  # a single pixel would vanish on screen


def draw_changes(before: bytes, after: bytes, ppi: float) -> tuple[float, dict[str, bytes]]:
    """Lay two PDFs over each other, with their top left corners together.

    Return the share of the pixels that differ, and PNGs named "before", "after" and "changed".
    """
    then, now = render_first_page(before, ppi), render_first_page(after, ppi)
    size = (max(then.width, now.width), max(then.height, now.height))
    then, now = _on_sheet(then, size), _on_sheet(now, size)
    changed = (np.asarray(then) != np.asarray(now)).any(axis=2)
    marks = np.zeros((*changed.shape, 4), np.uint8)
    marks[maximum_filter(changed, _MARK_PIXELS + 4)] = _OUTLINE
    marks[maximum_filter(changed, _MARK_PIXELS)] = _MARK
    images = {"before": then, "after": now, "changed": Image.fromarray(marks)}
    return float(changed.mean()), {view: as_png(image, ppi) for view, image in images.items()}


def _on_sheet(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    sheet = Image.new("RGB", size, "white")
    sheet.paste(image)
    return sheet
