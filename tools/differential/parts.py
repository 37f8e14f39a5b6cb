"""The parts of a figure that a script has coloured, so that they can be found in its PDF.

Each field that is a `Colour` is the colour of one thing. A `frame` is the face of an axes or the
outline of a colour bar, and places are compared as fractions of it.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Colour = str  # as in "#1f77b4"
# Of numbers and dates, some labels may be left out. Of names, none may.
Scale = Literal["numbers", "dates", "names", "minor"]


@dataclass(frozen=True)
class Axis:
    """Tick marks and their labels."""

    colour: Colour
    frame: Colour
    along: int  # 0 for x and 1 for y
    scale: Scale = "numbers"
    offset: Colour = ""
    styled: Colour = ""  # of the one label that stands out


@dataclass(frozen=True)
class Series:
    """Marks that stand at data values."""

    colour: Colour
    frame: Colour


@dataclass(frozen=True)
class Text:
    """With a frame, the text's centre is tied to the data in the directions of `tied`."""

    colour: Colour
    frame: Colour = ""
    tied: tuple[int, ...] = ()


@dataclass(frozen=True)
class Connector:
    """A line from a point in one frame to a point in another. An arrow's start is free."""

    colour: Colour
    start: Colour | None
    end: Colour


@dataclass(frozen=True)
class ScaleBar:
    colour: Colour
    frame: Colour


@dataclass(frozen=True)
class Legend:
    colour: Colour  # of its outline
    labels: Colour
    sizes_of: Colour = ""  # the series whose sizes its keys explain


Part = Axis | Series | Text | Connector | ScaleBar | Legend
PAGE: Colour = "#fefefc"  # the face of every figure
