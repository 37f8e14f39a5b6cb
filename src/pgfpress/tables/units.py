"""Numbers that come with an error or a unit: ufloats, and pint's and astropy's quantities.

They are recognised by their attributes, so none of those libraries is imported.
"""

from __future__ import annotations

import re
import unicodedata
from typing import Any, NamedTuple

from pgfpress.errors import PressError

_UNSPACED = ("%", "‰", "°", "′", "″")
_IN_ASCII = str.maketrans({"μ": "u", "Ω": "Ohm", "°": "deg", "%": "pct", "−": "-"})
_COMMON_SYMBOLS = re.compile(r"[ -~µμΩΩÅÅ°′″‰⁻⁰¹²³⁴-⁹]*")


class Measured(NamedTuple):
    number: Any
    error: Any = None  # a number, or a pair of those below and above
    unit: str = ""  # by the text rule


def measured(given: Any) -> Measured:
    """Take a result apart. Anything that has neither an error nor a unit comes back as it is."""
    if isinstance(given, Measured):
        return given
    unit = ""
    if hasattr(given, "magnitude") and hasattr(given, "to_base_units"):  # pint
        given, unit = given.magnitude, format(given.units, "~P").replace("deg", "°")
    elif hasattr(given, "to_value") and hasattr(given, "unit"):  # astropy
        given, unit = given.value, astropy_unit(given.unit)
    elif not isinstance(getattr(given, "units", ""), str) and getattr(given, "ndim", 0) == 0:
        cause = f"it is a {type(given).__name__}, whose unit pgfpress cannot read"
        raise PressError(cause, "Give its number, and the unit as text.")
    if getattr(given, "ndim", None) == 0 and getattr(given, "dtype", None) == "O":
        given = given.item()
    if hasattr(given, "nominal_value") and hasattr(given, "std_dev"):  # uncertainties
        return Measured(given.nominal_value, given.std_dev or None, unit)
    return Measured(given, None, unit)


def astropy_unit(unit: Any) -> str:
    """In plain characters where fonts have them, and otherwise in maths, as for a solar mass."""
    text = str(unit.to_string("unicode"))
    return text if _COMMON_SYMBOLS.fullmatch(text) else str(unit.to_string("latex_inline"))


def with_given_error(own: Measured, error: Any) -> Measured:
    """Add the argument `error`, which is a size or a pair of sizes, each perhaps with a unit."""
    if error is None:
        return own
    if own.error is not None:
        raise PressError("it has an error of its own", "Leave out `error`.")
    is_pair = isinstance(error, tuple | list) or getattr(error, "shape", ()) == (2,)
    is_pair = is_pair and not isinstance(error, Measured)
    sizes = [measured(size) for size in (error if is_pair else [error])]
    if is_pair and len(sizes) != 2:
        raise PressError(f"its error has {len(sizes)} parts", "Give one size, or (minus, plus).")
    for size in sizes:
        if size.unit not in ("", own.unit):
            cause = f"its error is in {size.unit}, and its number in {own.unit or 'no unit'}"
            raise PressError(cause, "Convert them to one unit.")
    if is_pair:
        return own._replace(error=(sizes[0].number, sizes[1].number))
    return own._replace(error=sizes[0].number)


def is_spaced(unit: str) -> bool:
    """Whether a space stands between a number and this unit."""
    return unit not in _UNSPACED


def spellings(unit: str) -> str:
    """The unit as prelude_numbers.tex spells one of siunitx's, as typed and with negative powers.

    "µm/s²" gives "um/s2,ums-2". A sign that has no spelling becomes "?", and so matches nothing.
    """
    letters = unicodedata.normalize("NFKC", unit).translate(_IN_ASCII)
    typed = re.sub(r"[^A-Za-z0-9/-]", "?", re.sub(r"[\s·⋅*.^{}]", "", letters))
    powers = re.sub(r"/([A-Za-z]+)(\d*)", lambda found: f"{found[1]}-{found[2] or 1}", typed)
    return ",".join(dict.fromkeys([typed, powers]))
