"""Says where our figure means something else than the author's."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from tools.differential import ticks
from tools.differential.page import CUT_OFF, Box, Page, Point, Shape, around, clamped, labels, lines
from tools.differential.parts import Axis, Colour, Connector, Legend, Part, ScaleBar, Series, Text

_NEAR = 2.5  # bp in our figure
_SAME_RATIO = 0.08
Found = Iterator[tuple[str, str]]


class Difference(NamedTuple):
    kind: str
    reason: str


class Unreadable(Exception):
    """The author's PDF lacks a part that its script drew, so the test itself is at fault."""


def is_only_scaled(theirs: Page, ours: Page) -> bool:
    """Whether the width, the height and the usual text all changed by one factor."""
    width, height = (ours.box.length(along) / theirs.box.length(along) for along in (0, 1))
    text = (ours.usual_text_size() or 0) / (theirs.usual_text_size() or math.inf)
    return math.isclose(width, height, rel_tol=0.02) and math.isclose(width, text, rel_tol=0.03)


def differences(parts: Sequence[Part], theirs: Page, ours: Page) -> list[Difference]:
    pair = _Pair(parts, theirs, ours)
    found = [each for part in parts for each in pair.differences(part)]
    found += pair.newly_covered()
    first_of_kind: dict[str, Difference] = {}
    for kind, reason in found:
        first_of_kind.setdefault(kind, Difference(kind, reason))
    return list(first_of_kind.values())


class _Pair:
    def __init__(self, parts: Sequence[Part], theirs: Page, ours: Page) -> None:
        self.parts, self.theirs, self.ours = parts, theirs, ours

    def differences(self, part: Part) -> Found:
        frame = part.end if isinstance(part, Connector) else getattr(part, "frame", "")
        if frame:
            was, now = _how_shown(self.theirs, frame), _how_shown(self.ours, frame)
            if was == "whole" and now != "whole":
                yield "lost", "a panel is gone or cut off"
            if was == "not" and now == "whole":
                yield "off the page", "a panel that was cropped away is shown"
            if not was == now == "whole":
                return
        match part:
            case Axis():
                theirs, ours = self._frames(part.frame)
                readings = ticks.read(self.theirs, part, theirs), ticks.read(self.ours, part, ours)
                yield from ticks.differences(part, *readings)
            case Series():
                yield from self._series(part)
            case Text():
                yield from self._text(part)
            case Connector():
                yield from self._connector(part)
            case ScaleBar():
                yield from self._scale_bar(part)
            case Legend():
                yield from self._legend(part)

    def newly_covered(self) -> Found:
        """Text that the author's picture overprints already is left out: it says nothing there."""
        touched = {colour for pair in _touching_text(self.theirs) for colour in pair}
        for pair, text in _touching_text(self.ours).items():
            was_shown = all(self.theirs.shows(self.theirs.glyphs_in(c)) for c in pair)
            if was_shown and touched.isdisjoint(pair):
                yield "covered", f"text that was apart overprints: {text}"

    def _frames(self, colour: Colour) -> tuple[Box, Box]:
        return self.theirs.shapes_in(colour)[0].box, self.ours.shapes_in(colour)[0].box

    def _carried(self, point: Point, frame: Colour) -> Point:
        """Where a point of the author's figure belongs in ours."""
        theirs, ours = self._frames(frame)
        x, y = (ours[n] + theirs.fraction(point[n], n) * ours.length(n) for n in (0, 1))
        return x, y

    def _marks(self, page: Page, colour: Colour) -> list[Shape]:
        """The shapes of a series, without its keys in legends."""
        legends = [part for part in self.parts if isinstance(part, Legend)]
        keys = {id(shape) for legend in legends for shape in _key_shapes(page, legend)}
        return [shape for shape in page.shapes_in(colour) if id(shape) not in keys]

    def _series(self, series: Series) -> Found:
        their_frame, our_frame = self._frames(series.frame)
        theirs = [clamped(s.box, their_frame) for s in self._marks(self.theirs, series.colour)]
        ours = [clamped(s.box, our_frame) for s in self._marks(self.ours, series.colour)]
        if not theirs:
            raise Unreadable(f"no marks for {series}")
        if not ours:
            yield "lost", "a series is gone"
            return
        due = np.array([self._carried(box.centre, series.frame) for box in theirs])
        drawn = np.array([box.centre for box in ours])
        distances = np.linalg.norm(due[:, None] - drawn[None], axis=2)
        worst = max(distances.min(axis=0).max(), distances.min(axis=1).max())
        if worst > _NEAR:
            yield "data", f"a mark is missing, or {worst:.1f} bp from its place"

    def _text(self, part: Text) -> Found:
        theirs, ours = self.theirs.glyphs_in(part.colour), self.ours.glyphs_in(part.colour)
        if self.theirs.overhang(theirs) > 0:
            return
        said, says = ("".join(glyph.text for glyph in each) for each in (theirs, ours))
        if said != says:
            yield "text", f"'{says}' for '{said}'"
        elif self.ours.overhang(ours) > CUT_OFF:
            yield "lost", f"'{said}' is cut off"
        elif part.tied:
            was, now = (around([g.box.centre for g in each]).centre for each in (theirs, ours))
            due = self._carried(was, part.frame)
            distance = max(abs(due[along] - now[along]) for along in part.tied)
            if distance > ours[0].size:
                yield "note", f"'{said}' is {distance:.1f} bp from its data"

    def _connector(self, part: Connector) -> Found:
        theirs, ours = self.theirs.shapes_in(part.colour), self.ours.shapes_in(part.colour)
        if not theirs:
            raise Unreadable(f"no line for {part}")
        if not ours:
            yield "lost", "a connector is gone"
            return
        for index, frame in ((0, part.start), (-1, part.end)):
            if frame and self.ours.frame(frame):
                due = self._carried(theirs[0].points[index], frame)
                distance = math.dist(due, ours[0].points[index])
                if distance > _NEAR:
                    yield "connector", f"an end of a line is {distance:.1f} bp from its point"

    def _scale_bar(self, part: ScaleBar) -> Found:
        shares = []
        for page, frame in zip((self.theirs, self.ours), self._frames(part.frame), strict=True):
            bar = page.frame(part.colour)
            shares.append(bar.length(0) / frame.length(0) if bar else 0)
        if not math.isclose(*shares, rel_tol=0.02):
            yield "scale bar", f"a scale bar spans {shares[1]:.1%} of its image for {shares[0]:.1%}"

    def _legend(self, legend: Legend) -> Found:
        if self.theirs.overhang(self.theirs.glyphs_in(legend.labels)) > 0:
            return
        if self.ours.overhang(self.ours.glyphs_in(legend.labels)) > CUT_OFF:
            yield "lost", "a legend is gone or cut off"
            return
        theirs, ours = _keys(self.theirs, legend), _keys(self.ours, legend)
        if sorted(theirs) != sorted(ours):
            yield "legend", f"a legend lists {list(ours)} for {list(theirs)}"
            return
        for label, key in theirs.items():
            if set(map(_look, key)) != set(map(_look, ours[label])):
                yield "legend", f"the key of '{label}' looks different"
            elif legend.sizes_of and key:
                was = self._size_against_marks(self.theirs, key, legend.sizes_of)
                now = self._size_against_marks(self.ours, ours[label], legend.sizes_of)
                if not math.isclose(was, now, rel_tol=_SAME_RATIO):
                    yield (
                        "size key",
                        f"key '{label}' is {now:.2f} of the largest mark for {was:.2f}",
                    )

    def _size_against_marks(self, page: Page, key: list[Shape], series: Colour) -> float:
        widths = [shape.box.length(0) for shape in self._marks(page, series)]
        return key[0].box.length(0) / max(widths, default=math.inf)


