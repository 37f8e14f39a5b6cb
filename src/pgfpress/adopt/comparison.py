"""Decides whether a picture shows the same plot as a drawing by plain matplotlib.

The two may differ in format, resolution, fonts and cropping. Each axes is laid over its twin, and
every mark in one must then have a mark of its colour nearby in the other. Text is compared apart.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from pgfpress.adopt.alignment import Rect, cut, ink_box, located, mapped
from pgfpress.adopt.guarded_runs import Box, Drawing
from pgfpress.adopt.images import read_image, read_text
from pgfpress.adopt.labels import labels_differ
from pgfpress.adopt.ticks import changed_grid_lines

Mask = NDArray[np.bool_]
Looks = list[NDArray[np.uint8]]  # a picture, blurred for each of `_LOOKS`
WHOLE: Box = (0.0, 0.0, 1.0, 1.0)
_SIDE = 800  # pictures are compared at this many pixels squared, or fewer if one has fewer
_SAME_MARGIN = 0.025  # margins that differ by less, as a share of the picture, count as equal
_SAME_SHAPE = 0.005  # of the aspect; rounding to whole pixels changes it by less
_OTHER_SHAPE = 0.2  # a greater difference in aspect is no matter of fonts or of cropping
_TICKS = 8  # the pixels around an axes that are compared with it
# Two looks at the marks, each a blur and a reach in pixels and a tolerance of 255. The first
# finds a point or a line that has moved, and the second an area of a slightly different colour.
_LOOKS = ((1.0, 2, 28), (3.0, 3, 16))
_DASH_WIDTH, _DASH_GAP = 9, 14  # in pixels, half the widest dashed line and half the longest gap
_LIGHTEST_EDGES = (255, 128)  # axes are aligned by all their edges, or else by the dark ones
_TICK_LENGTH, _TICK_WIDTH = 0.035, 3  # the longest, as a share of the picture; half the widest
_COARSEST_PIXEL = 3  # the greatest allowance for a pixel of a rasterised artist
_GREY = 24  # of 255: the greatest difference between the channels of a grey
_STRAY_PIXELS = 25  # so many may differ between two renderings of one plot


@dataclass(frozen=True)
class Comparison:
    difference: str = ""  # empty for the same plot
    window: Box = WHOLE  # the part of the drawing that the picture shows; it may reach beyond it
    share: float = 0.0  # of the drawing's marks that the picture does not have, or the reverse


def compare(
    picture: Path, page: int, drawing: Drawing, *, text: bool = True, good_share: float = 0.0
) -> Comparison:
    """Without `text`, the picture's own text is neither drawn nor compared.

    Once no more than `good_share` of the marks differ, no better placing is looked for.
    """
    old, new = read_image(picture, page, _SIDE), read_image(drawing.file, 1, _SIDE)
    side = round(math.sqrt(min(old.width * old.height, new.width * new.height)))
    old, new = _shrunk(old, side), _shrunk(new, side)
    placings = _placings(old, new)
    if not text:
        old = _shrunk(read_image(picture, page, _SIDE, text=False), side)
        # In another font, a title that overhangs its axes misplaces all the ink.
        bare = np.array(new)
        bare[_mask(new.size, drawing.texts, 0, 2)] = bare[0, 0]
        placings += _placings(old, Image.fromarray(bare))
    if not placings:
        return Comparison("it has another shape", share=1.0)
    old_text, new_text = read_text(picture, page), read_text(drawing.file, 1)
    new_text = new_text or re.sub(r"\\[A-Za-z]+|[{}^_$]", "", drawing.words)
    grid_lines = changed_grid_lines(old_text, new_text, drawing.ticks) if old_text else []
    results = []
    for rect, window in dict.fromkeys(placings):
        overlay = cut(old, rect, new.size)
        # A crop with no margin takes half of any line that runs along its edge.
        left, top, right, bottom = mapped((0, 0, *old.size), rect, WHOLE)
        edges = [(x, top, x, bottom) for x in (left, right)] + [
            (left, y, right, y) for y in (top, bottom)
        ]
        stray, marks = _stray_marks(overlay, new, drawing, grid_lines + edges)
        results.append((stray, marks, overlay, window))
        if stray <= max(_STRAY_PIXELS, good_share * marks):
            break
    stray, marks, overlay, window = min(results, key=lambda result: result[0])
    if stray > _STRAY_PIXELS:
        return Comparison("its data or its style differ", window, stray / marks)
    if grid_lines:  # the numbers are accounted for
        old_text, new_text = (re.sub(r"[0-9]", "", each) for each in (old_text, new_text))
    rects = [] if grid_lines else [_pixels(box, new.size, 1, 1) for box in drawing.texts]
    if text and _text_differs(
        old_text, new_text, drawing.words, lambda: labels_differ(overlay, new, rects)
    ):
        return Comparison("its text differs", window)
    return Comparison("", window, stray / marks)


def thumbnail(picture: Path, page: int) -> NDArray[np.float32]:
    """A few pixels of a picture's content, by which to pick the drawings worth comparing."""
    image = read_image(picture, page, 200)
    small = image.resize((16, 16), Image.Resampling.BOX, box=ink_box(image))
    return np.asarray(small, dtype=np.float32)


