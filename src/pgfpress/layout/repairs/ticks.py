"""Repairs of tick labels: numbers may be thinned, and categories are wrapped or slanted."""

from __future__ import annotations

import copy
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axis import Axis, Tick
from matplotlib.category import StrCategoryLocator
from matplotlib.ticker import FixedLocator, Formatter, MaxNLocator

from pgfpress import mpl_private
from pgfpress.layout import quads
from pgfpress.layout.parts import TextPart
from pgfpress.layout.repairs.change import Change, Situation, set_for_now
from pgfpress.layout.repairs.wrapping import wrapped
from pgfpress.layout.text_faults import fault

SLANTED = "tick labels are slanted"
_GAP = 0.3  # ems between labels that are kept
_LONG_RUN = 8  # from this many evenly spaced numbers, a reader can tell those left out
_MOST_SLANTED = 20  # so many may be categories, such as years, and are all kept if they can slant
_NUMBER = re.compile(r"[^\w]*?(-?\d[\d,]*\.?\d*)\W*")


def fewer(situation: Situation) -> Iterator[Change]:
    crowded = {a: p for a, p in _crowded(situation).items() if _is_scale(a, p)}

    def apply(relocates: bool, undo: ExitStack) -> None:
        for axis, parts in crowded.items():
            _thin(undo, axis, parts, relocates=relocates)

    if any(isinstance(axis.get_major_locator(), MaxNLocator) for axis in crowded):
        yield Change("fewer ticks are labelled", partial(apply, True))
    if crowded:
        yield Change("fewer ticks are labelled", partial(apply, False))


def more(situation: Situation) -> Iterator[Change]:
    """On a short axis matplotlib may leave one label, which gives no scale."""
    sparse = [axis for axis in situation.subjects("few ticks") if isinstance(axis, Axis)]

    def apply(undo: ExitStack) -> None:
        for axis in sparse:
            room = max(2 * axis.get_tick_space(), 4)
            undo.enter_context(mpl_private.override(axis, get_tick_space=partial(int, room)))

    if sparse:
        yield Change("", apply)


def wrap(situation: Situation) -> Iterator[Change]:
    widths = {}
    for axis, parts in _crowded(situation).items():
        if axis.axis_name == "x" and not _is_scale(axis, parts) and not _angle(parts):  # type: ignore[attr-defined]
            step = axis.axes.bbox.width / len({part.placed.serial for part in parts})
            widths[axis] = (min(step, _step(parts)) - _GAP * parts[0].line.size) / _letter(parts)
    yield from _wrapping(widths, situation)
    if situation.has("small axes"):  # long categories down the side take the axes' width
        axes = [a for a in _axes(situation) if a.axis_name == "y"]  # type: ignore[attr-defined]
        longest = {axis: max(len(p.line.text) for p in situation.parts_of(axis)) for axis in axes}
        yield from _wrapping({a: max(12, 0.6 * n) for a, n in longest.items() if n > 14}, situation)


def slant(situation: Situation) -> Iterator[Change]:
    crowded = {a: _angle(parts) for a, parts in _crowded(situation).items() if _can_slant(a)}

    def apply(angle: float, undo: ExitStack) -> None:
        for axis in (axis for axis, own in crowded.items() if own < angle):
            for tick in axis.get_major_ticks():
                for label, end in ((tick.label1, "right"), (tick.label2, "left")):
                    side = "center" if angle == 90 else "top" if end == "right" else "bottom"
                    set_for_now(undo, label, rotation=angle, rotation_mode="anchor")
                    set_for_now(undo, label, horizontalalignment=end, verticalalignment=side)

    for angle in (30, 45, 90):
        if any(own < angle for own in crowded.values()):
            yield Change(SLANTED, partial(apply, angle))


def level(situation: Situation) -> Iterator[Change]:
    """seaborn turns the labels down the side of a heat map if they fit, as they did when large."""
    crowded = _crowded(situation)
    turned = [a for a in crowded if a.axis_name == "y" and _angle(crowded[a]) > 45]  # type: ignore[attr-defined]

    def apply(undo: ExitStack) -> None:
        for tick in (tick for axis in turned for tick in axis.get_major_ticks()):
            for label, end in ((tick.label1, "right"), (tick.label2, "left")):
                set_for_now(undo, label, rotation=0, horizontalalignment=end)
                set_for_now(undo, label, verticalalignment="center_baseline")

    if turned:
        yield Change("tick labels are set level", apply)


def _can_slant(axis: Axis) -> bool:
    return bool(axis.axis_name == "x" and axis.axes.name == "rectilinear")  # type: ignore[attr-defined]


def _axes(situation: Situation) -> list[Axis]:
    """Each axis with labels, unless it builds each from several ticks, as shap does."""
    subjects = dict.fromkeys(part.subject for part in situation.now.parts)
    return [s for s in subjects if isinstance(s, Axis) and not _has_twin_ticks(s)]


def _has_twin_ticks(axis: Axis) -> bool:
    places = np.sort(axis.get_transform().transform(np.asarray(axis.get_majorticklocs(), float)))
    span = np.ptp(axis.get_transform().transform(axis.get_view_interval()))
    return bool(np.diff(places).min(initial=np.inf) < 1e-5 * span)


