"""The panels that a figure shows, their letters, and the labels that refer to them."""

from __future__ import annotations

import re
import string
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform

_USABLE_NAME = re.compile(r"[\w .+=@()-]+")  # other characters are special in a LaTeX label


def letter(index: int) -> str:
    """Return the letter for an index from 0: A to Z, then AA, AB and so on."""
    high, low = divmod(index, 26)
    return (letter(high - 1) if high else "") + string.ascii_uppercase[low]


def panel_letters(figure: Figure) -> dict[Axes, str]:
    """Map each visible axes, except colour bars, to its panel's letter.

    A twin or an inset has the letter of the axes that it lies on. If every panel's axes has a label
    of one or two characters, as from `pgfpress.panels` or a mosaic, those labels are the letters.
    Otherwise the panels are lettered in reading order.
    """
    hosts: dict[tuple[float, ...], list[Axes]] = {}
    for axes in figure.axes:
        if axes.get_visible() and axes.get_label() != "<colorbar>":
            place = tuple(axes.get_position(original=True).bounds)
            hosts.setdefault(tuple(round(float(x), 4) for x in place), []).append(axes)
    reading = sorted(hosts, key=lambda place: (-round(place[1] + place[3], 2), place[0]))
    labels = [str(hosts[place][0].get_label()) for place in reading]
    if not all(0 < len(label) <= 2 for label in labels):
        labels = [letter(index) for index in range(len(reading))]
    return {
        member: label
        for place, label in zip(reading, labels, strict=True)
        for axes in hosts[place]
        for member in (axes, *axes.child_axes)
        if isinstance(member, Axes)
    }


def shown_axes(figure: Figure) -> list[Axes]:
    """Return the visible axes and their insets."""
    hosts = (axes for axes in figure.axes if axes.get_visible())
    members = (member for axes in hosts for member in (axes, *axes.child_axes))
    return [member for member in members if isinstance(member, Axes) and member.get_visible()]


def shown_legends(figure: Figure) -> list[Legend]:
    """Return the legends that are drawn, including those that were added with `add_artist`."""
    found: list[Any] = [*figure.legends, *(x for part in figure.subfigs for x in part.legends)]
    for axes in shown_axes(figure):
        found += [axes.get_legend(), *axes.artists]
    return [x for x in dict.fromkeys(found) if isinstance(x, Legend) and x.get_visible()]


class PanelLetter(Text):
    """It is drawn after all axes, once their labels are in their final places."""

    def __init__(
        self, text: str, own: Axes, row: Any, column: Any, rise: float, **style: Any
    ) -> None:
        """`rise` is in points, from the top of the row's axes to the letter's baseline."""
        super().__init__(0, 0, text, transform=IdentityTransform(), zorder=10, **style)
        self.set_in_layout(False)
        self._own, self._row, self._column, self._rise = own, row, column, rise

    @property
    def is_shown(self) -> bool:
        return self.get_visible() and _is_shown(self._own)

    def draw(self, renderer: RendererBase) -> None:
        if self.is_shown:
            left = min(_left_edge(axes, renderer) for axes in self._column if _is_shown(axes))
            top = max(axes.bbox.y1 for axes in self._row if _is_shown(axes))
            self.set_position((left, top + renderer.points_to_pixels(self._rise)))
            super().draw(renderer)


def panel_references(name: str, figure: Figure) -> str:
    """TeX that defines the labels NAME:a and NAME:A for each lettered panel.

    Both cases are defined, so that the text needs no change when the journal's style does.
    """
    entries = []
    for artist in figure.artists:
        if isinstance(artist, PanelLetter) and artist.is_shown:
            printed = artist.get_text()
            if found := re.fullmatch(r"(\([A-Za-z]+\))|([A-Za-z]+)[).]?", printed):
                suffix = found[1] or found[2]
                keys = (suffix.strip("()").lower(), suffix.strip("()").upper())
                entries += [f"\\@elt{{{name}:{key}}}{{{suffix}}}" for key in keys]
    if not entries or not _USABLE_NAME.fullmatch(name):
        return ""
    return f"\\pgfpress@panels{{{name}}}{{{''.join(entries)}}}%\n"


def _is_shown(axes: Axes) -> bool:
    return axes.get_visible() and axes.figure is not None and axes in axes.figure.axes


def _left_edge(axes: Axes, renderer: RendererBase) -> float:
    box = None
    if axes.axison and axes.get_ylabel():
        box = axes.yaxis.label.get_window_extent(renderer)
    elif axes.axison:
        box = axes.yaxis.get_tightbbox(renderer)
    return float(min(axes.bbox.x0, box.x0) if box else axes.bbox.x0)
