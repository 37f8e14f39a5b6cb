"""Compile what the remote will hold, in an empty folder, the way Overleaf does."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from pathlib import Path

from pgfpress import files
from pgfpress.decoding import decode
from pgfpress.errors import PressError
from pgfpress.overleaf.content import printable
from pgfpress.overleaf.git import TOKEN
from pgfpress.overleaf.scope import is_rc, is_safe
from pgfpress.project import Document
from pgfpress.tex import log, process
from pgfpress.tex.typeset import ENGINE_FLAGS

FREE_SECONDS, PAID_SECONDS = 10, 240  # second-hand


def trial_compile(
    paper: Document, project: Mapping[str, bytes], say: Callable[[str], None]
) -> None:
    main = paper.main.name
    if main not in project:
        say(f"not compiled: the project on Overleaf has no {main}; --authored would send it")
        return
    if "output.pdf" in project:
        cause = "the project on Overleaf holds a file named output.pdf, which breaks its compiles"
        raise PressError(cause, "Rename it there, or push with --no-compile.")
    if any(map(is_rc, project)):
        say("the project's latexmkrc is not run here, so Overleaf's compile may differ")
    with files.scratch() as scratch:
        root = scratch / "project"
        for name, data in project.items():
            if is_safe(name) and not is_rc(name):
                files.write(root / name, data)
        # Nothing that only this machine has may be found, and the manuscript sees no token.
        env = {**process.bare(scratch / "none"), TOKEN: ""}
        start = time.perf_counter()
        finished = process.run(_command(root, main, paper.engine), cwd=root, env=env)
        seconds = time.perf_counter() - start
        if finished.code != 0 or not (root / "output.pdf").is_file():
            raise _failure(root, finished.output)
    say(f"compiled as Overleaf does, with {paper.engine}, in {seconds:.1f} s{_verdict(seconds)}")


def _command(root: Path, main: str, engine: str) -> list[str]:
    """Overleaf's command, but with no rc file, and with the place of each error in the log."""
    return [
        *("latexmk", "-norc", "-cd", "-jobname=output", f"-auxdir={root}", f"-outdir={root}"),
        *("-synctex=1", "-interaction=batchmode", "-file-line-error", "-f"),
        *(ENGINE_FLAGS[engine], str(root / main)),
    ]


def _verdict(seconds: float) -> str:
    for limit, plan in ((PAID_SECONDS, "paid plans"), (FREE_SECONDS, "the free plan")):
        if seconds > limit:
            return f", which is over the {limit} s reported for {plan}"
    return ""


def _failure(root: Path, output: str) -> PressError:
    path = root / "output.log"
    errors = log.errors(decode(path.read_bytes())) if path.is_file() else []
    remedy = "Correct it on Overleaf, or here and send it with --authored"
    if not errors:  # BibTeX's, say, which latexmk sums up
        summary = output.partition("Collected error summary")[2].splitlines()[1:2]
        errors = [log.TexError("".join(summary).strip() or "latexmk made no PDF", None, None)]
    elif log.missing_file(errors[0]):
        remedy = "Put the file in the manuscript's folder and send it with --authored"
    first = errors[0]
    return PressError(
        printable(f"the project would not compile on Overleaf: {first.message}"),
        f"Nothing was pushed. {remedy}; --no-compile pushes regardless.",
        file=first.file and files.shown(first.file, root),
        line=first.line,
    )