def _placings(old: Image.Image, new: Image.Image) -> list[tuple[Rect, Box]]:
    """Where the drawing's page may lie in the picture, each with the window that this implies.

    Pages of one shape may be the same page. Otherwise the ink of one is laid on the other's.
    """
    old_page: Rect = (0, 0, *old.size)
    new_page: Rect = (0, 0, *new.size)
    old_ink, new_ink = ink_box(old), ink_box(new)
    window = mapped(mapped(old_page, old_ink, new_ink), new_page, WHOLE)
    margins = max(abs(own - whole) for own, whole in zip(window, WHOLE, strict=True))
    placings = []
    if abs(math.log(_aspect(old_page) / _aspect(new_page))) < _SAME_SHAPE:
        placings.append((old_page, WHOLE))
    if abs(math.log(_aspect(old_ink) / _aspect(new_ink))) < _OTHER_SHAPE:
        by_ink = mapped(new_page, new_ink, old_ink)
        placings.append((by_ink, WHOLE if margins < _SAME_MARGIN else window))
    return placings


def _stray_marks(
    overlay: Image.Image, new: Image.Image, drawing: Drawing, ignored_lines: Sequence[Box]
) -> tuple[int, int]:
    """Count the pixels that differ outside text and legends, and the pixels on edges."""
    hidden = _mask(new.size, drawing.texts, 0.3, 3) | _mask(new.size, drawing.frames, 0.15, 4)
    hidden |= _mask(new.size, ignored_lines, 0, 5)
    patterned = _pattern_mask(new.size, drawing)
    ticks = _tick_mask(new.size, drawing)
    inside = np.zeros_like(hidden)
    stray = np.zeros_like(hidden)
    for box in drawing.axes or [WHOLE]:
        left, top, right, bottom = _pixels(box, new.size, _TICKS, _TICKS)
        if min(right - left, bottom - top) < 2 * _TICKS:
            continue
        part = new.crop((left, top, right, bottom))
        # Beyond the frame lie tick labels of any width, and the edges of other axes.
        frame = _mask(new.size, [box], 0, 1)[top:bottom, left:right]
        compared, near_pattern = (
            frame & ~hidden[top:bottom, left:right],
            patterned[top:bottom, left:right],
        )
        attempts, own_looks = [], _blurred(part)
        pixel = math.ceil(drawing.pixel * new.width) if box in drawing.rasterised else 1
        pixel = min(pixel, _COARSEST_PIXEL)
        rect = left, top, right, bottom
        for lightest in (0, *_LIGHTEST_EDGES):  # it lies in the very same place as a rule
            twin = cut(
                overlay, located(part, overlay, rect, lightest) if lightest else rect, part.size
            )
            looks = _blurred(_with_ticks_of(part, twin, ticks[top:bottom, left:right]))
            differing = _differing(looks, own_looks, pixel - 1, pixel) & compared
            # Dashes and hatches fall elsewhere in an axes of a slightly different size.
            if (differing & near_pattern).any():
                differing &= ~near_pattern | _differing(looks, own_looks, _DASH_GAP)
            attempts.append(differing)
            if differing.sum() <= _STRAY_PIXELS / 5:
                break
        differing = min(attempts, key=np.count_nonzero)
        stray[top:bottom, left:right] |= differing
        inside[top:bottom, left:right] |= frame
    # Outside the axes, ink only has to lie near ink, which a hand-drawn addition does not.
    reach = round(0.04 * max(new.size))
    old_ink, new_ink = (np.asarray(image.convert("L")) < 160 for image in (overlay, new))
    stray |= old_ink & ~_nearby(np.maximum, new_ink | inside | hidden, reach)
    edges = np.asarray(new.convert("L").filter(ImageFilter.FIND_EDGES)) > 20
    return int((stray & ~hidden).sum()), int((edges & ~hidden).sum()) + 1


def _tick_mask(size: tuple[int, int], drawing: Drawing) -> Mask:
    """The pixels that a tick could cover, whichever way it points."""
    mask = np.zeros(size[::-1], dtype=bool)
    length = _TICK_LENGTH * math.sqrt(size[0] * size[1])
    for x, y, is_on_y_axis in drawing.tick_places:
        reach = (length, _TICK_WIDTH) if is_on_y_axis else (_TICK_WIDTH, length)
        left, top, right, bottom = _pixels((x, y, x, y), size, *reach)
        mask[top:bottom, left:right] = True
    return mask


