"""The files of a folder that are its owner's own work."""

from __future__ import annotations

import os
from pathlib import Path

_FOREIGN = {"build", "node_modules", "site-packages", "__pycache__", "texmf", "texmf-dist"}
_ENVIRONMENT_SIGNS = {"pyvenv.cfg", "conda-meta"}
_SUFFIXES = (".tex", ".py", ".ipynb")
_LARGEST_BYTES = 50_000_000


def own_files(root: Path) -> list[Path]:
    """Manuscripts, Python files and notebooks, outside hidden folders and environments."""
    found = []
    for folder, folders, names in os.walk(root):
        if folder != str(root) and _ENVIRONMENT_SIGNS & {*folders, *names}:
            folders.clear()
            continue
        folders[:] = (name for name in folders if name not in _FOREIGN and name[0] != ".")
        found += [Path(folder, n) for n in names if n.lower().endswith(_SUFFIXES) and n[0] != "."]
    return sorted(p for p in found if p.is_file() and p.stat().st_size < _LARGEST_BYTES)


def is_tex(path: Path) -> bool:
    return path.suffix.lower() == ".tex"


def looks_spare(path: Path, root: Path) -> bool:
    """Whether its name says that it is an old copy or a sample."""
    spelled = "".join(c if c.isalpha() else " " for c in str(path.relative_to(root)).lower())
    words = "old bak backup backups copy archive orig unused diff template sample example examples"
    return not set(spelled.split()).isdisjoint(words.split())