def _how_shown(page: Page, colour: Colour) -> Literal["whole", "partly", "not"]:
    frame = page.frame(colour)
    if frame is None:
        return "not"
    seen = clamped(frame, page.box)
    if np.allclose(seen, frame, atol=0.5):
        return "whole"
    return "partly" if seen.length(0) and seen.length(1) else "not"


def _key_shapes(page: Page, legend: Legend) -> list[Shape]:
    """The shapes that are drawn inside a legend's outline, straight after it."""
    outlines = page.shapes_in(legend.colour)
    if not outlines:
        return []
    after = page.shapes[page.shapes.index(outlines[0]) + 1 :]
    width = outlines[0].box.length(0)

    def is_key(shape: Shape) -> bool:
        return outlines[0].box.holds(shape.box.centre) and shape.box.length(0) < width

    return list(itertools.takewhile(is_key, after))


def _keys(page: Page, legend: Legend) -> dict[str, list[Shape]]:
    """Each label, and the shapes for which it is the nearest label on their right."""
    keys: dict[str, list[Shape]] = {}
    starts: dict[str, Point] = {}
    for label in labels(lines(page.glyphs_in(legend.labels))):
        text = "".join(line.text for line in label)
        keys[text], starts[text] = [], around([line.point(0) for line in label]).centre
    shapes = _key_shapes(page, legend)
    for shape in shapes:
        # The shapes of one colour are one key, such as a point with its error bar and caps.
        whole = [shape] if legend.sizes_of else [s for s in shapes if _ink(s) == _ink(shape)]
        x, y = around([point for each in whole for point in each.points]).centre
        costs = {text: at[0] - x + 5 * abs(at[1] - y) for text, at in starts.items() if at[0] > x}
        if costs:
            keys[min(costs, key=costs.__getitem__)].append(shape)
    return keys


def _look(shape: Shape) -> tuple[object, ...]:
    corners = {(round(x, 1), round(y, 1)) for x, y in shape.points}
    is_line = min(shape.box.length(0), shape.box.length(1)) < 0.01
    outline = "round" if shape.is_curved else "line" if is_line else len(corners)
    return _ink(shape), shape.is_dashed, outline


def _ink(shape: Shape) -> Colour | None:
    return shape.fill or shape.stroke


def _touching_text(page: Page) -> dict[frozenset[Colour], str]:
    """Pairs of colours whose upright glyphs overlap, and two such glyphs' lines."""
    upright = [g for g in page.glyphs if g.angle % 90 == 0 and page.box.holds(g.box.centre)]
    boxes = np.array([glyph.box for glyph in upright]).reshape(-1, 4)
    starts = np.maximum(boxes[:, None, :2], boxes[None, :, :2])
    ends = np.minimum(boxes[:, None, 2:], boxes[None, :, 2:])
    text_of = {id(glyph): line for line in lines(upright) for glyph in line.glyphs}
    touching = {}
    for one, other in np.argwhere((ends - starts).min(axis=2) > 0.3):
        colours = frozenset([upright[one].colour, upright[other].colour])
        if len(colours) == 2:
            texts = (text_of[id(upright[index])].text for index in (one, other))
            touching[colours] = " and ".join(f"'{text}'" for text in texts)
    return touching
