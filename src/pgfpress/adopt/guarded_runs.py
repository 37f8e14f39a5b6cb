"""Runs the author's code in the project's copy, and reports what it saved and what it touched."""

from __future__ import annotations

import json
import re
import sys
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pgfpress import files
from pgfpress.adopt.child import ANSWER
from pgfpress.adopt.drawing import Drawing
from pgfpress.adopt.project_copy import ProjectCopy
from pgfpress.errors import PressError
from pgfpress.project.model import Run
from pgfpress.tex import process

_ENVIRONMENT = {
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",
}


@dataclass(frozen=True)
class RunResult:
    run: Run
    drawings: tuple[Drawing, ...] = ()
    failure: str = ""  # why it did not reach its end
    overwrites: tuple[str, ...] = ()  # the existing files that it changed, or tried to
    writes: tuple[str, ...] = ()  # the other files that it wrote, besides its figures

    @property
    def fails_by_itself(self) -> bool:
        """Whether a build would fail in the same place, and so do nothing that is untried."""
        is_stopped = self.overwrites or re.search(r"PermissionError|write outside", self.failure)
        return bool(self.failure) and not is_stopped

    @property
    def obstacle(self) -> str:
        """Why this run does not make all its figures, if it does not."""
        if self.overwrites:
            return f"tries to overwrite {listed(self.overwrites)}"
        return self.failure and f"fails: {self.failure}"


@dataclass(frozen=True)
class BuildError:
    run: str | None  # the name of the run that had just finished
    figure: str | None
    text: str


@dataclass(frozen=True)
class BuildResult:
    errors: list[BuildError]
    numbers: dict[str, str]  # for each figure that was drawn, the digest of what it plots


def try_run(copy: ProjectCopy, run: Run, seconds: float, style: str) -> RunResult:
    """Run a script once under plain matplotlib, and put the copy back as it was.

    `style` is the text of a matplotlibrc, which the script starts from.
    """
    default = run.script.parent if run.script.suffix == ".ipynb" else copy.original
    request = {"script": str(copy.of(run.script)), "cwd": str(copy.of(run.cwd or default))}
    answer = _ask(copy, {**request, "args": run.args, "style": style}, seconds)
    changes = copy.restore()
    drawings = tuple(
        Drawing.from_json(run, copy.original_of(Path(entry["path"])), entry)
        for entry in answer.get("saved", ())
    )
    figures = {files.shown(drawing.path, copy.original) for drawing in drawings}
    refused = (files.shown(path, copy.original) for path in answer.get("attempts", ()))
    refused = ("files that it names to another program" if n == "." else n for n in refused)
    return RunResult(
        run,
        drawings,
        copy.shown(answer["failure"]),
        overwrites=tuple(dict.fromkeys([*changes.changed, *refused])),
        writes=tuple(name for name in changes.written if name not in figures),
    )


def try_build(copy: ProjectCopy, names: Sequence[str], seconds: float) -> BuildResult:
    """Build these scripts in the copy."""
    answer = _ask(copy, {"names": names}, seconds)
    if "errors" not in answer:
        return BuildResult([BuildError(None, None, answer["failure"])], {})
    errors = [BuildError(e["run"], e["figure"], copy.shown(e["text"])) for e in answer["errors"]]
    return BuildResult(errors, answer["numbers"])


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")


def _ask(copy: ProjectCopy, request: dict[str, Any], seconds: float) -> dict[str, Any]:
    folder = copy.scratch / uuid.uuid4().hex[:8]
    places = {"scratch": copy.scratch, "original": copy.original, "root": copy.root}
    files.write(folder / "request.json", json.dumps({**request, **places}, default=str))
    temporary = copy.scratch / "tmp"
    temporary.mkdir(exist_ok=True)
    env = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary))
    env |= _ENVIRONMENT
    command = [sys.executable, "-P", "-m", "pgfpress.adopt.child", str(folder / "request.json")]
    try:
        finished = process.run(command, cwd=copy.root, env=env, timeout=seconds)
    except PressError as error:  # it was killed, or ran out of time
        remedy = " (`timeout` in pgfpress.toml sets that)" * ("not finish" in error.cause)
        return {"failure": error.cause.replace(sys.executable, "it") + remedy}
    if not (folder / ANSWER).is_file():
        last = "".join(f": {line}" for line in finished.output.strip().splitlines()[-1:])
        return {"failure": f"its process ends with code {finished.code}{last}"}
    answer: dict[str, Any] = json.loads((folder / ANSWER).read_bytes())
    if answer.get("failure", "").startswith("it exits") and finished.output.strip():
        lines = finished.output.strip().splitlines()
        telling = (line for line in reversed(lines) if re.match(r"(?i)usage|.*error", line))
        answer["failure"] += f" ({next(telling, lines[-1]).strip()[:200]})"
    # Only the kernel stops another program's write, and the script may ignore that it failed.
    if answer.get("failure") == "" and (
        denied := re.search(r".*Permission denied", finished.output)
    ):
        answer["failure"] = f"a program that it starts tries to write outside: {denied[0][:200]}"
    return answer
