"""A digest of the numbers that a figure plots, which is the same in any font and at any size.

Adoption runs a script several times. Equal digests show that two runs saved the same data.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.category import StrCategoryLocator
from matplotlib.collections import Collection, PathCollection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import FixedLocator

if TYPE_CHECKING:
    from pgfpress.layout.drawing import DrawnFigure


def digest(figure: Figure) -> str:
    found = hashlib.sha256()
    for axes in figure.findobj(Axes):
        found.update(repr(_names(axes)).encode())
        for numbers in _numbers(axes):
            # Single precision hides the last bits, in which two runs of threaded code may differ.
            with np.errstate(over="ignore"):
                values = np.ma.filled(np.ma.asarray(numbers).astype(np.float32), np.nan)
            found.update(values.tobytes())
    return found.hexdigest()


def digest_in_build(drawn: DrawnFigure) -> str:
    return digest(drawn.figure)


def _names(axes: Axes) -> list[str]:
    """The labels that say which number is which."""
    names = [str(label) for label in axes.get_legend_handles_labels()[1]]
    for axis in (axes.xaxis, axes.yaxis):
        if isinstance(axis.get_major_locator(), FixedLocator | StrCategoryLocator):
            names += axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
    return names


def _numbers(axes: Axes) -> Iterator[Any]:
    for line in axes.lines:
        yield line.get_data_3d() if hasattr(line, "get_data_3d") else line.get_xydata()
    for image in axes.images:
        yield image.get_array()
    for patch in axes.patches:
        if not isinstance(patch, FancyArrowPatch):  # its outline is worked out on the page
            yield patch.get_patch_transform().transform(patch.get_path().vertices)
    for collection in axes.collections:
        yield from _collection_numbers(collection)


def _collection_numbers(collection: Collection) -> Iterator[Any]:
    if collection.get_array() is not None:
        yield collection.get_array()
    if isinstance(collection, QuadMesh):
        yield collection.get_coordinates()
    elif isinstance(collection, PathCollection):
        yield collection.get_offsets()
        yield collection.get_sizes()
    else:
        for path in collection.get_paths():
            yield path.vertices