def _with_ticks_of(model: Image.Image, image: Image.Image, ticks: Mask) -> Image.Image:
    """The image with the model's ticks in place of its own. A tick is thin, and grey or black."""
    own, other = np.array(image), np.asarray(model)
    here, there = own[ticks].astype(int), other[ticks].astype(int)
    # A grey stroke makes the darker of the two no more colourful than the lighter.
    colour = (np.ptp(here, axis=1) - np.ptp(there, axis=1)) * np.sign((there - here).sum(axis=1))
    own[ticks] = np.where(colour[:, None] < _GREY, there, here)
    return Image.fromarray(own)


def _blurred(image: Image.Image) -> Looks:
    return [np.asarray(image.filter(ImageFilter.GaussianBlur(blur))) for blur, _, _ in _LOOKS]


def _differing(one: Looks, other: Looks, further: int = 0, pixel: int = 1) -> Mask:
    """The pixels of either picture whose colour is outside the range of the other's nearby.

    `further` is added to the reach, and `pixel` is the size of the pixels that they were drawn in.
    """
    found = np.zeros(one[0].shape[:2], dtype=bool)
    contrasts: dict[int, NDArray[Any]] = {}
    for (blur, reach, tolerance), *pair in zip(_LOOKS, one, other, strict=True):
        for side, (own, twin) in enumerate((pair, pair[::-1])):
            low = _nearby(np.minimum, twin, reach + further)
            high = _nearby(np.maximum, twin, reach + further)
            beyond = np.maximum(np.maximum(low, own) - own, own - np.minimum(high, own))
            # Rounding may widen a thin line or gap by a pixel, which adds this much after the blur.
            rounding = contrasts.setdefault(side, high - low) * np.float32(pixel / (2.5 * blur))
            beyond = beyond > np.maximum(tolerance, rounding)
            found |= beyond[..., 0] | beyond[..., 1] | beyond[..., 2]
    return found


def _nearby(extreme: np.ufunc, pixels: NDArray[Any], reach: int) -> NDArray[Any]:
    """The least or the greatest value within `reach` pixels of each pixel."""
    pixels, covered = pixels.copy(), 0
    while covered < reach:
        step = min(covered + 1, reach - covered)
        for view in (pixels, pixels.swapaxes(0, 1)):
            view[step:] = extreme(view[step:], view[:-step])
            view[:-step] = extreme(view[:-step], view[step:])
        covered += step
    return pixels


def _pattern_mask(size: tuple[int, int], drawing: Drawing) -> Mask:
    image = Image.new("1", size)
    pen = ImageDraw.Draw(image)
    for is_hatched, shares in drawing.patterns:
        points = (np.reshape(shares, (-1, 2)) * size).ravel().tolist()
        (pen.polygon if is_hatched else pen.line)(points, fill=1)
    return _nearby(np.maximum, np.asarray(image), _DASH_WIDTH)


def _text_differs(old: str, new: str, source: str, by_look: Callable[[], bool | None]) -> bool:
    """Compare the characters where the picture has any, and otherwise the look of each label."""
    old_counts, new_counts = (Counter(re.findall(r"[A-Za-z0-9]", text)) for text in (old, new))
    if not old_counts:
        return bool(by_look())
    odd = (old_counts - new_counts) + (new_counts - old_counts)
    # Fonts disagree on the characters of mathematical symbols, so each may be an odd one.
    symbols = len(re.findall(r"\\(?!mathdefault)|[^\0-\x7f−]", source))
    if not odd or (odd.total() > 2 * symbols and "$" not in source):
        return bool(odd)
    verdict = by_look()
    return odd.total() > symbols if verdict is None else verdict


def _mask(size: tuple[int, int], boxes: Sequence[Box], growth: float, pad: int) -> Mask:
    """The boxes, grown by `pad` pixels and, along their longer side, by a share of its length."""
    mask = np.zeros(size[::-1], dtype=bool)
    for box in boxes:
        width, height = (box[2] - box[0]) * size[0], (box[3] - box[1]) * size[1]
        shares = (growth, growth / 2) if width > height else (growth / 2, growth)
        left, top, right, bottom = _pixels(
            box, size, pad + shares[0] * width, pad + shares[1] * height
        )
        mask[top:bottom, left:right] = True
    return mask


def _pixels(box: Box, size: tuple[int, int], x: float, y: float) -> tuple[int, int, int, int]:
    """A box in whole pixels, grown by `x` and `y` and kept inside the picture."""
    sides = np.nan_to_num(np.array(box) * (*size, *size) + (-x, -y, x, y))
    left, top, right, bottom = np.clip(np.rint(sides), 0, (*size, *size)).astype(int).tolist()
    return left, top, right, bottom


def _shrunk(image: Image.Image, side: int) -> Image.Image:
    scale = side / math.sqrt(image.width * image.height)
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return image if scale > 0.99 else image.resize(size, Image.Resampling.LANCZOS)


def _aspect(rect: Rect) -> float:
    return (rect[2] - rect[0]) / (rect[3] - rect[1])
