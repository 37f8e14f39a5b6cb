"""status.js, which tells an open proof page what `watch` is doing and what has gone wrong.

It is written apart from the page, so an error shows at once, and also when no page can be made.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pgfpress import files
from pgfpress.errors import PressError
from pgfpress.project import Project

INDEX = "index.html"


def proofs_folder(project: Project) -> Path:
    return project.build / "proofs"


def has_proofs(project: Project) -> bool:
    return (proofs_folder(project) / INDEX).exists()


def write_status(
    project: Project,
    errors: Sequence[PressError] = (),
    *,
    is_busy: bool = False,
    is_out_of_date: bool = False,
) -> None:
    """`is_out_of_date` says that the errors have kept the whole page from being updated."""
    problems: dict[str, dict[str, Any]] = {}
    for error in errors:  # one fault in a helper stops every figure that uses it
        problem = _problem(project, error)
        same = problems.setdefault(repr(problem), {**problem, "figures": []})
        same["figures"].append(error.figure or "")
    status = {"problems": list(problems.values()), "isBusy": is_busy, "isOutOfDate": is_out_of_date}
    files.write(proofs_folder(project) / "status.js", f"showStatus({json.dumps(status)});\n")


def _problem(project: Project, error: PressError) -> dict[str, str]:
    file = files.shown(error.file, project.root) if error.file else ""
    return {
        "file": file,
        "place": f"{file}:{error.line}" if file and error.line else file,
        "cause": error.cause,
        "remedy": error.remedy,
    }
