"""The cells of a heat map, as `imshow`, `matshow`, `pcolormesh` and seaborn draw one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.image import AxesImage

from pgfpress.source_data.marks import one_line
from pgfpress.source_data.scales import Cell, Scale

MOST_CELLS = 250_000  # a larger array is taken for a photograph
_BOUNDS = ("<", ">", "≤", "≥", "$<", "$>", "$\\le", "$\\ge")  # how a withheld count starts


@dataclass(frozen=True)
class HeatMap:
    artist: Artist
    quantity: str  # the colour bar's label
    cells: list[tuple[Cell, Cell, Cell]]  # the row, the column and the value of each


def heat_maps(axes: Axes) -> list[HeatMap]:
    """Masked cells, and those outside the axes, are left out."""
    found = []
    for artist in (*axes.images, *axes.collections):
        edges = _edges(artist, axes)
        if edges is not None:
            bar = getattr(artist, "colorbar", None)
            quantity = one_line(bar.ax.get_ylabel() or bar.ax.get_xlabel()) if bar else ""
            found.append(HeatMap(artist, quantity, _cells(axes, artist, *edges)))
    return found


def _edges(artist: Any, axes: Axes) -> tuple[Any, Any] | None:
    """The edges of the columns and of the rows, or None if this is no heat map."""
    if type(artist) not in (AxesImage, QuadMesh) or not artist.get_visible():
        return None
    values = artist.get_array()
    if values is None or values.size > MOST_CELLS or _is_photograph(artist, axes):
        return None
    if artist.get_transform() != axes.transData:
        return None
    if isinstance(artist, AxesImage):
        if values.ndim != 2:
            return None
        left, right, bottom, top = artist.get_extent()
        first, last = (top, bottom) if artist.origin == "upper" else (bottom, top)
        rows, columns = values.shape
        return np.linspace(left, right, columns + 1), np.linspace(first, last, rows + 1)
    corners = np.asarray(artist.get_coordinates())
    x, y = corners[..., 0], corners[..., 1]
    is_grid = (x == x[:1]).all() and (y == y[:, :1]).all()
    has_one_value_a_cell = values.size == (x.shape[0] - 1) * (x.shape[1] - 1)
    return (x[0], y[:, 0]) if is_grid and has_one_value_a_cell else None


def _is_photograph(artist: Any, axes: Axes) -> bool:
    """With no colour bar, an image in greys or without axes shows a thing and not numbers."""
    is_grey = isinstance(artist, AxesImage) and artist.get_cmap().is_gray()
    return artist.colorbar is None and (is_grey or not axes.axison)


def _cells(axes: Axes, artist: Any, x_edges: Any, y_edges: Any) -> list[tuple[Cell, Cell, Cell]]:
    shape = (len(y_edges) - 1, len(x_edges) - 1)
    values = np.ma.masked_invalid(artist.get_array().astype(float)).reshape(shape).tolist()
    columns = _shown(x_edges, axes.get_xlim(), Scale(axes.xaxis))
    rows = _shown(y_edges, axes.get_ylim(), Scale(axes.yaxis))
    # A cell that reads "<5" must not give its count away.
    for text in axes.texts:
        if text.get_text().strip().startswith(_BOUNDS) and text.get_transform() == axes.transData:
            x, y = text.get_unitless_position()
            for row in _holding(y_edges, y):
                for column in _holding(x_edges, x):
                    values[row][column] = one_line(text.get_text())
    cells = []
    for row, row_name in rows.items():
        for column, column_name in columns.items():
            if values[row][column] is not None:
                cells.append((row_name, column_name, values[row][column]))
    return cells


def _shown(edges: Any, limits: tuple[float, float], scale: Scale) -> dict[int, Cell]:
    """What each row or column that can be seen stands for, by its index."""
    low, high = np.minimum(edges[:-1], edges[1:]), np.maximum(edges[:-1], edges[1:])
    indices = np.flatnonzero((high > min(limits)) & (low < max(limits))).tolist()
    centres = [float(f"{(low[index] + high[index]) / 2:.14g}") for index in indices]
    return dict(zip(indices, scale.cells(centres), strict=True))


def _holding(edges: Any, position: float) -> list[int]:
    """The index of the row or column that holds a position, if one does."""
    return [int(i) for i in np.flatnonzero((edges[:-1] - position) * (edges[1:] - position) < 0)]
