"""What the user's own git repository says about the manuscript's folder. Nothing here writes."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from pgfpress import git
from pgfpress.overleaf.mirror import LOG, blobs_in, versions_in


class OwnRepository:
    """If the folder is in no repository, every answer is empty."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def history(self) -> dict[str, list[str]]:
        """The ids of each file's versions on the branch that is checked out, newest first."""
        return versions_in(git.run([*LOG, "--relative", "--", "."], cwd=self._folder).output)

    @cached_property
    def checkout(self) -> str:
        """A word that changes with every checkout, reset, stash or merge, but with no commit."""
        log = git.run(["reflog", "--date=unix", "--format=%gs %gd %H"], cwd=self._folder).output
        moves = [line for line in log.splitlines() if not line.startswith(b"commit")]
        latest = [line for line in moves if line.split()[-2:-1] == moves[0].split()[-2:-1]]
        return hashlib.sha256(b"\n".join(latest)).hexdigest()[:16]  # old entries may expire

    def read(self, ids: Iterable[str]) -> dict[str, bytes]:
        """The contents of those blobs that the repository has."""
        feed = "".join(f"{id_}\n" for id_ in ids).encode()
        return blobs_in(git.run(["cat-file", "--batch"], cwd=self._folder, feed=feed).output)
