"""The manuscript as a zip, for Overleaf's free plan, which has no git."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from pgfpress import files
from pgfpress.archives import zipped
from pgfpress.errors import PressError
from pgfpress.overleaf.pull import require_resolved
from pgfpress.overleaf.rules import check_limits
from pgfpress.overleaf.scope import read_local
from pgfpress.project import Project


def export_zip(
    project: Project, out: Path, *, generated_only: bool, say: Callable[[str], None]
) -> None:
    """Write the same bytes for the same files. The caller has checked that no figure is stale."""
    if out.is_dir() or out.suffix.lower() != ".zip":
        cause = "is a folder" if out.is_dir() else "is not the name of a zip file"
        raise PressError(cause, "Give a file such as --out paper.zip.", file=out)
    local = read_local(project, {})
    members = dict(local.generated)
    if not generated_only:
        require_resolved(local)
        members |= {n: data for n, data in local.authored.items() if not n.lower().endswith(".zip")}
    if not members:
        raise PressError("there are no generated files to export", "Run `pgfpress build` first.")
    check_limits(members, members)
    files.write(out, zipped(members))
    say(f"wrote {out} ({len(members)} file{'s' * (len(members) != 1)})")
    if generated_only:
        say(f"Unpack it, and upload the files into {project.paper.figs_prefix}/ on Overleaf.")
        return
    say("Upload it to Overleaf as a new project.")
    if project.paper.engine != "pdflatex":
        say(f"Then choose {project.paper.engine} as the compiler in the project's settings.")
