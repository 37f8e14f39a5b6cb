"""Writes the LaTeX that puts a figure exactly where a picture was, at the size that it had."""

from __future__ import annotations

import re

from pgfpress.adopt.alignment import mapped
from pgfpress.adopt.drawing import WHOLE
from pgfpress.adopt.graphics import WHOLE_LINE
from pgfpress.adopt.matching import Match
from pgfpress.adopt.pictures import PrintedPicture

# The options whose effect the measured box shows in full.
_KNOWN = {
    *("width", "height", "totalheight", "scale", "keepaspectratio", "angle", "origin", "page"),
    *("trim", "viewport", "clip", "draft", "interpolate", "alt", "type", "ext", "read", "valign"),
    *("max width", "max height", "min width", "min height", "max size", "pagebox", "resolution"),
}
_PLAIN = {"width", "keepaspectratio", "page", "clip", "trim", "alt", "draft", "interpolate"}
_RESHAPING = ("\\clipbox", "\\trimbox", "\\resizebox")
_DISTORTED = 0.03  # a change of aspect beyond which `width` and `height` together stretch a picture
_SLACK = 3.0  # pt of a cropped margin that stay visible, for labels that are wider in another font


def obstacle(picture: PrintedPicture) -> str:
    """Why no figure can take this picture's place, if none can."""
    options = dict(picture.graphic.options if picture.graphic else ())
    if unknown := [key for key in options if key not in _KNOWN]:
        return f"its option `{unknown[0]}` has no equivalent for a figure"
    if not re.fullmatch(r"[-+]?(0|90|180|270|360)(\.0*)?", options.get("angle", "0")):
        return "it is rotated by other than a right angle"
    if min(picture.mark.width, picture.mark.height + picture.mark.depth) < 1:
        return "it is printed with no size"
    return ""


def needs_scale(match: Match) -> bool:
    """Whether the manuscript relies on where things are in the picture, so that nothing may move.

    That is so if it is cropped or stretched, or if TikZ draws over it.
    """
    graphic = match.picture.graphic
    assert graphic is not None
    before = graphic.site.source.live[: graphic.site.start] + graphic.site.text[: graphic.start]
    is_drawn_over = any(
        before.rfind(f"\\begin{{{name}}}") > before.rfind(f"\\end{{{name}}}")
        for name in ("tikzpicture", "picture")
    )
    return is_drawn_over or any(word in replacement(match, "") for word in _RESHAPING)


def replacement(match: Match, figure: str, share: float = 1.0) -> str:
    """`figure` is the command that inputs the figure. It fills `share` of the picture's width."""
    mark, graphic = match.picture.mark, match.picture.graphic
    assert graphic is not None
    options = dict(graphic.options)
    angle = round(float(options.get("angle", 0))) % 360
    width, height = mark.width, mark.height + mark.depth
    if angle % 180:
        width, height = height, width
    is_stretched = bool(mark.aspect) and abs(width / height / mark.aspect - 1) > _DISTORTED
    left, top, right, bottom = mapped(mark.shown, WHOLE, match.window)
    is_cropped = max(map(abs, (left, top, right - 1, bottom - 1))) > 1e-3
    typed = options.get("width", "") if options.keys() <= _PLAIN and not is_cropped else ""
    if typed.startswith("{") and typed.endswith("}"):
        typed = typed[1:-1]
    if WHOLE_LINE.fullmatch(typed) and abs(width - mark.line_width) < 0.1 and share == 1:
        return figure
    whole_width = width / (right - left)
    text = f"\\parbox[b]{{{typed or _pt(whole_width)}}}{{{figure}}}"
    if share < 1:
        text = (
            f"\\makebox[{typed or _pt(width)}]{{\\parbox[b]{{{_pt(share * width)}}}{{{figure}}}}}"
        )
    if is_cropped:
        whole_height = (width / mark.aspect if is_stretched else height) / (bottom - top)
        across, down = (left, 1 - right), (1 - bottom, top)
        sides = [
            n
            for x, y in zip(across, down, strict=True)
            for n in (x * whole_width, y * whole_height)
        ]
        text = _cropped(text, sides, is_trimmed=mark.shown != WHOLE, clips=mark.clips)
    if is_stretched:
        text = f"\\resizebox{{{_pt(width)}}}{{{_pt(height)}}}{{{text}}}"
    if angle:
        origin = f"[origin={options['origin']}]" if "origin" in options else ""
        return f"\\rotatebox{origin}{{{options['angle']}}}{{{text}}}"
    if mark.depth > 0.1:
        return f"\\raisebox{{{_pt(-mark.depth)}}}{{{text}}}"
    return f"\\centerline{{{text}}}" if graphic.text.startswith("\\plotone") else text


def _cropped(text: str, sides: list[float], *, is_trimmed: bool, clips: bool) -> str:
    """`sides` are the lengths to take off the left, the bottom, the right and the top."""
    if is_trimmed:
        return f"\\{'clip' if clips else 'trim'}box{{{' '.join(map(_pt, sides))}}}{{{text}}}"
    lengths = " ".join(_pt(side - _SLACK) for side in sides)
    return f"\\trimbox{{{_pt(_SLACK)}}}{{\\clipbox{{{lengths}}}{{{text}}}}}"


def _pt(length: float) -> str:
    return f"{round(length, 1) + 0:g}pt"
