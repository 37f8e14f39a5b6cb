"""Keeps every cell of an image or a mesh whose cells are data."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from matplotlib.transforms import Affine2D, Bbox, Transform

from pgfpress.backend.picture import Rect

_MOST_REPEATED = 16_000_000  # pixels; cells are repeated only up to this size of image
_MOST_FOR_A_MESH = 50_000_000  # pixels on the page; Agg takes 4 bytes for each
_PIXELS_PER_CELL = 1.5  # with fewer, Agg may paint a cell's neighbours over all of it


def sharpened(
    cells: Any, placement: Transform, view: Rect, ppi: float
) -> tuple[Any, Affine2D] | None:
    """Return the part of an image that is in view, and its placement, or None if there is none.

    A placement maps the unit square to the page. PDF readers blur an image that they enlarge, so
    each cell is repeated a whole number of times, until the image has about `ppi`.
    """
    counts = np.array([cells.shape[1], cells.shape[0]])
    to_page = Affine2D().scale(*1 / counts) + placement
    matrix = to_page.get_matrix()
    if not np.isfinite(matrix).all() or not np.linalg.det(matrix):
        return None
    corners = to_page.inverted().transform(Bbox.from_extents(*view).corners())
    low = np.clip(corners.min(axis=0), 0, counts)
    high = np.clip(corners.max(axis=0), 0, counts)
    if (high <= low).any():
        return None

    cell_size = np.hypot(matrix[0, :2], matrix[1, :2])
    repeats = np.maximum(np.round(cell_size * ppi / 72), 1)
    while np.prod((high - low) * repeats) > _MOST_REPEATED and repeats.max() > 1:
        repeats = np.ceil(repeats / 2)
    # A repeated cell is cut at the view too, since it may be far larger than the page.
    start, stop = np.floor(low * repeats), np.ceil(high * repeats)
    for side, axis in ((0, 1), (1, 0)):
        positions = start[side] + np.arange(stop[side] - start[side])
        cells = cells.take((positions // repeats[side]).astype(int), axis=axis, mode="clip")
    part = Affine2D().scale(*(stop - start) / repeats).translate(*start / repeats)
    return cells, Affine2D((part + to_page).get_matrix())


def mesh_ppi(coordinates: Any, transform: Transform, page: Rect) -> float:
    """Return the resolution at which a mesh's usual cell has a pixel of its own, within a limit."""
    corners = np.ma.filled(coordinates, np.nan)
    rows, columns, _ = corners.shape
    smallest = math.inf
    for line in (corners[rows // 2], corners[:, columns // 2]):
        steps = np.hypot(*np.diff(transform.transform(line), axis=0).T)
        steps = steps[steps > 0]
        if len(steps):
            smallest = min(smallest, float(np.median(steps)))
    finest = math.sqrt(_MOST_FOR_A_MESH / (page[2] * page[3]))
    return 72 * min(_PIXELS_PER_CELL / smallest, finest)
