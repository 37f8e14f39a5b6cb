"""Typesets the manuscript in the project's copy, and measures each marked picture or figure."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pypdfium2 as pdfium

from pgfpress import files, limits
from pgfpress.adopt.alignment import mapped
from pgfpress.adopt.drawing import WHOLE, Box
from pgfpress.adopt.packages import how_to_install, missing_in
from pgfpress.adopt.project_copy import ProjectCopy
from pgfpress.probe.model import SP_PER_PT
from pgfpress.project import Document
from pgfpress.tex import log, process
from pgfpress.tex.process import latexmk_command
from pgfpress.tex.typeset import failure, mirror_folders

_PASSES = 3
_REPORT = re.compile(r"(?m)^@pgfpress\|(open|close|asked|file)\|(.*?)\r?$")


@dataclass
class Mark:
    """What TeX reported about one marked piece of material. Lengths are in pt."""

    key: str = ""  # empty for a picture outside any mark
    width: float = 0.0
    height: float = 0.0
    depth: float = 0.0
    line_width: float = 0.0  # it is 0 inside a box that is as wide as its content
    sheet: int = 0  # the page of the PDF that holds this material alone
    errors: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)  # each path at which TeX looks for the picture
    file: str = ""  # the picture that TeX took, from the document's folder
    page: int = 1
    clips: bool = False
    shown: Box = WHOLE  # the part of the picture that `trim` or `viewport` leaves
    aspect: float = 0.0  # of that part, before any scaling


@dataclass(frozen=True)
class Measurement:
    pdf: Path  # the manuscript's pages, with the marks' sheets among them
    marks: tuple[Mark, ...]
    errors: frozenset[str]

    def of(self, key: str) -> list[Mark]:
        return [mark for mark in self.marks if mark.key == key]

    def manuscript(self) -> tuple[bytes, int]:
        """The PDF without the sheets, and its number of pages."""
        stream = io.BytesIO()
        with pdfium.PdfDocument(self.pdf) as document:
            for sheet in sorted({mark.sheet for mark in self.marks if mark.sheet}, reverse=True):
                document.del_page(sheet - 1)
            document.save(stream)
            return stream.getvalue(), len(document)


def marked(key: object, material: str) -> str:
    return f"\\pgfpressmark{{{key}}}{{{material}}}"


def measure(copy: ProjectCopy, document: Document, sources: Mapping[Path, bytes]) -> Measurement:
    """Typeset the document with these files in place of its own.

    An error raises only if no PDF comes out, since many papers have errors that LaTeX survives.
    """
    process.require(document.engine)
    out, main = copy.scratch / "typeset", copy.of(document.main)
    pdf = out / f"{main.stem}.pdf"
    files.remove(pdf)
    mirror_folders(main.parent, out)
    files.write(out / "pgfpress-marks.tex", Path(__file__).with_name("marks.tex").read_bytes())
    options = ["-f", "-g", f"-outdir={out.as_posix()}", r"-usepretex=\input{pgfpress-marks.tex}"]
    options += [
        f"-jobname={main.stem}",
        "-e",
        f"$bibtex_fudge=0;$max_repeat={_PASSES}",
        f"./{main.name}",
    ]
    search = f"{out}{os.pathsep}{os.environ.get('TEXINPUTS', '')}"
    unmarked = {path: copy.of(path).read_bytes() for path in sources}
    copy.write(sources)
    try:
        command = latexmk_command(*options, engine=document.engine)
        env = process.for_bibtex(out) | {"TEXINPUTS": search}
        seconds = _PASSES * limits.TEX_PASS_SECONDS
        output = process.run(command, cwd=main.parent, env=env, timeout=seconds).output
    finally:
        copy.write(unmarked)
    if not pdf.is_file() or "Emergency stop" in output:
        error = failure(output, document.main, last=True)
        error.cause = f"the paper does not compile here: {copy.shown(error.cause)}"
        if missing := missing_in(error.cause):
            error.remedy = f"{how_to_install(missing)} `pgfpress doctor` lists all that is missing."
        elif len(set(_errors(output))) > 1:
            first = failure(output, document.main)
            place = f"{files.shown(str(first.file), copy.original)}:{first.line or 1}"
            error.remedy = f"Start with its first error, at {place}: {copy.shown(first.cause)}."
        raise error
    kept = copy.scratch / f"typeset-{len(os.listdir(copy.scratch))}.pdf"
    files.write(kept, pdf.read_bytes())
    text = pdf.with_suffix(".log").read_text("utf-8", "replace")
    return Measurement(kept, _marks(text), frozenset(_errors(text)))


def _errors(text: str) -> list[str]:
    return [error.message for error in log.errors(text)]


def _marks(text: str) -> tuple[Mark, ...]:
    marks: list[Mark] = []
    opened: list[tuple[Mark, int]] = []
    for report in _REPORT.finditer(text):
        kind, fields = report[1], report[2].split("|")
        if kind == "open" or (not opened and (kind == "asked" or not marks or marks[-1].key)):
            marks.append(Mark(fields[0] if kind == "open" else ""))
            opened += [(marks[-1], report.end())] * (kind == "open")
        mark = opened[-1][0] if opened else marks[-1]
        if kind == "close":
            *lengths, mark.sheet = map(int, fields)
            mark.width, mark.height, mark.depth, mark.line_width = (n / SP_PER_PT for n in lengths)
            mark.errors = _errors(text[opened.pop()[1] : report.start()])
        elif kind == "asked":
            name = re.sub(r'[{}"]', "", fields[0]).strip()
            mark.asked = [name, *(f + name for f in re.findall(r"\{([^{}]*)\}", fields[-1]))]
        elif kind == "file":
            _note_file(mark, *fields[:5])
    return tuple(marks)


def _note_file(mark: Mark, file: str, page: str, clip: str, shown: str, whole: str) -> None:
    mark.file, mark.clips = re.sub(r'[{}"]', "", file), bool(clip)
    mark.page = int(page) if page.isdecimal() else 1
    try:
        part, all_of_it = (_upright(corners) for corners in (shown, whole or shown))
        mark.aspect = (part[2] - part[0]) / (part[3] - part[1])
        mark.shown = mapped(part, all_of_it, WHOLE)
    except (ValueError, ZeroDivisionError):  # the file is missing, and has no corners
        pass


def _upright(corners: str) -> Box:
    """TeX counts upwards from the bottom, and a Box downwards from the top."""
    left, bottom, right, top = map(float, corners.split(","))
    return left, -top, right, -bottom
