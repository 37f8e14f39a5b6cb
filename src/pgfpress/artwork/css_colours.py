"""CSS's colours in sRGB, with those that are computed from others, as Mermaid's are.

tinycss2 reads the plain forms. This adds color-mix(), and `from` in color(), rgb() and hsl().
"""

from __future__ import annotations

import colorsys
import operator
from functools import lru_cache
from typing import Any

import numpy as np
import tinycss2
from tinycss2.color4 import parse_color

from pgfpress.artwork.drawing import Rgba

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


@lru_cache(maxsize=4096)
def parsed_colour(text: str) -> Rgba | None:
    """None for what is not such a colour."""
    # Inkscape writes a colour from a profile after its equivalent in sRGB.
    token = tinycss2.parse_one_component_value(text.split(" icc-")[0], skip_comments=True)
    try:
        red, green, blue, alpha = np.clip(_colour(token), 0, 1).tolist()
    except (ValueError, LookupError, ArithmeticError):
        return None
    return red, green, blue, alpha


def _colour(token: Any) -> np.ndarray:
    if token.type == "function":
        words = _words(token.arguments)
        if token.lower_name == "color-mix":
            return _mixed(*_split(words, ","))
        if _name(words[0]) == "from":
            return _relative(token.lower_name, _colour(words[1]), words[2:])
    found = parse_color(token)
    if found is None or isinstance(found, str):
        raise ValueError(token)
    coordinates = [number or 0 for number in found.coordinates]
    if found.space == "hsl":
        found.coordinates = (coordinates[0], *np.clip(coordinates[1:], 0, 100))
    if found.space in ("hsl", "hwb"):
        return np.array([*found.to("srgb").coordinates, found.alpha])
    return _from_space(found.space, np.array([*coordinates, found.alpha], float))


def _relative(function: str, origin: np.ndarray, words: list[Any]) -> np.ndarray:
    """A colour whose channels are formulas of the origin's channels."""
    if function in ("hsl", "hsla"):
        hue, lightness, saturation = colorsys.rgb_to_hls(*origin[:3])
        names = {"h": 360 * hue, "s": 100 * saturation, "l": 100 * lightness}
        hue, saturation, lightness, alpha = _channels(words, names, origin[3], 100)
        shares = np.clip([lightness / 100, saturation / 100], 0, 1)
        return np.array([*colorsys.hls_to_rgb(hue / 360 % 1, *shares), alpha])
    if function == "color":
        space, words, full = _name(words[0]), words[1:], 1
    else:
        space, full = {"rgb": "srgb", "rgba": "srgb"}[function], 255
    names = dict(zip("rgb", (_to_space(space, origin)[:3] * full).tolist(), strict=True))
    return _from_space(space, _channels(words, names, origin[3], full) / (full, full, full, 1))


def _channels(words: list[Any], names: dict[str, float], alpha: float, full: float) -> np.ndarray:
    """The values of three formulas, and of the opacity that may follow a slash."""
    names = {**names, "alpha": float(alpha)}
    formulas, *rest = _split(words, "/")
    first, second, third = (_number([word], names, full) for word in formulas)
    return np.array([first, second, third, _number(rest[0], names, 1) if rest else alpha])


def _mixed(*arguments: list[Any]) -> np.ndarray:
    (_, space), *parts = arguments
    colours, given = [], []
    for part in parts:
        shares = [word.value / 100 for word in part if word.type == "percentage"]
        (colour,) = (word for word in part if word.type != "percentage")
        colours.append(_to_space(_name(space), _colour(colour)))
        given.append(shares[0] if shares else None)
    first, second = given
    if first is None:
        first = 0.5 if second is None else 1 - second
    if second is None:
        second = 1 - first
    # Each colour counts by its share and by its own opacity.
    weights = np.array([first * colours[0][3], second * colours[1][3]])
    if not weights.any():
        return np.zeros(4)
    mixture = np.average(colours, axis=0, weights=weights)
    mixture[3] = weights.sum() / max(first + second, 1)
    return _from_space(_name(space), mixture)


def _to_space(space: str, rgba: np.ndarray) -> np.ndarray:
    if space == "srgb":
        return rgba
    if space != "srgb-linear":
        raise ValueError(space)
    rgb = np.maximum(rgba[:3], 0)
    return np.append(np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4), rgba[3])


def _from_space(space: str, rgba: np.ndarray) -> np.ndarray:
    if space == "srgb":
        return rgba
    if space != "srgb-linear":
        raise ValueError(space)
    rgb = np.maximum(rgba[:3], 0)
    curved = np.where(rgb <= 0.0031308, rgb * 12.92, 1.055 * rgb ** (1 / 2.4) - 0.055)
    return np.append(curved, rgba[3])


def _number(words: list[Any], names: dict[str, float], full: float) -> float:
    """The value of a formula. `full` is what 100% stands for."""
    for signs in (("+", "-"), ("*", "/")):
        for index in reversed(range(len(words))):
            if words[index].type == "literal" and words[index].value in signs:
                left, right = (_number(x, names, full) for x in (words[:index], words[index + 1 :]))
                return float(_OPERATORS[words[index].value](left, right))
    (word,) = words
    if word.type in ("number", "percentage"):
        return float(word.value * (full / 100 if word.type == "percentage" else 1))
    if word.type == "() block":
        return _number(_words(word.content), names, full)
    if word.type != "function":
        return names[_name(word)]
    values = [_number(part, names, full) for part in _split(_words(word.arguments), ",")]
    if word.lower_name == "clamp":
        least, value, most = values
        return max(least, min(value, most))
    return {"calc": values[0], "min": min(values), "max": max(values)}[word.lower_name]


def _name(word: Any) -> str:
    return str(word.lower_value) if word.type == "ident" else ""


def _words(tokens: list[Any]) -> list[Any]:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]


def _split(words: list[Any], separator: str) -> list[list[Any]]:
    parts: list[list[Any]] = [[]]
    for word in words:
        if word == separator:
            parts.append([])
        else:
            parts[-1].append(word)
    return parts
