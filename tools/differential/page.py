"""Reads the shapes and the lines of text on a page of a PDF."""

from __future__ import annotations

import ctypes
import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from tools.differential.parts import PAGE, Colour

Point = tuple[float, float]
CUT_OFF = 1.0  # bp of a glyph beyond the edge
_SAME_CHARACTER = str.maketrans({"−": "-", "∗": "*", "\x02": "-", "\ufffe": "-", "’": "'"})


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def length(self, along: int) -> float:
        return self[along + 2] - self[along]

    def fraction(self, place: float, along: int) -> float:
        return (place - self[along]) / self.length(along)

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.bottom <= point[1] <= self.top


def around(points: Sequence[Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


@dataclass(frozen=True)
class Shape:
    """One connected piece of a path."""

    fill: Colour | None
    stroke: Colour | None
    is_dashed: bool
    is_curved: bool
    points: list[Point]
    box: Box


@dataclass(frozen=True)
class Glyph:
    text: str
    colour: Colour
    is_bold: bool
    size: float
    angle: int  # degrees
    start: float  # along the baseline
    end: float
    baseline: float  # across it
    box: Box  # of its ink


@dataclass(frozen=True)
class Line:
    """Glyphs that follow each other on one baseline. Spaces are not kept."""

    glyphs: list[Glyph]

    @property
    def first(self) -> Glyph:
        return self.glyphs[0]

    @property
    def text(self) -> str:
        """An exponent comes after ^."""
        text = ""
        for glyph in self.glyphs:
            if glyph.size < 0.85 * self.first.size and "^" not in text:
                text += "^"
            text += glyph.text
        return text

    def point(self, share: float) -> Point:
        """The point at half a digit's height, this share of the way along the line."""
        along = self.first.start + share * (self.glyphs[-1].end - self.first.start)
        across = self.first.baseline + 0.35 * self.first.size
        return _turned((along, across), self.first.angle)


class Page:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self.shapes = list(_shapes(page, None, pypdfium2.PdfMatrix()))  # in the order of drawing
        self.glyphs = list(_glyphs(page))
        self._coloured: dict[Colour | None, list[Shape]] = defaultdict(list)
        for shape in self.shapes:
            for colour in {shape.fill, shape.stroke}:
                self._coloured[colour].append(shape)
        paper, face = Box(*page.get_mediabox()), self.frame(PAGE)
        self.box = clamped(face, paper) if face else paper  # what a reader sees of the figure

    def shapes_in(self, colour: Colour) -> list[Shape]:
        return self._coloured[colour]

    def glyphs_in(self, *colours: Colour) -> list[Glyph]:
        return [glyph for glyph in self.glyphs if glyph.colour in colours]

    def frame(self, colour: Colour) -> Box | None:
        shapes = self.shapes_in(colour)
        return shapes[0].box if shapes else None

    def shows(self, glyphs: Sequence[Glyph]) -> bool:
        """Whether any of these glyphs is on the page."""
        return any(self.box.holds(glyph.box.centre) for glyph in glyphs)

    def overhang(self, glyphs: Sequence[Glyph]) -> float:
        """How far their ink runs past the page's edge. Text that is missing is infinitely far."""
        distances = []
        for ink in (glyph.box for glyph in glyphs):
            distances += [self.box.left - ink.left, self.box.bottom - ink.bottom]
            distances += [ink.right - self.box.right, ink.top - self.box.top]
        return max(distances, default=math.inf)

    def usual_text_size(self) -> float | None:
        sizes = [glyph.size for glyph in self.glyphs if self.box.holds(glyph.box.centre)]
        return round(statistics.median_high(sizes), 1) if sizes else None


def clamped(box: Box, within: Box) -> Box:
    left, right = (min(max(x, within.left), within.right) for x in (box.left, box.right))
    bottom, top = (min(max(y, within.bottom), within.top) for y in (box.bottom, box.top))
    return Box(left, bottom, right, top)


def lines(glyphs: Sequence[Glyph], *, by_word: bool = False) -> list[Line]:
    found: list[Line] = []
    for glyph in glyphs:
        if found and _continues(found[-1], glyph, by_word):
            found[-1].glyphs.append(glyph)
        else:
            found.append(Line([glyph]))
    return found


def labels(found: Sequence[Line]) -> list[list[Line]]:
    """Join wrapped lines. In the scripts, only a label's later words start in lower case."""
    joined: list[list[Line]] = []
    for line in found:
        if joined and line.text[0].islower():
            joined[-1].append(line)
        else:
            joined.append([line])
    return joined


def _continues(line: Line, glyph: Glyph, by_word: bool) -> bool:
    last, em = line.glyphs[-1], line.first.size
    rise = 0.6 if glyph.size < 0.85 * em else 0.15
    if glyph.angle != last.angle or abs(glyph.baseline - line.first.baseline) > rise * em:
        return False
    gap = (glyph.start - last.end) / em
    if not by_word or glyph.text.islower() or "×" in (last.text, glyph.text):
        return glyph.start >= last.start and gap < 0.8
    if glyph.size < 0.85 * em:
        return -0.3 < gap < 0.4
    if last.text.isdigit() and glyph.text.isdigit():  # digits are never kerned
        return abs(gap) < 0.04
    # The labels "Dec", "2019" and "May" may be set closer than words are.
    follows_month = last.text.islower() and (glyph.text.isupper() or glyph.text.isdigit())
    follows_year = line.text.isdigit() and len(line.text) == 4 and glyph.text.isupper()
    return abs(gap) < 0.2 and not follows_month and not follows_year


def _shapes(page: pypdfium2.PdfPage, form: Any, outer: pypdfium2.PdfMatrix) -> Iterator[Shape]:
    for item in page.get_objects(max_depth=1, form=form):
        if item.type == raw.FPDF_PAGEOBJ_FORM:
            yield from _shapes(page, item, item.get_matrix().multiply(outer))
        elif item.type == raw.FPDF_PAGEOBJ_PATH:
            yield from _pieces(item, item.get_matrix().multiply(outer))


def _pieces(path: pypdfium2.PdfObject, matrix: pypdfium2.PdfMatrix) -> Iterator[Shape]:
    is_filled, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, is_filled, is_stroked)
    fill = _colour(raw.FPDFPageObj_GetFillColor, path) if is_filled.value else None
    stroke = _colour(raw.FPDFPageObj_GetStrokeColor, path) if is_stroked.value else None
    is_dashed = bool(stroke) and raw.FPDFPageObj_GetDashCount(path) > 0
    pieces: list[list[Point]] = []
    is_curved = False
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        is_curved |= kind == raw.FPDF_SEGMENT_BEZIERTO
        if kind == raw.FPDF_SEGMENT_MOVETO or not pieces:
            pieces.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        pieces[-1].append(matrix.on_point(x.value, y.value))
    for points in pieces:
        if len(points) > 1:
            yield Shape(fill, stroke, is_dashed, is_curved, points, around(points))


def _glyphs(page: pypdfium2.PdfPage) -> Iterator[Glyph]:
    text = page.get_textpage()
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    font = ctypes.create_string_buffer(200)
    for index in range(text.count_chars()):
        character = chr(raw.FPDFText_GetUnicode(text, index)).translate(_SAME_CHARACTER)
        if not character.strip():
            continue
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        raw.FPDFText_GetMatrix(text, index, matrix)
        raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
        size = raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.a, matrix.b)
        angle = round(math.degrees(math.atan2(matrix.b, matrix.a)))
        start, baseline = _turned((x.value, y.value), -angle)
        if angle in (0, 90):
            end = text.get_charbox(index, loose=True)[2 + angle // 90]
        else:  # the box of a slanted glyph does not give its width
            end = start + 0.55 * size
        colour = _colour(raw.FPDFText_GetFillColor, text, index)
        ink = Box(*text.get_charbox(index))
        yield Glyph(
            character, colour, b"Bold" in font.value, size, angle, start, end, baseline, ink
        )


def _colour(read: Any, *of: Any) -> Colour:
    channels = [ctypes.c_uint() for _ in range(4)]
    read(*of, *channels)
    return "#" + bytes(channel.value for channel in channels[:3]).hex()


def _turned(point: Point, degrees: float) -> Point:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return point[0] * cos - point[1] * sin, point[0] * sin + point[1] * cos
