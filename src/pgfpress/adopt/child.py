"""The guarded process in which adoption runs the author's code: one script, or one build.

It is started as `python -m pgfpress.adopt.child REQUEST`, and writes its answer beside REQUEST.
"""

from __future__ import annotations

import contextlib
import json
import os
import sys
import traceback
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import matplotlib

from pgfpress import files
from pgfpress.adopt.guard import confine
from pgfpress.errors import PressError

ANSWER = "answer.json"


def main(request_file: Path) -> None:
    request = json.loads(request_file.read_bytes())
    matplotlib.get_cachedir()  # makes the folder, which the guard would not allow
    attempts = confine(Path(request["scratch"]), Path(request["original"]))
    own_process = os.getpid()
    answer = _run_script(request, request_file.parent) if "script" in request else _build(request)
    if os.getpid() == own_process:
        files.write(request_file.with_name(ANSWER), json.dumps({**answer, "attempts": attempts}))


def _run_script(request: dict[str, Any], out: Path) -> dict[str, Any]:
    """Run a script under plain matplotlib, with the same folder and arguments as in a build."""
    script, root = request["script"], request["root"]
    os.chdir(request["cwd"])
    sys.argv = [script, *request["args"]]
    sys.path[:0] = [os.path.dirname(script), root]

    from pgfpress.adopt.recorder import Recorder
    from pgfpress.script import program
    from pgfpress.tracking import places

    recorder = Recorder(out, Path(root))
    recorder.start(request["style"])
    failure = ""
    try:
        program.execute(script, Path(script).read_bytes(), lambda *_: None, lambda _: None)
    except SystemExit as error:
        failure = f"it exits with {error.code!r}" if error.code else ""
    except PressError as error:
        failure = f"{error.cause}. {error.remedy}"
    except BaseException as error:
        frames = places.own_frames(traceback.walk_tb(error.__traceback__))
        place = "".join(f" at {frame.f_code.co_filename}:{line}" for frame, line in frames[-1:])
        failure = f"{type(error).__name__}: {' '.join(str(error).split())[:200]}{place}"
    if not failure:
        program.wait_and_run_handlers()
    saved = recorder.finish()
    program.close_files(Path(root))  # what is still in a buffer would otherwise go unnoticed
    return {"failure": failure, "saved": saved}


def _build(request: dict[str, Any]) -> dict[str, Any]:
    from pgfpress.adopt.figure_parts import digest_in_build
    from pgfpress.build.builder import Builder
    from pgfpress.project import load_project

    report = _Errors()
    numbers: dict[str, str] = {}
    try:
        project = load_project(Path(request["root"]))
        with contextlib.closing(Builder(project, report)) as builder:
            run = builder.runner.run

            def run_with_digests(plan: Any, tasks: Any, started: Any = lambda task: None) -> Any:
                """Have the very runs whose figures are installed say what they plot."""
                tasks = [replace(task, extract=digest_in_build) for task in tasks]
                for task, result, seconds in run(plan, tasks, started):
                    for name, output in result.outputs.items():
                        if isinstance(output.extra, str):
                            numbers[name] = output.extra
                    result.keeps_pictures = True
                    yield task, result, seconds

            builder.runner.run = run_with_digests  # type: ignore[method-assign]
            builder.build(request["names"])
    except PressError as error:
        report.error(error)
    return {"errors": report.errors, "numbers": numbers}


class _Errors:
    """A build's reporter that keeps the errors, each with the run that had just finished."""

    def __init__(self) -> None:
        self.errors: list[dict[str, str | None]] = []
        self._run: str | None = None

    def finished(self, stale: Any, written: Sequence[str], seconds: float) -> None:
        self._run = stale.script

    def error(self, error: PressError) -> None:
        text = str(PressError(error.cause, file=error.file, line=error.line))
        self.errors.append({"run": self._run, "figure": error.figure, "text": text})

    def _ignore(self, *args: Any, **kwargs: Any) -> None:
        """Progress, notes and warnings are for the author's own builds."""

    def __getattr__(self, name: str) -> Any:
        return self._ignore


if __name__ == "__main__":
    main(Path(sys.argv[1]))
