"""Reads the montage of Fig. 2B, and the positions of its rows."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import pgfpress

# These defaults suit the author's PNG, whose own title and labels have to be cropped off.
CROP_TOP, CROP_LEFT = 60, 68
ROW_CENTRES = (101.5, 191.5, 282, 372.5, 462.5)
ROW_GENERATIONS = (0, 4, 8, 12, 15)


@dataclass(frozen=True)
class Montage:
    """The cropped picture. `centres` are in pixels from its top."""

    pixels: NDArray[np.uint8]
    centres: list[float]
    generations: list[float]


def read(bundle: pgfpress.Bundle) -> Montage:
    path = bundle.file("mnist_montage.png")
    try:
        with Image.open(path) as image:
            pixels = _eight_bit(image)
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise pgfpress.PressError(
            f"cannot be read as a picture: {error}", "Save it again as a PNG.", file=path
        ) from error
    top = round(bundle.number("crop.top", CROP_TOP))
    left = round(bundle.number("crop.left", CROP_LEFT))
    centres = _numbers(bundle, "row_centres", ROW_CENTRES)
    generations = _numbers(bundle, "row_generations", ROW_GENERATIONS)

    height, width = pixels.shape[:2]
    outside = [y for y in centres if not top <= y <= height]
    if len(centres) != len(generations):
        cause = f"has {len(centres)} row_centres but {len(generations)} row_generations"
    elif not (0 <= top < height and 0 <= left < width):
        cause = f"is {width} × {height} px, so it cannot be cropped by top {top} and left {left}"
    elif outside:
        cause = f"runs from y = {top} to {height} px once cropped, so no row is at {outside[0]:g}"
    else:
        return Montage(pixels[top:, left:], [y - top for y in centres], generations)
    remedy = "Describe this picture with crop, row_centres and row_generations in config.yaml."
    raise pgfpress.PressError(cause, remedy, file=path)


def _eight_bit(image: Image.Image) -> NDArray[np.uint8]:
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow's conversion would clip to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    opaque = "L" if image.mode in ("1", "L") else "RGB"  # one channel is quicker to resample
    return np.asarray(image.convert("RGBA" if image.has_transparency_data else opaque))


def _numbers(bundle: pgfpress.Bundle, key: str, default: tuple[float, ...]) -> list[float]:
    value: Any = bundle.setting(key, default)
    try:
        numbers = [float(item) for item in value] if isinstance(value, list | tuple) else []
    except (TypeError, ValueError):
        numbers = []
    if not numbers or not all(map(math.isfinite, numbers)):
        raise pgfpress.PressError(
            f"the setting `{key}` is {value!r:.60}, which is not a list of numbers",
            f"Write it like {key}: {list(default)}.",
            file=bundle.path,
        )
    return numbers
