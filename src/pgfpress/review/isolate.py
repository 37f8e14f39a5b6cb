"""Typeset the real manuscript, and take each figure out of it as a PDF of its own."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import pypdfium2 as pdfium

from pgfpress import files, generated
from pgfpress.errors import PressError
from pgfpress.probe import references
from pgfpress.probe.walker import PREFIX, stage
from pgfpress.project import Document, Project
from pgfpress.review import pages
from pgfpress.review.printed import font_names, mark_scales
from pgfpress.tex import log, process
from pgfpress.tex.typeset import failure

FIGURE_SUFFIXES = (".pgf", ".tikz")
_UNRESOLVED = re.compile(r"Warning: (?:(?:Hyper r|R)eference|Citation) .* undefined")
_SUBSTITUTION = re.compile(r"Font shape `(\S+)' undefined\s+\(Font\)\s+using `(\S+)' instead")
_LOST = re.compile(r"Missing character: There is no (.*?) in font ([^\s:;!]*)")
# The dates and font names in the PDF then depend on nothing but its content.
_TIMELESS = {"SOURCE_DATE_EPOCH": "0"}


@dataclass
class Isolated:
    """One figure, and what setting it in the manuscript showed."""

    pdf: bytes = b""
    error: str = ""  # TeX's first, if it had any
    scale: tuple[float, float] = (1.0, 1.0)  # by which the manuscript scales it
    strangers: set[str] = field(default_factory=set)  # PDF fonts of families not the document's
    substitutions: dict[str, str] = field(default_factory=dict)  # the shape asked for, and used
    lost: list[tuple[str, str]] = field(default_factory=list)  # a character, and its font


@dataclass
class Isolation:
    figures: dict[str, Isolated] = field(default_factory=dict)  # in the document's order
    captions: dict[str, bytes] = field(default_factory=dict)  # PDFs, by `Slot.caption`
    fonts: set[str] = field(default_factory=set)  # those on the manuscript's own pages


def isolate(
    project: Project,
    document: Document,
    out: Path,
    replacements: Mapping[str, bytes] | None = None,
) -> dict[str, Path]:
    """Write out/NAME.pdf for every generated figure.

    `replacements` maps names of files in figs/ to content that is used in their place.
    """
    written = {}
    for name, figure in typeset_figures(document, replacements or {}).figures.items():
        if figure.error:
            remedy = "Run `pgfpress build`, and check that the manuscript compiles."
            file = files.shown(document.main, project.root)
            raise PressError(f"LaTeX: {figure.error}", remedy, file=file, figure=name)
        written[name] = out / f"{name}.pdf"
        files.write(written[name], figure.pdf)
    return written


def figure_files(document: Document) -> dict[str, Path]:
    """The generated figures on disk, by name."""
    found = generated.stamps(document.figs)
    return {path.stem: path for path in found if path.suffix in FIGURE_SUFFIXES}


def typeset_figures(
    document: Document, replacements: Mapping[str, bytes], *, captions: bool = False
) -> Isolation:
    """One pass does, unless a figure or a wanted caption holds a reference."""
    with files.scratch() as out:
        names = _stage(document, out, replacements, captions)
        if not names:
            return Isolation()
        output = run_pass(document, out, "isolate.tex")
        for attempt in range(3):
            if not any(_UNRESOLVED.search(part) for _, _, part in _sections(output)):
                break
            if attempt == 0 and not any(
                name.endswith(".bbl") for name in references.collect(document, out)
            ):  # an empty one would hide a .bbl beside the main file
                files.remove(out / f"{document.main.stem}.bbl")
            output = run_pass(document, out, "isolate.tex")
        with pdfium.PdfDocument(out / f"{document.main.stem}.pdf") as pdf:
            found = _read(pdf, output)
    if set(names) - found.figures.keys():
        raise failure(output, document.main, last=True)
    found.figures = {name: figure for name, figure in found.figures.items() if name in names}
    return found


def run_pass(document: Document, out: Path, driver: str) -> str:
    """Run one of our .tex files in a staged folder. An error stops it only if no PDF comes out."""
    files.write(out / f"pgfpress-{driver}", Path(__file__).with_name(driver).read_bytes())
    pdf = out / f"{document.main.stem}.pdf"
    files.remove(pdf)
    command = [document.engine, "-interaction=nonstopmode", "-no-shell-escape", "-file-line-error"]
    command += [f"-jobname={pdf.stem}", f"-output-directory={out}", f"\\input{{pgfpress-{driver}}}"]
    # Not every engine looks for images in its output folder.
    search = f"{out}{os.pathsep}{os.environ.get('TEXINPUTS', '')}"
    output = process.run(
        command, cwd=document.folder, env={"TEXINPUTS": search, **_TIMELESS}
    ).output
    if not pdf.is_file() or not pdf.read_bytes().rstrip().endswith(b"%%EOF"):
        raise failure(output, document.main, last=True)
    return output


def _stage(
    document: Document, out: Path, replacements: Mapping[str, bytes], captions: bool
) -> list[str]:
    stage(document, out)
    contents = {name: path.read_bytes() for name, path in figure_files(document).items()}
    for name, content in replacements.items():
        files.write(out / document.figs_prefix / name, content)
        if (path := PurePosixPath(name)).suffix in FIGURE_SUFFIXES:
            contents[path.stem] = content
    for number, content in enumerate(contents.values(), 1):
        files.write(out / f"pgfpress-copy-{number}.tex", content)
    files.write(out / "pgfpress-names.txt", "".join(f"{name}\n" for name in contents) + "\n")
    if captions:
        files.write(out / "pgfpress-captions.txt", "\n")
    return list(contents)


def _sections(output: str) -> Iterator[tuple[str, str, str]]:
    """Each figure or caption: which of the two, its name or text, and what TeX said meanwhile."""
    _, *parts = re.split(rf"(?m)^{re.escape(PREFIX)}(figure|caption)\|(.*)$", output)
    for kind, name, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        said, _, after = rest.partition(f"{PREFIX}end|")
        yield kind, name, "\n".join([said, *re.findall(r"(?m)^.*\|strangers$", after)])


def _read(pdf: pdfium.PdfDocument, output: str) -> Isolation:
    found = Isolation()
    ours = {int(index) for index in re.findall(r"@pgfpress\|page\|(\d+)", output)}
    scales: dict[int, tuple[float, float]] = {}
    for index in set(range(len(pdf))) - ours:
        found.fonts |= font_names(pdf[index])
        scales |= mark_scales(pdf[index])
    substitutions = dict(_SUBSTITUTION.findall(output))
    for kind, name, said in _sections(output):
        own = {what: int(i) for i, what in re.findall(r"@pgfpress\|page\|(\d+)\|(\w+)", said)}
        if own.get(kind, len(pdf)) >= len(pdf):
            continue
        if kind == "caption":
            text = re.sub(r"^\\ignorespaces ", "", name).strip()
            found.captions.setdefault(text, pages.extract(pdf, [own[kind]]))
            continue
        shapes = re.findall(r"@pgfpress\|shape\|(.*)", said)
        found.figures[name] = Isolated(
            pdf=pages.extract(pdf, [own[kind]]),
            error=next((error.message for error in log.errors(said)), ""),
            scale=scales.get(len(found.figures) + 1, (1.0, 1.0)),
            strangers=font_names(pdf[own["strangers"]]) if "strangers" in own else set(),
            substitutions={s: substitutions[s] for s in shapes if s in substitutions},
            lost=[lost for lost in dict.fromkeys(_LOST.findall(said)) if lost[1] != "nullfont"],
        )
    return found
