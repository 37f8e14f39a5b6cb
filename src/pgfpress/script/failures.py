"""Turns a script's exception into a short error, with the calls that led to it."""

from __future__ import annotations

import itertools
import os
import sys
import traceback

from pgfpress import files
from pgfpress.errors import PressError
from pgfpress.script.job import Job
from pgfpress.tracking import places

_MOST_CALLS = 12


def explain(error: BaseException, job: Job) -> PressError:
    frames = places.own_frames(traceback.walk_tb(error.__traceback__))
    calls = [(frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in frames]
    file: str
    line: int | None
    if isinstance(error, PressError) and error.file:
        file, line, calls = error.file, error.line, calls if len(calls) > 1 else []
    elif isinstance(error, SyntaxError) and error.filename and os.path.isabs(error.filename):
        file, line = error.filename, error.lineno
    else:
        file, line, _ = calls.pop() if calls else (str(job.script), None, "")
    cause, remedy = _cause_and_remedy(error, job)
    callers = [
        f"called from {files.shown(file, job.project.root)}:{line}"
        + ("" if function == "<module>" else f", in {function}")
        for (file, line, function), _ in itertools.groupby(reversed(calls))
    ]
    if len(callers) > _MOST_CALLS:
        callers[_MOST_CALLS - 3 : -2] = ["…"]
    remedy = "\n  ".join(filter(None, [*callers, remedy]))
    return PressError(cause, remedy, file=file, line=line, figure=job.script.stem)


def _cause_and_remedy(error: BaseException, job: Job) -> tuple[str, str]:
    if isinstance(error, PressError):
        return error.cause, error.remedy
    text = str(error.msg if isinstance(error, SyntaxError) else error).strip()
    cause = f"{type(error).__name__}: {' '.join(text.splitlines()[:4])[:400]}".rstrip(": ")
    run = f"`pgfpress run {files.shown(job.script, job.project.root)}"
    if isinstance(error, SystemExit):
        remedy = "Let it run to its end."
        if error.code == 2 and "argparse" in sys.modules:
            remedy = "If it needs arguments, give them in a [[run]] entry of pgfpress.toml."
        return f"the script exited with {error.code!r}", remedy
    if isinstance(error, ModuleNotFoundError):
        return cause, f"Install it: `{sys.executable} -m pip install PACKAGE`."
    if isinstance(error, FileNotFoundError):
        folder = files.relative(job.folder, job.project.root)
        where = "the project's root" if folder == "." else f"{folder}/"
        return cause, f"The script runs from {where}, so paths start there; [[run]] can set `cwd`."
    if isinstance(error, EOFError) and "reading a line" in text:
        return cause, f"A build cannot ask for input, but {run}` can."
    return cause, f"Correct the script there. {run} --pdb` stops at the error."
