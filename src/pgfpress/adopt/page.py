"""Writes the web page that shows each picture beside the figure that took its place."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterator
from pathlib import Path

import jinja2

from pgfpress.adopt.images import read_image
from pgfpress.adopt.measurement import Mark, Measurement
from pgfpress.adopt.scratch_adoption import ScratchAdoption
from pgfpress.errors import PressError

NAME = "index.html"
_PIXELS_PER_PT = 2.5


def before_and_after(done: ScratchAdoption) -> Iterator[tuple[str, bytes]]:
    """The page, and the whole paper as it was and as it is, each with its file's name."""
    root, after = done.setup.root, done.after if done.taken else None
    papers = {}
    for name, measurement in (("before.pdf", done.before), ("after.pdf", after)):
        if measurement:
            content, papers[name] = measurement.manuscript()
            yield name, content
    taken = [
        {
            "picture": match.picture,
            "doubt": match.doubt,
            "figure": done.figure(match),
            "run": match.drawing.run.name(root),
            "before": _printed(done.before, match.picture.mark),
            "after": _printed(after, done.printed(match)),
        }
        for match in done.taken
        if after
    ]
    left = [
        {
            "picture": each.picture,
            "reason": each.reason,
            "before": each.picture.image and _printed(done.before, each.picture.mark),
            "drawing": each.drawing and _image(each.drawing.file, 1, each.picture.mark),
        }
        for each in done.left
    ]
    template = Path(__file__).with_name("page.html.j2").read_text("utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    title = done.setup.document.main.name
    text = environment.from_string(template).render(
        title=title, papers=papers, taken=taken, left=left
    )
    yield NAME, text.encode(errors="replace")


def _printed(measurement: Measurement, mark: Mark) -> dict[str, object] | None:
    return _image(measurement.pdf, mark.sheet, mark) if mark.sheet else None


def _image(file: Path, page: int, mark: Mark) -> dict[str, object] | None:
    """An image inside the page itself, as wide as the mark is printed."""
    side = round(_PIXELS_PER_PT * (mark.width * (mark.height + mark.depth)) ** 0.5)
    stream = io.BytesIO()
    try:
        read_image(file, page, max(side, 50)).save(stream, format="png", compress_level=3)
    except PressError:
        return None
    return {"data": base64.b64encode(stream.getvalue()).decode(), "width": round(mark.width, 1)}
