"""The project's files as they were at a git revision."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from pgfpress import files, git
from pgfpress.errors import PressError
from pgfpress.proof.history import Revision


class Past:
    """Paths are absolute, as the files lie or lay in the working folder."""

    def __init__(self, root: Path, name: str) -> None:
        self.name = name
        self._root = root
        self._revision = Revision(partial(git.run, cwd=root), root, name)
        self.paths = frozenset(root / path for path in self._revision.paths)
        self._contents: dict[Path, bytes] = {}

    def read(self, path: Path) -> bytes | None:
        """A file's content then, or None if git did not have it."""
        if path in self.paths and path not in self._contents:
            spelled = f"{self._revision.commit}:./{files.shown(path, self._root)}"
            reply = git.run(["cat-file", "blob", spelled], cwd=self._root)
            if reply.code:
                remedy = "Check the repository with `git fsck`, or fetch the rest of the clone."
                raise PressError(f"git cannot read it at '{self.name}'", remedy, file=path)
            self._contents[path] = reply.output
        return self._contents.get(path)

    def differing(self, paths: list[Path]) -> list[Path]:
        """Those of the files that git had then, and that have changed since."""
        names = [files.shown(path, self._root) for path in paths if path in self.paths]
        return [self._root / name for name in self._revision.differing(names)]
