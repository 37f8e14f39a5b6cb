"""Writes the pictures that a script saves and that a document still includes as pictures."""

from __future__ import annotations

import hashlib
from collections.abc import Callable

from pgfpress import files
from pgfpress.build import install
from pgfpress.build.plan import Plan
from pgfpress.build.records import Record
from pgfpress.script.job import Result


def install_pictures(
    plan: Plan, old: Record | None, result: Result, warn: Callable[[str], None]
) -> list[str]:
    """Write each such picture that is out of date, and return their paths from the root.

    All of them are added to `result.written`, so that an edit makes their script stale.
    """
    project, paths = plan.project, []
    for name, content in result.pictures.items():
        if content is None:
            continue
        path, drawn = project.root / name, hashlib.sha256(content).hexdigest()
        on_disk = plan.prints.file(path)
        was_drawn = old.pictures.get(name) if old else None
        was_written = old.written.get(name) if old else None
        # `adopt` leaves a picture alone if it is not what its script draws, as after retouching.
        # Such a picture stays until the script draws something new.
        is_unchanged = (was_drawn, was_written) == (drawn, on_disk)
        is_kept = is_unchanged or (result.keeps_pictures and path.is_file())
        if not is_kept and on_disk != drawn:
            if path.is_file() and on_disk != was_drawn:
                install.keep_copy(project, path, "is replaced by what its script now saves", warn)
            files.write(path.resolve(), content)
            paths.append(name)
        result.written[name] = on_disk if is_kept else drawn
    return paths
