"""Subfigures of one float that were drawn alike get the same text size, axes and ticks.

Each figure proposes the layout that it would take alone, and `agreed` finds one for them all.
Records store both, so no library is loaded here.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pgfpress.probe.model import Slot

_SAME = 0.5  # bp; margins that differ by less look alike


@dataclass(frozen=True)
class Proposal:
    """The layout that a figure would take alone. Lengths are bp on paper."""

    # Figures are drawn alike if these are equal: the figsize, the number of axes, and the width.
    drawn: tuple[float, ...]
    text: float
    height: float
    margins: tuple[float, ...]  # left of, below, right of and above the axes

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Proposal:
        return cls(tuple(data["drawn"]), data["text"], data["height"], tuple(data["margins"]))


@dataclass(frozen=True)
class AgreedLayout:
    drawn: tuple[float, ...]  # as in the proposals that it answers
    text: float  # pt
    height: float  # inches
    frame: tuple[float, ...]  # the left, bottom, right and top of the axes, as shares of the page

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> AgreedLayout:
        return cls(tuple(data["drawn"]), data["text"], data["height"], tuple(data["frame"]))


def agreed(slots: Sequence[Slot], proposals: Mapping[str, Proposal]) -> dict[str, AgreedLayout]:
    """For each figure that has to follow its siblings, the layout that they share."""
    groups: dict[object, dict[str, Proposal]] = defaultdict(dict)
    for slot in slots:
        if slot.holder and slot.name in proposals:
            own = proposals[slot.name]
            groups[slot.holder, own.drawn][slot.name] = own
    found: dict[str, AgreedLayout] = {}
    for group in groups.values():
        common = _common(list(group.values()))
        for name, own in group.items():
            if _differs(own, common):
                found.setdefault(name, _layout(common))
    return found


def _common(alike: Sequence[Proposal]) -> Proposal:
    """The smallest text, the greatest height and the widest margins."""
    text = min(each.text for each in alike)
    margins = []
    for side in range(4):
        # Margins hold text, so they shrink with it.
        margins.append(max(each.margins[side] * text / each.text for each in alike))
    return Proposal(alike[0].drawn, text, max(each.height for each in alike), tuple(margins))


def _differs(own: Proposal, common: Proposal) -> bool:
    lengths = zip((*own.margins, own.height), (*common.margins, common.height), strict=True)
    return own.text != common.text or any(abs(a - b) > _SAME for a, b in lengths)


def _layout(common: Proposal) -> AgreedLayout:
    left, bottom, right, top = common.margins
    width, height = common.drawn[-1], common.height
    frame = (left / width, bottom / height, 1 - right / width, 1 - top / height)
    rounded = tuple(round(edge, 4) for edge in frame)
    return AgreedLayout(common.drawn, common.text, round(height / 72, 4), rounded)
