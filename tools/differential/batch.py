"""Draws some scripts with plain matplotlib and as the figures of one paper, and compares them."""

from __future__ import annotations

import contextlib
import re
import shutil
import subprocess
import sys
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pypdfium2
from PIL import Image

from tools.differential.compare import Difference, differences, is_only_scaled
from tools.differential.page import Page
from tools.differential.scripts import Script

GUARD_OFF = """\
import pgfpress.layout.meaning as m; m.differences = lambda *a, **k: []
import pgfpress.layout.ties as t; t.tie = lambda *a, **k: []
"""
# Each figure is a page of its own size, with a margin in which stray ink would show.
_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}\usepackage{lmodern,pgf}
\hoffset=\dimexpr20pt-1in\relax \voffset=\hoffset
\newcommand\ship{\pdfpagewidth=\dimexpr\wd0+40pt\relax
  \pdfpageheight=\dimexpr\ht0+\dp0+40pt\relax \shipout\box0}
"""
_FIGURE = r"""\setbox0\hbox{\begin{minipage}{%(slot)dpt}\fontsize{%(caption)d}{12}\selectfont
\IfFileExists{figs/%(name)s.pgf}{\input{figs/%(name)s.pgf}}{Not built.}\end{minipage}}\ship
"""
_FAILURE = re.compile(r"failed|could not be|raised|Error\b|Traceback")
_PICTURE_WIDTH = 900  # pixels for each of the two figures


@dataclass(frozen=True)
class Result:
    seed: int
    idioms: list[str]
    differences: list[Difference]
    text: float | None = None  # the usual size in our PDF
    only_scaled: bool = False
    said: str = ""  # by the build, of this figure


def run(scripts: Sequence[Script], out: Path, *, guard_off: bool = False) -> Iterator[Result]:
    """For a script with a difference, `out` gets its source, the reasons and a picture."""
    root = out / "paper"
    log = _build(scripts, root, GUARD_OFF if guard_off else "")
    with pypdfium2.PdfDocument(_typeset(root)) as paper:
        for script, page in zip(scripts, paper, strict=True):
            said = [line.strip() for line in log if re.search(rf"\b{script.name}\b", line)]
            is_built = (root / "tex/figs" / f"{script.name}.pgf").exists()
            try:
                with pypdfium2.PdfDocument(draw_plainly(script.source, root, script.name)) as own:
                    result = _judge(script, own[0], page if is_built else None, said)
                    _keep(script, result, own[0], page, out)
            except Exception as error:  # a fault of this tool fails one seed, and the run goes on
                result = Result(script.seed, script.idioms, [Difference("tool", repr(error))])
            yield result


def draw_plainly(source: str, folder: Path, name: str) -> Path:
    """Run a script that saves NAME.pdf, in this process, from matplotlib's own settings."""
    with contextlib.chdir(folder), mpl.rc_context(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        mpl.rcdefaults()
        plt.switch_backend("agg")
        try:
            exec(compile(source, f"{name}.py", "exec"), {})
        finally:
            plt.close("all")
    return folder / f"{name}.pdf"


def _build(scripts: Sequence[Script], root: Path, prelude: str) -> list[str]:
    """Return the lines that the build printed."""
    shutil.rmtree(root, ignore_errors=True)
    for folder in ("tex", "figsrc"):
        (root / folder).mkdir(parents=True)
    body = ""
    for script in scripts:
        (root / "figsrc" / f"{script.name}.py").write_text(prelude + script.source)
        body += _FIGURE % {"name": script.name, "slot": script.slot, "caption": script.caption}
    (root / "tex/main.tex").write_text(f"{_PREAMBLE}\\begin{{document}}\n{body}\\end{{document}}\n")
    with open(root / "build.log", "w") as log:
        command = [sys.executable, "-m", "pgfpress", "build", "-j", "1"]
        subprocess.run(command, cwd=root, stdout=log, stderr=subprocess.STDOUT)
    return (root / "build.log").read_text().splitlines()


def _typeset(root: Path) -> Path:
    command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "main.tex"]
    if subprocess.run(command, cwd=root / "tex", capture_output=True).returncode:
        raise SystemExit(f"the paper does not compile: see {root / 'tex/main.log'}")
    return root / "tex/main.pdf"


def _judge(
    script: Script, own: pypdfium2.PdfPage, page: pypdfium2.PdfPage | None, said: list[str]
) -> Result:
    if page is None:
        return Result(script.seed, script.idioms, [Difference("not built", "; ".join(said))])
    theirs, ours = Page(own), Page(page)
    found = differences(script.parts, theirs, ours)
    found += [Difference("failure", line) for line in said if _FAILURE.search(line)]
    if _has_ink_outside(page, ours):
        found.append(Difference("spill", "something is printed outside the figure"))
    notes = "; ".join(
        line for line in said if f"{script.name}: " in line and "building" not in line
    )
    only_scaled = is_only_scaled(theirs, ours)
    return Result(script.seed, script.idioms, found, ours.usual_text_size(), only_scaled, notes)


def _has_ink_outside(page: pypdfium2.PdfPage, ours: Page) -> bool:
    pixels = np.array(page.render().to_pil().convert("L"))[::-1]  # one for each bp, from below
    left, bottom, right, top = (round(edge) for edge in ours.box)
    pixels[max(bottom - 3, 0) : top + 3, max(left - 3, 0) : right + 3] = 255
    return bool(pixels.min() < 200)


def _keep(
    script: Script, result: Result, own: pypdfium2.PdfPage, page: pypdfium2.PdfPage, out: Path
) -> None:
    source, reasons, picture = (out / f"{script.name}.{end}" for end in ("py", "txt", "png"))
    if not result.differences:  # an earlier run may have found one
        for path in (source, reasons, picture):
            path.unlink(missing_ok=True)
        return
    slot = f"# In a slot of {script.slot} pt, with text of {script.caption} pt.\n"
    source.write_text(slot + script.source)
    reasons.write_text("".join(f"{kind}: {reason}\n" for kind, reason in result.differences))
    halves = [each.render(_PICTURE_WIDTH / each.get_width()).to_pil() for each in (own, page)]
    both = Image.new("RGB", (2 * _PICTURE_WIDTH + 20, max(h.height for h in halves)), "grey")
    both.paste(halves[0], (0, 0))
    both.paste(halves[1], (_PICTURE_WIDTH + 20, 0))
    both.save(picture)
