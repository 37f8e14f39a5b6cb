"""Lays one picture over another, where cropping or another font has moved its axes.

Pictures are arrays of rows, columns and colours. A `Rect` is left, top, right and bottom in pixels.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.float32]
Rect = tuple[float, float, float, float]
_INK = 12  # of 255: a smaller difference from the background is noise
_REACH = 0.05  # how far a side of an axes may have moved, as a share of the picture


def ink_box(image: Image.Image) -> Rect:
    """The box around all that differs from the colour of the picture's corners."""
    pixels = np.asarray(image).astype(np.int16)
    background = np.median(pixels[[0, 0, -1, -1], [0, -1, 0, -1]], axis=0).astype(np.int16)
    away = np.abs(pixels - background.reshape(1, 1, 3)) > _INK
    ink = away[..., 0] | away[..., 1] | away[..., 2]
    # The last row and column of a rendered PDF are only partly on its page.
    columns, rows = (np.flatnonzero(ink[:-1, :-1].any(axis=axis)) for axis in (0, 1))
    if not len(rows):
        return 0, 0, image.width, image.height
    return float(columns[0]), float(rows[0]), columns[-1] + 1.0, rows[-1] + 1.0


def mapped(rect: Rect, source: Rect, target: Rect) -> Rect:
    """Where `rect` lies once `source` has been stretched onto `target`."""

    def along(value: float, axis: int) -> float:
        share = (value - source[axis]) / (source[axis + 2] - source[axis])
        return target[axis] + share * (target[axis + 2] - target[axis])

    return along(rect[0], 0), along(rect[1], 1), along(rect[2], 0), along(rect[3], 1)


def cut(image: Image.Image, rect: Rect, size: tuple[int, int]) -> Image.Image:
    """A part of the picture at a new size. Whatever lies beyond its edges is white."""
    left, top = round(rect[0]), round(rect[1])
    is_on_grid = rect == (left, top, left + size[0], top + size[1])  # no pixel needs mixing
    resampling = Image.Resampling.NEAREST if is_on_grid else Image.Resampling.BICUBIC
    return image.transform(size, Image.Transform.EXTENT, rect, resampling, fillcolor="white")


def located(part: Image.Image, image: Image.Image, guess: Rect, lightest: int) -> Rect:
    """The place near `guess` where `image` has the edges that `part` has.

    Every grey above `lightest` counts as the background.
    """
    rect = list(guess)
    for axis in (0, 1, 0):
        length = part.size[axis]
        reach = round(min(_REACH * max(image.size), length / 3))
        unit = (rect[axis + 2] - rect[axis]) / length
        wider, size = list(rect), list(part.size)
        wider[axis] -= reach * unit
        wider[axis + 2] += reach * unit
        size[axis] += 2 * reach
        around = cut(image, (wider[0], wider[1], wider[2], wider[3]), (size[0], size[1]))
        first, last = _best_shifts(
            _edges(part, axis, lightest), _edges(around, axis, lightest), reach
        )
        rect[axis] += first * unit
        rect[axis + 2] += last * unit
    return rect[0], rect[1], rect[2], rect[3]


def _edges(image: Image.Image, axis: int, lightest: int) -> Pixels:
    """How much the colour changes at each column (axis 0) or at each row (axis 1)."""
    pixels = np.minimum(np.asarray(image.convert("L"), dtype=np.float32), lightest)
    changes = np.abs(np.gradient(pixels, axis=1 - axis)).sum(axis=axis)
    smooth: Pixels = np.convolve(changes, [1, 2, 3, 2, 1], mode="same")
    return smooth


def _best_shifts(own: Pixels, around: Pixels, reach: int) -> tuple[int, int]:
    """The shifts of the two ends that correlate best. Of equally good ones, the smallest win."""
    shifts = np.arange(-reach, reach + 1)
    steps = np.arange(len(own))
    wanted = (own - own.mean()) / (np.linalg.norm(own - own.mean()) + 1e-6)
    scores = np.empty((len(shifts), len(shifts)))
    for row, first in enumerate(shifts):
        moves = first + np.outer(shifts - first, steps / len(own))
        taken = around[np.rint(steps + reach + moves).astype(int)]
        taken -= taken.mean(axis=1, keepdims=True)
        scores[row] = taken @ wanted / (np.linalg.norm(taken, axis=1) + 1e-6)
    scores -= 1e-4 * np.add.outer(np.abs(shifts), np.abs(shifts))
    best = np.unravel_index(scores.argmax(), scores.shape)
    return int(shifts[best[0]]), int(shifts[best[1]])


def centre(rect: Rect) -> tuple[float, float]:
    return (rect[0] + rect[2]) / 2, (rect[1] + rect[3]) / 2


def contains(rect: Rect, point: tuple[float, float]) -> bool:
    return rect[0] <= point[0] <= rect[2] and rect[1] <= point[1] <= rect[3]


def grown(rect: Rect, x: float, y: float) -> Rect:
    return rect[0] - x, rect[1] - y, rect[2] + x, rect[3] + y


def shifted(rect: Rect, x: float, y: float) -> Rect:
    return rect[0] + x, rect[1] + y, rect[2] + x, rect[3] + y


def around(rects: Sequence[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def slid(image: NDArray[np.float64], weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """The weighted sum of a grey image at each place where the weights fit inside it."""
    spectrum = np.fft.rfft2(image) * np.fft.rfft2(weights, image.shape).conj()
    rows, columns = np.subtract(image.shape, weights.shape) + 1
    return np.fft.irfft2(spectrum, image.shape)[:rows, :columns]
