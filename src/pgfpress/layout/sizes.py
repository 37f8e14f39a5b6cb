"""The size that a script asks for through `pgfpress.size` or `pgfpress.panels`."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import ClassVar

from matplotlib.figure import Figure

from pgfpress.errors import PressError
from pgfpress.lengths import inches_of

_REQUEST = "pgfpress_size"  # an attribute of the figure, so that a pickled copy keeps it
_MOST_ROWS = 4
_TALLEST = 205 / 25.4  # inches; it leaves a page room for a caption


@dataclass(frozen=True)
class SizeRequest:
    """A share of the slot's width or a fixed width, and perhaps a height. Lengths are inches."""

    DEFAULT: ClassVar[SizeRequest]
    fraction: float = 1.0
    width: float | None = None
    height: float | None = None

    def inches(
        self, room: float | None, own: tuple[float, float], forced: float | None = None
    ) -> tuple[float, float]:
        """Return the figure's width and height.

        `room` is the slot's width, `own` is the script's figsize, and `forced` is a width that an
        export imposes.
        """
        width = forced or self.width or (own[0] if room is None else room * self.fraction)
        return width, self.height or width * own[1] / own[0]


SizeRequest.DEFAULT = SizeRequest()


def request_for(figure: Figure) -> SizeRequest:
    request: SizeRequest = vars(figure).get(_REQUEST, SizeRequest.DEFAULT)
    return request


def ask(
    figure: Figure, fraction: float | None, width: str | float | None, height: str | float | None
) -> SizeRequest:
    """Validate the size that a script asks for, and remember it for this figure."""
    if fraction is not None and width is not None:
        raise PressError("both `fraction` and `width` are given", "Give one of them.")
    if fraction is not None and not 0 < fraction <= 2:
        raise PressError(f"fraction={fraction} is no share of a slot", "Give, say, 0.5 for half.")
    request = SizeRequest(fraction or 1.0, inches_of(width), inches_of(height))
    setattr(figure, _REQUEST, request)
    return request


def change_height(figure: Figure, inches: float) -> None:
    """Set a figure's height, and change the height that the script asked for by the same amount."""
    request = request_for(figure)
    if request.height:
        height = request.height + inches - figure.get_figheight()
        setattr(figure, _REQUEST, replace(request, height=height))
    figure.set_figheight(inches)


def stacked(count: int, rows: int, columns: int, height: float) -> tuple[int, int, float]:
    """The rows, columns and height in inches of the stack. Each row keeps its height if it can."""
    fewer = next(n for n in range(math.ceil(count / _MOST_ROWS), count + 1) if count % n == 0)
    fewer = max(n for n in range(1, min(fewer, columns) + 1) if count % n == 0)
    return count // fewer, fewer, max(height, min(count // fewer * height / rows, _TALLEST))
