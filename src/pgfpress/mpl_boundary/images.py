"""Colours each cell of an enlarged image once, where matplotlib colours each of its pixels."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import numpy as np
from matplotlib import image as mpl_image
from matplotlib.image import AxesImage
from matplotlib.transforms import Affine2D, Transform
from numpy.typing import NDArray

from pgfpress.mpl_boundary.replacing import replace

_SHARP_FROM = 3.01  # pixels to a cell; matplotlib's "auto" smooths an image up to 3
_LEAST_GAIN = 2
# For rows and then columns: the cells that show, and the number of pixels that each takes.
Runs = list[tuple[NDArray[np.intp], NDArray[np.intp]]]
_runs: ContextVar[Runs | None] = ContextVar("runs", default=None)


def install() -> None:
    replace(AxesImage, "_make_image", _make_image)
    replace(mpl_image, "_resample", _resample)


def _make_image(original: Callable[..., Any], image: AxesImage, *args: Any, **kwargs: Any) -> Any:
    # Another library's norm may look at all the pixels together, as an equaliser does.
    parts = (image, image.norm, image.get_cmap())
    if not all(type(part).__module__.startswith("matplotlib.") for part in parts):
        return original(image, *args, **kwargs)
    runs: Runs = []
    token = _runs.set(runs)
    try:
        pixels, *place = original(image, *args, **kwargs)
    finally:
        _runs.reset(token)
    if runs:
        (_, heights), (_, widths) = runs
        whole = np.ascontiguousarray(pixels).view(np.uint32)  # a pixel moves as one number
        pixels = whole.repeat(widths, axis=1).repeat(heights, axis=0).view(np.uint8)
    return pixels, *place


def _resample(
    original: Callable[..., Any],
    image: AxesImage,
    data: NDArray[Any],
    shape: tuple[int, int],
    transform: Transform,
    **options: Any,
) -> Any:
    """Under `_make_image` above, give one pixel for each cell that shows, if that will do."""
    runs = _runs.get()
    if runs == []:
        cells = data.shape[0], data.shape[1]
        if _is_in_blocks(image, cells, shape, transform):
            runs += _find_runs(original, image, cells, shape, transform)
        if not runs:
            _runs.set(None)
    if not runs:
        return original(image, data, shape, transform, **options)
    (rows, _), (columns, _) = runs
    return data.take(rows, axis=0).take(columns, axis=1)


def _is_in_blocks(
    image: AxesImage, cells: tuple[int, int], shape: tuple[int, int], transform: Transform
) -> bool:
    if not transform.is_affine or _LEAST_GAIN * cells[0] * cells[1] > shape[0] * shape[1]:
        return False
    if getattr(image.get_alpha(), "shape", ()) not in ((), cells):
        return False
    (wide, shear_x, _), (shear_y, high, _), _ = transform.get_matrix()
    how = image.get_interpolation()
    is_large = how in ("auto", "antialiased") and min(abs(wide), abs(high)) > _SHARP_FROM
    return not shear_x and not shear_y and (is_large or how in ("nearest", "none"))


def _find_runs(
    resample: Callable[..., Any],
    image: AxesImage,
    cells: tuple[int, int],
    shape: tuple[int, int],
    transform: Transform,
) -> Runs:
    """Have matplotlib resample the cells' numbers along the middle column and the middle row.

    There are no runs if some pixel is not wholly of one cell, as at the image's edge.
    """
    (height, width), runs = shape, []
    lines = (((height, 1), (-(width // 2), 0)), ((1, width), (0, -(height // 2))))
    for numbers, (line, shift) in zip(np.indices(cells, float), lines, strict=True):
        found = resample(image, numbers + 1, line, transform + Affine2D().translate(*shift)).ravel()
        if found.min() < 1 or (found % 1).any():
            return []
        starts = np.flatnonzero(np.diff(found, prepend=0))
        runs.append((found[starts].astype(np.intp) - 1, np.diff(starts, append=len(found))))
    return runs