def _crowded(situation: Situation) -> dict[Axis, list[TextPart]]:
    """Each axis whose labels collide with each other, and those labels."""
    alone = {f.subjects for f in situation.faults if f.kind == "collision"}
    return {a: situation.parts_of(a) for a in _axes(situation) if frozenset([a]) in alone}


def _tick(part: TextPart) -> Tick:
    return next(owner for owner in part.placed.owners if isinstance(owner, Tick))


def _is_scale(axis: Axis, parts: Sequence[TextPart]) -> bool:
    """Whether the labels are readings of a scale, of which some can go without loss."""
    locator = axis.get_major_locator()
    if not isinstance(locator, FixedLocator | StrCategoryLocator):
        return isinstance(locator, MaxNLocator) or not all(p.line.text.isalpha() for p in parts)
    texts = [part.line.text.replace("\\mathdefault", "").replace("−", "-") for part in parts]
    numbers = [_NUMBER.fullmatch(text) for text in texts]
    if not all(numbers):
        return all("10^" in text for text in texts)
    values = np.array([float(found[1].replace(",", "")) for found in numbers if found])
    places = np.array([_tick(part).get_loc() for part in parts])
    if np.allclose(values, places, rtol=0.02, atol=1e-3 * np.ptp(places)):
        return True
    if _can_slant(axis) and len(values) <= _MOST_SLANTED:
        return False
    steps = np.diff(values)
    # Labels down the side cannot be slanted, so there it is enough that they are in order.
    is_sorted = axis.axis_name == "y" and abs(np.sign(steps).sum()) == len(steps)  # type: ignore[attr-defined]
    return len(values) >= _LONG_RUN and bool(is_sorted or np.allclose(steps, steps[0]))


def _thin(undo: ExitStack, axis: Axis, parts: Sequence[TextPart], *, relocates: bool) -> None:
    """With `relocates`, matplotlib chooses fewer ticks where it can. Else labels are left out."""
    labels: dict[float, list[TextPart]] = {}
    for part in sorted(parts, key=lambda part: _tick(part).get_loc()):
        labels.setdefault(_tick(part).get_loc(), []).append(part)
    places, major = list(labels), set(axis.get_majorticklocs())
    steps = np.diff(places)
    if len(places) > 2 and np.allclose(steps, steps[0], rtol=0.12):  # months differ in length
        stride = next(
            n
            for n in range(2, len(places) + 1)
            if all(
                _is_clear(labels[a], labels[b]) for a, b in zip(places, places[n:], strict=False)
            )
        )
        locator = axis.get_major_locator()
        if relocates and isinstance(locator, MaxNLocator):
            coarser = copy.copy(locator)
            coarser.set_params(nbins=max(math.ceil(len(places) / stride), 2))
            undo.enter_context(mpl_private.override(axis.major, locator=coarser))
            return
        kept = places[places.index(0) % stride if 0 in places else 0 :: stride]
    else:
        kept = []
        for place in sorted(places, key=lambda place: (place not in major, place != 0)):
            if all(_is_clear(labels[place], labels[other]) for other in kept):
                kept.append(place)
    dropped = set(places) - set(kept)
    for formatter in (axis.get_major_formatter(), axis.get_minor_formatter()):
        _reword(undo, formatter, lambda place, text: "" if place in dropped else text)


def _is_clear(one: Sequence[TextPart], other: Sequence[TextPart]) -> bool:
    gap = _GAP * one[0].line.size
    wide = [quads.shrunk(part.line.corners, -gap, -gap / 4) for part in one]
    return not any(quads.overlap(quad, part.line.corners) for quad in wide for part in other)


def _wrapping(widths: dict[Axis, float], situation: Situation) -> Iterator[Change]:
    """`widths` are in characters."""

    def broken(width: float, place: float, text: str) -> str:
        return wrapped(text, width, most_lines=3)

    def apply(undo: ExitStack) -> None:
        for axis, width in widths.items():
            _reword(undo, axis.get_major_formatter(), partial(broken, width))

    texts = ((w, part.line.text) for a, w in widths.items() for part in situation.parts_of(a))
    if any(broken(width, 0, text) != text for width, text in texts):
        # Labels that still collide will be slanted, and look better then on one line.
        crowding = [fault("collision", axis) for axis in widths]
        yield Change("tick labels are wrapped", apply, must_mend=crowding)


def _reword(undo: ExitStack, formatter: Formatter, reword: Callable[[float, str], str]) -> None:
    original = formatter.format_ticks

    def format_ticks(places: Any) -> list[str]:
        return [reword(p, str(text)) for p, text in zip(places, original(places), strict=True)]

    undo.enter_context(mpl_private.override(formatter, format_ticks=format_ticks))


def _angle(parts: Sequence[TextPart]) -> float:
    (x0, y0), (x1, y1) = parts[0].line.corners[:2]
    return round(abs(math.degrees(math.atan2(y1 - y0, x1 - x0))))


def _letter(parts: Sequence[TextPart]) -> float:
    """The mean width of a character."""
    width = sum(math.dist(*part.line.corners[:2]) for part in parts)
    return max(width / sum(len(part.line.text) for part in parts), 1e-3)


def _step(parts: Sequence[TextPart]) -> float:
    """The least distance between two ticks of an x axis."""
    centres = {_tick(part).get_loc(): np.mean(part.line.corners, axis=0)[0] for part in parts}
    return float(np.diff(sorted(centres.values())).min(initial=np.inf))
