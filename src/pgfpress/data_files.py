"""The files that count as a script's data when nobody could see what it read."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

MOST_FILES, MOST_BYTES = 10_000, 5 * 10**9  # of one folder, beyond which it is not followed
# Editing the manuscript must not run a script, and logs and vector pictures differ on every run.
NOT_DATA = re.compile(
    r"(\.(tex|bib|cls|sty|bst|aux|bbl|blg|bcf|fls|fdb_latexmk|log|out|toc|lof|lot|nav|snm|xdv|dvi"
    r"|run\.xml|synctex(\.gz)?|pdf|eps|ps|svg|pgf|md|ipynb|pyc)|~|^pgfpress\.toml)$",
    re.IGNORECASE,
)
_NOT_DATA_FOLDERS = ("__pycache__", "node_modules")
_ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")


class DataFiles:
    def __init__(self, root: Path, skipped: Collection[Path]) -> None:
        """`skipped` has the project's scripts, and the folders that pgfpress writes to."""
        self.too_large: set[str] = set()  # the folders that could not be followed
        self._root = root
        self._skipped = skipped

    def named_by(self, name: str) -> list[Path]:
        """The data files below a folder, or the files of any kind that match a pattern."""
        import glob

        if (self._root / name).is_dir():
            return list(self._below(self._root / name))
        found = []
        for match in glob.glob(name, root_dir=self._root, recursive=True):
            path = self._root / match
            is_skipped = any(path.is_relative_to(other) for other in self._skipped)
            # What TeX leaves beside a source changes whenever the paper is typeset.
            is_from_tex = NOT_DATA.search(match) and path.with_suffix(".tex").exists()
            if path.is_file() and not is_skipped and (path.suffix == ".tex" or not is_from_tex):
                found.append(path)
        return found

    def _below(self, top: Path) -> Iterator[Path]:
        if top in self._skipped:
            return
        if top != self._root and not any(path.is_relative_to(top) for path in self._skipped):
            yield from self._within_limits(top)
            return
        for path in _entries(top):
            if path.is_dir():
                yield from self._below(path)
            elif path.is_file() and path not in self._skipped:
                yield path

    def _within_limits(self, top: Path) -> list[Path]:
        found: list[Path] = []
        waiting, size = [top], 0
        seen = {self._root, *self._root.parents}  # links may lead in circles
        while waiting:
            folder = waiting.pop()
            if folder.resolve() not in seen:
                seen.add(folder.resolve())
                entries = _entries(folder)
                waiting += filter(Path.is_dir, entries)
                more = list(filter(Path.is_file, entries))
                found += more
                size += sum(path.stat().st_size for path in more)
            if len(found) > MOST_FILES or size > MOST_BYTES:
                self.too_large.add(str(top))
                return []
        return found


def group_of(name: str) -> str:
    """A file's top folder and suffix, such as "data/.csv".

    Of all the files that appear in a project, only those that join such a group count as new data.
    Otherwise every export into the project's folder would make a script stale.
    """
    folder = name.partition("/")[0] if "/" in name else ""
    return f"{folder}/{os.path.splitext(name)[1]}"


def _entries(folder: Path) -> list[Path]:
    """What a folder holds, without hidden entries, environments and files that are not data."""
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    entries = []
    for name in names:
        is_skipped = name[0] == "." or name in _NOT_DATA_FOLDERS or NOT_DATA.search(name)
        is_environment = any(os.path.exists(folder / name / sign) for sign in _ENVIRONMENT_SIGNS)
        if not is_skipped and not is_environment:
            entries.append(folder / name)
    return entries
