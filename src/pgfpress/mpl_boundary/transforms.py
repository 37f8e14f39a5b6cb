"""Transforms, of which one figure makes thousands, only to drop them again."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D, BboxTransformTo, CompositeGenericTransform

from pgfpress.mpl_boundary.replacing import replace


def install() -> None:
    CompositeGenericTransform.get_affine = _affine  # type: ignore[method-assign,assignment]
    replace(Rectangle, "get_patch_transform", _rectangle)


def _affine(chain: Any) -> Any:
    """Multiply a chain's matrices, with no transform around each partial product."""
    if not chain._b.is_affine:
        return chain._b.get_affine()
    return Affine2D(np.dot(_matrix(chain._b), _matrix(chain._a)))


def _matrix(transform: Any) -> Any:
    is_chain = type(transform) is CompositeGenericTransform
    if is_chain and transform._b.is_affine:
        return np.dot(_matrix(transform._b), _matrix(transform._a))
    return transform.get_affine().get_matrix()


def _rectangle(original: Any, rectangle: Any) -> Any:
    """The five steps that turn a rectangle come to nothing if it stands upright."""
    if rectangle.angle == 0 and rectangle._aspect_ratio_correction == 1:
        return BboxTransformTo(rectangle.get_bbox()) + Affine2D()
    return original(rectangle)
