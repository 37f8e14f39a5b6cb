"""The lines that include a picture which a script makes, and the inputs to put in their place."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pgfpress import files
from pgfpress.adopt.manuscript import BEGIN, Source, packages
from pgfpress.adopt.scripts import figure_name
from pgfpress.build.install import back_up
from pgfpress.project import Project

_GRAPHIC = re.compile(
    r"\\includegraphics\*?\s*(?:\[(?P<options>(?:[^\[\]{}]|\{[^{}]*\})*)\])?\s*"
    r"\{(?P<path>(?:[^{}]|\{[^{}]*\})*)\}"
    r"|\\(?:input|import\s*\{[^{}]*\})\s*\{(?P<pgf>[^{}]*\.pgf)\}"
)
_WHOLE_LINE = re.compile(r"(1\.?0*)?\\(linewidth|textwidth|hsize|columnwidth)")
_LOADS_PGF = {"pgf.sty", "tikz.sty", "pgfplots.sty", "beamer.cls"}


@dataclass(frozen=True)
class Graphic:
    source: Source
    start: int
    end: int
    path: str
    options: tuple[str, ...]

    @property
    def name(self) -> str:
        return figure_name(self.path)


@dataclass(frozen=True)
class Edit:
    source: Source
    start: int
    end: int
    new: str  # empty where the line has to stay as it is
    remark: str = ""


def graphics(texts: Sequence[Source]) -> list[Graphic]:
    """Every picture that they include, the stock backend's .pgf files among them."""
    return [
        Graphic(
            source,
            *found.span(),
            path=re.sub(r'[{}"]', "", found["pgf"] or found["path"]).strip(),
            options=tuple(filter(None, map(str.strip, (found["options"] or "").split(",")))),
        )
        for source in texts
        for found in _GRAPHIC.finditer(source.live)
    ]


def edits(texts: Sequence[Source], figs: str, is_made: Callable[[str], bool]) -> list[Edit]:
    """One for each picture that is not yet an input from `figs`, and one to load PGF."""
    found = graphics(texts)
    changes = [
        _edit(graphic, figs, _obstacle(graphic, found, is_made))
        for graphic in found
        if os.path.normpath(graphic.path) != os.path.normpath(f"{figs}/{graphic.name}.pgf")
    ]
    needed = any(change.new for change in changes) and _LOADS_PGF.isdisjoint(packages(texts))
    return [*_load_pgf(texts), *changes] if needed else changes


def apply(project: Project, changes: Sequence[Edit]) -> list[Path]:
    """Change nothing but these spans, and return the backups of the files."""
    backups = []
    for source in dict.fromkeys(change.source for change in changes if change.new):
        text = source.text
        own = (change for change in changes if change.new and change.source == source)
        for change in sorted(own, key=lambda change: -change.start):
            text = text[: change.start] + change.new + text[change.end :]
        backups.append(back_up(project, source.path, source.path.read_bytes()))
        files.write(source.path.resolve(), text.encode(errors="surrogateescape"))
    return backups


def _obstacle(graphic: Graphic, found: list[Graphic], is_made: Callable[[str], bool]) -> str:
    if "#" in graphic.path or graphic.path.rpartition("/")[2].startswith("\\"):
        return "a macro gives its name"
    if not is_made(graphic.name):
        return "no script seems to save it"
    twins = [other for other in found if other.name == graphic.name]
    if len({os.path.dirname(os.path.normpath(twin.path)) for twin in twins}) > 1:
        return "a picture in another folder has its name; save one under a new name"
    if len({twin.options for twin in twins}) > 1:
        return "it is included at two sizes; save it under a second name for one"
    return ""


def _edit(graphic: Graphic, figs: str, obstacle: str) -> Edit:
    if obstacle:
        return Edit(graphic.source, graphic.start, graphic.end, "", obstacle)
    options = {key.strip(): value for key, _, value in (o.partition("=") for o in graphic.options)}
    width = options.pop("width", "").replace(" ", "")
    options.pop("keepaspectratio", None)
    new = f"\\input{{{figs}/{graphic.name}.pgf}}"
    if width and not _is_whole_line(width, graphic):
        new = f"\\parbox[b]{{{width}}}{{{new}}}"
    remark = f"{', '.join(options)} dropped: check the result" if options else ""
    return Edit(graphic.source, graphic.start, graphic.end, new, remark)


def _is_whole_line(width: str, graphic: Graphic) -> bool:
    """In a figure* of a two-column paper, \\columnwidth is half the line."""
    before = graphic.source.live[: graphic.start]
    in_wide_float = before.rfind("\\begin{figure*}") > before.rfind("\\end{figure*}")
    return bool(_WHOLE_LINE.fullmatch(width)) and not (in_wide_float and "column" in width)


def _load_pgf(texts: Sequence[Source]) -> Iterator[Edit]:
    """Last in the preamble, where it cannot clash with the options that others give xcolor."""
    for source in texts:
        if found := BEGIN.search(source.live):
            end = "\r\n" if "\r\n" in source.text else "\n"
            yield Edit(source, found.start(), found.start(), f"\\usepackage{{pgf}}{end}")
            return
