"""Reads an axis as a person would, and compares ours with the author's."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tools.differential.page import CUT_OFF, Box, Line, Page, labels, lines
from tools.differential.parts import Axis

_SAME_PLACE = 0.002  # of the axis's length
_READING_ERROR = 0.01  # of the axis's length
_MOST_DIGITS = 14  # as in a date with its time; a line with more is labels that run together
_YEAR = re.compile(r"(?:19|20)\d\d")
_POWER = re.compile(r"(-?)(?:([\d.]+)×)?10\^(-?\d+)")
_NUMBER = re.compile(r"([^\d.-]*)(-?[\d,]*\.?\d+)(\D*)")
_OFFSET = re.compile(r"(?:1e(-?\d+)|×10\^(-?\d+))?(?:\+|(?=-)|$)([-\d.e×^]*)")


@dataclass(frozen=True)
class Label:
    place: float  # of its tick mark, as a fraction of the frame
    lines: list[Line]
    is_shown: bool
    overhang: float  # past the page's edge
    distance: float  # from its tick mark along the axis, in ems

    @property
    def text(self) -> str:
        return "".join(line.text for line in self.lines)

    @property
    def style(self) -> tuple[str, bool]:
        last = self.lines[-1].glyphs[-1]
        return last.colour, last.is_bold


@dataclass(frozen=True)
class Reading:
    labels: list[Label]  # those of which something is on the page, in order of place
    offset: str

    def at(self, place: float) -> Label | None:
        near = [label for label in self.labels if abs(label.place - place) < _SAME_PLACE]
        return near[0] if near else None

    def value(self, label: Label) -> float | None:
        """What the label and the offset say together, if that is a number."""
        offset = _OFFSET.fullmatch(self.offset)
        power, plain = _POWER.fullmatch(label.text), _NUMBER.fullmatch(label.text)
        if offset and power:
            number = float(f"{power[1]}{power[2] or 1}e{power[3]}")
        elif offset and plain:
            number = float(plain[2].replace(",", ""))
        else:
            return None
        addend = offset[3].replace("×10^", "e").replace("10^", "1e")
        return number * 10.0 ** int(offset[1] or offset[2] or 0) + float(addend or 0)

    def years(self) -> set[str]:
        return set(_YEAR.findall(" ".join([self.offset, *(label.text for label in self.labels)])))

    def __str__(self) -> str:
        return " ".join([*(label.text for label in self.labels), self.offset]).strip()


def read(page: Page, axis: Axis, frame: Box) -> Reading:
    marks = [shape.box.centre[axis.along] for shape in page.shapes_in(axis.colour)]
    glyphs = page.glyphs_in(axis.colour, axis.styled)
    if not marks or not glyphs:
        return Reading([], "")
    # Labels that run along their axis share a baseline, so only a small gap parts them.
    groups = labels(lines(glyphs, by_word=glyphs[0].angle == 90 * axis.along))
    # A slanted label may have its centre, its end or its start at its tick.
    shares = (0.5, 1, 0) if glyphs[0].angle % 90 else (0.5,)
    attempts = [_attached(page, groups, marks, share, axis, frame) for share in shares]
    found = min(attempts, key=lambda attempt: (-len(attempt), sum(x.distance for x in attempt)))
    offset = page.glyphs_in(axis.offset)
    offset_text = "".join(line.text for line in lines(offset)) if page.shows(offset) else ""
    return Reading([label for label in found if label.is_shown], offset_text)


def _attached(
    page: Page, groups: list[list[Line]], marks: list[float], share: float, axis: Axis, frame: Box
) -> list[Label]:
    """Give each piece of text to the nearest tick mark."""
    pieces: dict[float, list[Line]] = {}
    distances: dict[float, float] = {}
    for group in groups:
        anchor = np.mean([line.point(share)[axis.along] for line in group])
        mark = marks[int(np.abs(np.array(marks) - anchor).argmin())]
        pieces.setdefault(mark, []).extend(group)
        distances[mark] = float(abs(mark - anchor)) / group[0].first.size
    found = []
    for mark, text in sorted(pieces.items()):
        glyphs = [glyph for line in text for glyph in line.glyphs]
        place = frame.fraction(mark, axis.along)
        found.append(Label(place, text, page.shows(glyphs), page.overhang(glyphs), distances[mark]))
    return found


def differences(axis: Axis, theirs: Reading, ours: Reading) -> Iterator[tuple[str, str]]:
    """Each kind of difference, and its reason."""
    both = f"'{ours}' for '{theirs}'"
    if not theirs.labels:
        if ours.labels and axis.scale != "minor":
            yield "off the page", f"an axis that showed no labels shows '{ours}'"
        return
    if _overprint(theirs):  # then neither a person nor this reader can tell what it said
        return
    if _overprint(ours):
        yield "overprint", f"tick labels that were apart touch: '{theirs}'"
        return
    for label in ours.labels:
        yield from _label_differences(axis, label, theirs, ours)
    if axis.scale == "minor":
        return
    lost = [label for label in theirs.labels if label.overhang <= 0 and not ours.at(label.place)]
    if axis.scale == "names":
        if lost:
            yield "category", f"{len(lost)} of {len(theirs.labels)} categories lost their names"
        return
    if lost and len(ours.labels) < min(2, len(theirs.labels)):
        yield "lost", f"an axis has no scale left: {both}"
    if any(label.style[0] == axis.styled for label in lost):
        yield "tick style", f"the label that stood out is gone: {both}"
    if _is_even(theirs) and not _is_even(ours):
        yield "uneven", f"labels are left out unevenly: {both}"
    if axis.scale == "dates":
        each_has_its_year = all(_YEAR.search(label.text) for label in ours.labels)
        if theirs.years() - ours.years() and not each_has_its_year:
            yield "year", f"a date axis lost a year: {both}"
        elif ours.offset != theirs.offset:
            yield "offset", f"the offset is '{ours.offset}' for '{theirs.offset}'"


def _label_differences(
    axis: Axis, label: Label, theirs: Reading, ours: Reading
) -> Iterator[tuple[str, str]]:
    own = theirs.at(label.place)
    value = ours.value(label) if axis.scale in ("numbers", "minor") else None
    says = f"{label.text} {ours.offset}".strip()
    if own:
        own_value = theirs.value(own)
        if value is None or own_value is None:
            is_same = label.text == own.text
        else:
            is_same = abs(value - own_value) <= 1e-12 * abs(own_value)
        if not is_same:
            yield (
                "tick value",
                f"'{says}' stands where '{own.text} {theirs.offset}".strip() + "' did",
            )
        if label.style != own.style:
            yield "tick style", f"'{label.text}' has another colour or weight"
        if label.overhang > CUT_OFF and own.overhang <= 0:
            yield "lost", f"the tick label '{label.text}' is cut off"
        if label.distance > own.distance + 1.5:
            yield "tick value", f"'{label.text}' stands away from its tick"
    else:
        if axis.scale != "minor" and (value is None or not _is_on_scale(label, value, theirs)):
            yield "tick value", f"'{says}' at {label.place:.0%} of an axis that read '{theirs}'"
        if label.style[0] == axis.styled:
            yield "tick style", f"'{label.text}' stands out, and did not"
    if value is not None and _unit(label) not in map(_unit, theirs.labels):
        yield "tick style", f"'{label.text}' is not written as '{theirs}' are"


def _is_on_scale(label: Label, value: float, theirs: Reading) -> bool:
    """Whether the author's labels give this value at a place where they have no label."""
    known = [(own.place, theirs.value(own)) for own in theirs.labels]
    places = np.array([place for place, number in known if number is not None])
    values = np.array([number for _, number in known if number is not None])
    if len(set(values)) < 2:
        return len(values) > 0  # one label gives no scale to contradict
    scales = [(values - values[0], value - values[0])]
    if min(*values, value) > 0:
        scales.append((np.log(values), np.log(value)))
    is_regular = False
    for numbers, number in scales:
        place_of = np.polynomial.Polynomial.fit(numbers, places, 1)
        if np.abs(place_of(numbers) - places).max() < _READING_ERROR:
            is_regular = True
            if abs(place_of(number) - label.place) < _READING_ERROR:
                return True
    # On a symmetrical log scale, say, all we know is the order.
    steps = np.sign((values - value) * (places - label.place))
    return not is_regular and abs(steps.sum()) == len(steps)


def _unit(label: Label) -> str:
    """What stands around the number, such as a percent sign."""
    plain = _NUMBER.fullmatch(label.text)
    return plain[1] + plain[3] if plain else ""


def _is_even(reading: Reading) -> bool:
    steps = np.diff([label.place for label in reading.labels])
    return len(steps) < 2 or bool(steps.max() < 1.25 * steps.min())  # months differ in length


def _overprint(reading: Reading) -> bool:
    found: Sequence[Line] = [line for label in reading.labels for line in label.lines]
    if any(sum(map(str.isdigit, line.text)) > _MOST_DIGITS for line in found):
        return True
    for one, other in itertools.combinations(found, 2):
        em = one.first.size
        gap = max(other.first.start - one.glyphs[-1].end, one.first.start - other.glyphs[-1].end)
        is_level = abs(one.first.baseline - other.first.baseline) < 0.7 * em
        if one.first.angle == other.first.angle and is_level and gap < 0.05 * em:
            return True
    return False
