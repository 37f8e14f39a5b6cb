"""An SVG file as a flat list of things to draw. Lengths are in its own units, with y downwards."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox

Rgba = tuple[float, float, float, float]
MITRE_LIMIT = 10.0  # PDF's default, which the renderer keeps


class Unsupported(Exception):
    """Something cannot be drawn as the file says. The message is for the build's warning."""


class Clip(NamedTuple):
    """matplotlib can clip to one rectangle and one outline at a time."""

    box: Bbox
    outline: Path | None = None


class Pen(NamedTuple):
    colour: Rgba
    width: float
    cap: Any = "butt"
    join: Any = "miter"
    dashes: tuple[float, ...] = ()
    dash_offset: float = 0.0
    mitre_limit: float = MITRE_LIMIT

    def scaled(self, factor: float) -> Pen:
        dashes = tuple(dash * factor for dash in self.dashes)
        offset = self.dash_offset * factor
        return self._replace(width=self.width * factor, dashes=dashes, dash_offset=offset)


class VectorShape(NamedTuple):
    path: Path
    fill: Rgba | None
    pen: Pen | None
    clip: Clip


class Bitmap(NamedTuple):
    pixels: Any
    matrix: Affine2D  # from the unit square, whose origin is the first pixel
    opacity: float
    clip: Clip
    is_smooth: bool = True


class TextLook(NamedTuple):
    size: float
    colour: Rgba
    is_bold: bool = False
    is_italic: bool = False
    is_mono: bool = False
    rise: float = 0.0  # above the line's baseline
    lead: float = 0.0  # the gap before the run


class TextSpan(NamedTuple):
    text: str
    look: TextLook


class Line(NamedTuple):
    """A line of text. Its sizes are in the units that `matrix` starts from."""

    runs: list[TextSpan]
    matrix: Affine2D  # from the line's anchor on its baseline
    anchor: float  # 0 at its start, 0.5 in its middle and 1 at its end


Item = VectorShape | Bitmap | Line


@dataclass
class VectorDrawing:
    page: Bbox
    items: list[Item] = field(default_factory=list)
    omissions: dict[str, None] = field(default_factory=dict)  # what is not drawn as the file says

    def omit(self, what: str) -> None:
        self.omissions[what] = None
