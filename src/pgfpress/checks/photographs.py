"""Find the photographs in a figure, and their true resolution.

The PDF cannot tell it, since matplotlib resamples every image to savefig's dpi.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.image import AxesImage

from pgfpress.checks.facts import Photograph
from pgfpress.layout.drawing import DrawnFigure
from pgfpress.layout.panels import shown_axes

# An array with fewer cells a side, or fewer shades, is a grid of data: its cells are meant to show.
_LEAST_SIDE = 48
_LEAST_SHADES = 64
_SAMPLE_SIDE = 48
_GREY_MAPS = ("gray", "grey", "gray_r", "grey_r", "gist_gray")


def photographs(drawn: DrawnFigure) -> Iterator[Photograph]:
    for axes in shown_axes(drawn.figure):
        for image in axes.images:
            if type(image) is AxesImage and image.get_visible() and _is_photograph(image):
                rows, columns = image.get_size()
                left, right, bottom, top = image.get_extent()
                corners = [(left, bottom), (right, bottom), (left, top)]
                origin, *ends = image.get_transform().transform(corners)
                inches = np.hypot(*(np.array(ends) - origin).T) / 72
                shown = axes.bbox.intersection(axes.bbox, image.get_window_extent(drawn.measuring))
                if shown is not None:
                    yield Photograph(
                        ppi=float(min(np.divide((columns, rows), inches))),
                        box=[*map(float, shown.extents)],
                        in_colour=_in_colour(image),
                        is_crisp=image.get_interpolation() in ("nearest", "none"),
                    )


def _is_photograph(image: AxesImage) -> bool:
    """An array of single values is a heat map, unless it is grey and has no colour bar."""
    shape = np.asarray(image.get_array()).shape
    if min(shape[:2], default=0) < _LEAST_SIDE:
        return False
    if len(shape) == 2 and (image.colorbar or image.get_cmap().name not in _GREY_MAPS):
        return False
    return len(np.unique(_sample(image), axis=0)) >= _LEAST_SHADES


def _in_colour(image: AxesImage) -> bool:
    return bool(np.ptp(_sample(image), axis=1).any())


def _sample(image: AxesImage) -> Any:
    """Some of its pixels, as rows of one or three channels."""
    array = np.atleast_3d(np.asarray(image.get_array()))
    rows, columns, _ = array.shape
    return np.concatenate(array[:: rows // _SAMPLE_SIDE, :: columns // _SAMPLE_SIDE, :3])
