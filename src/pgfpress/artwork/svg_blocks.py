"""Text that flows in a box: the HTML labels of draw.io and Mermaid, and Inkscape's <flowRoot>."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element

from matplotlib.transforms import Affine2D, Bbox

from pgfpress.artwork import svg_support, text_runs
from pgfpress.artwork.drawing import Line, Rgba, TextLook, TextSpan
from pgfpress.artwork.svg_style import Cascade
from pgfpress.artwork.svg_values import Style, length, numbers, opacity, tag
from pgfpress.artwork.text_runs import ANCHORS, RISES, Paint, joined, look_of

_LINE_HEIGHT, _BASELINE = 1.2, 0.93  # in ems; the baseline is measured from the line's top
_BLOCKS = ("div", "p", "li", "tr", "br", "h1", "h2", "h3", "h4", "flowPara")
_HTML_STYLES = {
    **dict.fromkeys(("b", "strong", "th", "h1", "h2", "h3", "h4"), ("font-weight", "bold")),
    **dict.fromkeys(("i", "em"), ("font-style", "italic")),
    **dict.fromkeys(("code", "tt", "pre"), ("font-family", "monospace")),
}


def block_lines(
    element: Element, style: Style, cascade: Cascade, paint: Paint, report: Callable[[str], None]
) -> tuple[list[Line], tuple[Bbox, Rgba] | None]:
    """The lines of the HTML in a <foreignObject> or of a <flowRoot>, and any background."""
    is_flow = tag(element) == "flowRoot"
    paragraphs: list[list[TextSpan]] = [[]]
    styles: list[Style] = []

    def add(text: str, own: Style, rise: float, alpha: float) -> None:
        *rgb, own_alpha = (text.strip() and paint(own, "fill" if is_flow else "color")) or (0,) * 4
        look = look_of(own, (rgb[0], rgb[1], rgb[2], own_alpha * alpha), rise)
        is_kept = text_runs.keeps_spaces(own) and not text.isspace()
        breaks = is_kept or own.get("white-space") == "pre-line"
        for number, line in enumerate(text.split("\n") if breaks else [text]):
            if number:
                paragraphs.append([])
            paragraphs[-1] += _spaced(line, look, is_kept)

    def walk(node: Element, own: Style, rise: float, alpha: float) -> None:
        styles.append(own)
        if tag(node) in _BLOCKS and (joined(paragraphs[-1]) or tag(node) == "br"):
            paragraphs.append([])
        add(node.text or "", own, rise, alpha)
        for child in node:
            given = dict([_HTML_STYLES[tag(child)]]) if tag(child) in _HTML_STYLES else {}
            size, shift = float(own["font-size"]), RISES.get(tag(child).replace("sup", "super"), 0)
            given |= {"font-size": str(0.8 * size)} if shift else {}
            inner = cascade.style(child, {**own, **given})
            if inner.get("display") != "none" and tag(child) not in ("style", "script"):
                walk(child, inner, rise + shift * size, alpha * opacity(inner))
            add(child.tail or "", own, rise, alpha)
        if tag(node) in _BLOCKS and joined(paragraphs[-1]):
            paragraphs.append([])

    walk(element, {**style, "background-color": "none"}, 0.0, 1.0)
    for own in styles[1:]:
        for name in svg_support.NOT_IN_HTML:
            if not re.match(r"none|0(px)?\b", own.get(name, "none")):
                report(f"{name} is not applied inside a label")
    box, across, down = _block_place(element, styles)
    wraps = box.width > 1 and all(own.get("white-space") != "nowrap" for own in styles)
    rows = [row for runs in paragraphs for row in _wrapped(joined(runs), wraps * box.width)]
    while rows and not rows[-1]:
        rows.pop()
    usual = float(styles[-1]["font-size"])
    sizes = [max((run.look.size for run in row), default=usual) for row in rows]
    height = _LINE_HEIGHT * sum(sizes)
    x, top = box.x0 + across * box.width, box.y0 + down * (box.height - height)
    lines, y = [], top
    for row, size in zip(rows, sizes, strict=True):
        lines += [Line(row, Affine2D().translate(x, y + _BASELINE * size), across)] if row else []
        y += _LINE_HEIGHT * size
    ground = next(filter(None, (paint(own, "background-color") for own in styles)), None)
    width = max(map(text_runs.width, rows), default=0)
    area = Bbox.from_bounds(x - across * width, top, width, height)
    return lines, (area, ground) if ground and lines else None


def _spaced(text: str, look: TextLook, is_kept: bool) -> list[TextSpan]:
    """Text in which each row of spaces that does not collapse has become a gap."""
    row_of_spaces = r"([ \xa0]{2,})" if is_kept else r"((?: ?\xa0){2,} ?)"
    first, *rest = re.split(row_of_spaces + r"(?=\S)", text) if "$" not in text else [text]
    runs = [TextSpan(first, look)]
    for spaces, words in zip(rest[::2], rest[1::2], strict=True):
        gap = len(spaces) * text_runs.width([TextSpan(" ", look)])
        runs.append(TextSpan(words, look._replace(lead=gap)))
    return runs


def _block_place(element: Element, styles: list[Style]) -> tuple[Bbox, float, float]:
    """A block's box, and how far across and down in it the text is aligned."""
    for own in styles:
        if own.get("display") == "flex" and "padding-top" in own:  # as draw.io writes it
            edges = (length(own.get(x)) for x in ("margin-left", "padding-top", "width", "height"))
            words = (own.get(x, "").rpartition(" ")[2] for x in ("justify-content", "align-items"))
            across, down = (ANCHORS.get(word, 0) for word in words)
            return Bbox.from_bounds(*edges), across, down
    frame = next((child for child in element.iter() if tag(child) == "rect"), element)
    edges = ((numbers(frame.get(name, "")) or [0])[0] for name in ("x", "y", "width", "height"))
    across = max(ANCHORS.get(own.get("text-align", ""), 0) for own in styles)
    return Bbox.from_bounds(*edges), across, 0


def _wrapped(runs: list[TextSpan], width: float) -> Iterator[list[TextSpan]]:
    """A width of 0 does not wrap. A formula between dollar signs is never broken."""
    row: list[TextSpan] = []
    for text, look in runs:
        for word in re.findall(r" ?(?:\$[^$]*\$|[^ ])+| ", text):
            if (
                row
                and word[0] == " "
                and width
                and text_runs.width([*row, TextSpan(word, look)]) > width
            ):
                yield joined(row)
                row = []
            row.append(TextSpan(word, look))
            look = look._replace(lead=0)
    yield joined(row)
