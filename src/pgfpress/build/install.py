"""Puts generated files into figs/, and takes them out, without losing anything of the user's."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from pathlib import Path

from pgfpress import files, generated
from pgfpress.errors import PressError
from pgfpress.project import Document, Project
from pgfpress.script.job import Output

Warn = Callable[[str], None]


def install(project: Project, document: Document, output: Output, warn: Warn) -> dict[str, str]:
    """Write one output, and return the hash of each of its files.

    New sidecars have new names and go first, so replacing the one text file switches the whole
    figure at once. The old sidecars are leftovers from then on.
    """
    contents = {**output.sidecars, output.filename: output.content}
    for name, content in contents.items():
        replace(project, document.figs / name, content, warn)
    return {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}


def replace(project: Project, path: Path, content: bytes | None, warn: Warn) -> None:
    """Write a generated file, or with None remove it."""
    if path.is_file() and (old := path.read_bytes()) != content:
        stamp = generated.read_stamp(old)
        if stamp and stamp.format > generated.FORMAT:
            raise PressError("was written by a newer pgfpress", "Upgrade pgfpress.", file=path)
        ours = stamp.intact if stamp else generated.sidecar_intact(path.name, old)
        if not ours and not path.name.endswith(files.PARTIAL):
            backup = back_up(project, path, old)
            how = "was edited by hand" if stamp else "was not written by pgfpress"
            shown = files.shown(path, project.root)
            warn(f"{shown} {how}; it is backed up as {files.shown(backup, project.root)}")
    if content is None:
        files.remove(path)
    else:
        files.write(path, content)


def back_up(project: Project, path: Path, content: bytes) -> Path:
    """Outside build/, which people delete without a thought."""
    folder = project.root / ".pgfpress" / "backups"
    backup = folder / f"{path.stem}-{hashlib.sha256(content).hexdigest()[:8]}{path.suffix}"
    files.write(folder / ".gitignore", "*\n")
    files.write(backup, content)
    return backup
