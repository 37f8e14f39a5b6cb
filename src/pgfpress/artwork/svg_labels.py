"""Puts the lines of a text element into the drawing, and reports what they cannot show."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from pgfpress.artwork import areas, svg_blocks, svg_support, svg_text, svg_values, text_runs
from pgfpress.artwork.drawing import Clip, Line, Rgba, Unsupported, VectorDrawing, VectorShape
from pgfpress.artwork.svg_context import SvgContext
from pgfpress.artwork.svg_shapes import ShapePainter
from pgfpress.artwork.svg_style import Cascade
from pgfpress.artwork.svg_values import Style, length, tag, then

_SPACED_OUT = {"letter-spacing": 0.15, "word-spacing": 0.5}  # ems; less only tunes the old font
_DISTORTED = 1.25
_STRETCHED = (
    1.6  # the ratio of textLength to the estimated width that is more than a change of font
)


def draw_labels(
    element: Element,
    context: SvgContext,
    cascade: Cascade,
    painter: ShapePainter,
    drawing: VectorDrawing,
) -> None:
    def paint(style: Style, name: str) -> Rgba | None:
        """The colour of some text, or of its background. Its settings are checked on the way."""
        if style.get("visibility", "visible") != "visible":
            return None
        colour = painter.text_colour(style, name, context)
        if name == "fill" and length(style.get("stroke-width"), default=1):
            edge = painter.text_colour(style, "stroke", context)
            if edge and edge[:3] != (colour or ())[:3]:
                drawing.omit("text is set without its outline")
            colour = colour or edge
        if colour and name != "background-color":
            _check_settings(style, drawing)
        return colour

    words = repr(" ".join("".join(element.itertext()).split())[:40])
    _check_children(element, words, drawing)
    if tag(element) == "text":
        lines = svg_text.text_lines(element, context.style, context.viewport, cascade, paint)
        _check_layout(element, context.style, lines, drawing)
    else:
        lines, ground = svg_blocks.block_lines(element, context.style, cascade, paint, drawing.omit)
        if ground:
            area = context.matrix.transform_path(areas.box_outline(ground[0]))
            drawing.items.append(VectorShape(area, ground[1], None, context.clip))
    for line in lines:
        placed = line._replace(matrix=then(line.matrix, context.matrix))
        # Text is not clipped, since it may be wider in the manuscript's font.
        shown = _shown(placed, context.clip)
        if not any(shown):
            continue
        if not all(shown):
            drawing.omit(f"the text {words} is not cut off at its clip")
        a, b, c, d, _, _ = placed.matrix.to_values()
        if a * d < b * c or svg_values.distortion(placed.matrix) > _DISTORTED:
            drawing.omit("text is not mirrored, skewed or stretched")
        drawing.items.append(placed._replace(runs=text_runs.as_labels(line.runs)))


def _check_settings(style: Style, drawing: VectorDrawing) -> None:
    for name, value in style.items():
        if name in svg_support.TEXT and (words := svg_support.objection(name, value)):
            drawing.omit(words)
    for name, most in _SPACED_OUT.items():
        if abs(length(style.get(name))) > most * float(style["font-size"]):
            drawing.omit(f"{name} is not applied")


def _check_children(element: Element, words: str, drawing: VectorDrawing) -> None:
    for child in list(element.iter())[1:]:
        kind = tag(child)
        if kind == "textPath":
            raise Unsupported(f"the text {words}, which follows a path, is left out")
        if kind in ("title", "desc", "style", *svg_support.IN_TEXT):
            continue
        if tag(element) == "text":
            drawing.omit(f"<{kind}> is left out")
        elif not svg_support.IN_HTML.fullmatch(kind):
            drawing.omit(f"of <{kind}> in a label, only the text is drawn")


def _check_layout(
    element: Element, style: Style, lines: list[Line], drawing: VectorDrawing
) -> None:
    # Inkscape also gives each line of wrapped text its own place.
    wraps = length(style.get("inline-size")) or style.get("shape-inside", "").startswith("url")
    if wraps and lines and not len(element):
        drawing.omit("text is not wrapped to its inline-size or shape-inside")
    wanted = length(style.get("textLength"))
    width = sum(text_runs.width(line.runs) for line in lines)
    slack = float(style["font-size"])
    if wanted and lines and not width / _STRETCHED - slack < wanted < width * _STRETCHED + slack:
        drawing.omit("text is not stretched to its textLength")


def _shown(line: Line, clip: Clip) -> list[bool]:
    """For some points along a line, away from its ends, whether they lie in or near the clip."""
    size, width = line.runs[0].look.size, text_runs.width(line.runs)
    points = [((share - line.anchor) * width, -0.3 * size) for share in (0.2, 0.5, 0.8)]
    margin = 0.5 * size * svg_values.magnification(line.matrix)
    shown = []
    for x, y in line.matrix.transform(points):
        in_outline = clip.outline is None or clip.outline.contains_point((x, y))
        shown.append(in_outline and clip.box.padded(margin).contains(x, y))
    return shown
