"""Sort the text of a drawn figure into tick labels, titles, legends and notes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, Tick
from matplotlib.legend import Legend

from pgfpress.backend.text_placement import PlacedText
from pgfpress.layout import quads
from pgfpress.layout.drawing import DrawnFigure
from pgfpress.layout.hits import TextLine, meet
from pgfpress.layout.text_lines import placed_lines
from pgfpress.mpl_boundary import mpl_private

# A "title" is also an axis label. A "note" is any other text that a script or a library placed.
Role = Literal["ticks", "title", "legend", "note"]


@dataclass(frozen=True)
class TextPart:
    line: TextLine
    role: Role
    # What a fault or a repair names: the Axis of a tick label, the Legend, or the Text itself.
    subject: Artist
    axes: Axes | None
    placed: PlacedText
    # The data value of a tick label. The Tick itself moves on with the next layout.
    place: float | None = None


def text_parts(drawn: DrawnFigure) -> Iterator[TextPart]:
    """Each line of text that is meant to be seen. Artwork has its own, which is left out."""
    titles = set(mpl_private.titles(drawn.figure))
    for placed, line in placed_lines(drawn):
        is_seen = line.is_guide or meet(quads.bounds(line.corners), line.view)
        if not is_seen or not placed.owners or "artwork" in placed.groups:
            continue
        inner_first = placed.owners[::-1]
        axes = next((owner for owner in inner_first if isinstance(owner, Axes)), None)
        axis = next((owner for owner in inner_first if isinstance(owner, Axis)), None)
        legend = next((owner for owner in inner_first if isinstance(owner, Legend)), None)
        tick = next((owner for owner in inner_first if isinstance(owner, Tick)), None)
        if axis and tick:
            yield TextPart(line, "ticks", axis, axes, placed, float(tick.get_loc()))
        elif legend:
            yield TextPart(line, "legend", legend, axes, placed)
        else:
            is_title = (
                axis or inner_first[0] in titles or "mpl_toolkits" in _package(inner_first[0])
            )
            # An axes draws the key of a quiver, which the script may have placed on the figure.
            if not is_title and inner_first[0].axes is None and axes in inner_first[1:2]:
                axes = None
            yield TextPart(line, "title" if is_title else "note", inner_first[0], axes, placed)


def _package(artist: Artist) -> str:
    """mpl_toolkits.axisartist draws all labels of an axis with one Text of its own kind."""
    return type(artist).__module__ if "axisartist" in type(artist).__module__ else ""
