"""The project's files as they were at a git revision. Nothing here writes."""

from __future__ import annotations

import io
import os
import shutil
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from pgfpress import files, git
from pgfpress.errors import PressError

_FILES_AT_ONCE = 100  # on one command line
_MOST_COMMITS = 200


class Revision:
    """Paths are absolute, as the files lie or lay in the working folder.

    Only files below the project's root are seen. That may lie below the repository's.
    """

    def __init__(self, root: Path, name: str) -> None:
        self.name = name
        self._root = root
        reply = self._git(["rev-parse", "--git-dir"])
        if reply.code:
            cause = f"there is no history to compare with: {_first_line(reply)}"
            raise PressError(cause, "Keep the project in git, figs/ included.", file=root)
        reply = self._git(["rev-parse", "--verify", "--quiet", "--end-of-options", name])
        if not reply.code:
            reply = self._git(
                ["rev-parse", "--verify", reply.output.decode().strip() + "^{commit}"]
            )
        if reply.code:
            remedy = "Give a commit, branch or tag, as `git log --oneline` or `git tag` lists them."
            raise PressError(f"the revision '{name}' is unknown", remedy)
        self.commit = reply.output.decode().strip()
        self._blobs: dict[Path, str] = {}
        self._contents: dict[Path, bytes] = {}
        for entry in self._ask("ls-tree", "-r", "-z", self.commit).split(b"\0")[:-1]:
            head, _, path = entry.partition(b"\t")
            mode, kind, blob = head.decode().split()
            if kind == "blob" and mode != "120000":  # the blob of a link holds only its target
                self._blobs[root / os.fsdecode(path)] = blob

    @property
    def paths(self) -> Collection[Path]:
        return self._blobs.keys()

    def read(self, path: Path) -> bytes | None:
        """A file's content then, or None if git did not have it."""
        if path in self._blobs and path not in self._contents:
            self._contents[path] = self._ask("cat-file", "blob", self._blobs[path])
        return self._contents.get(path)

    def folder(self, folder: Path) -> dict[str, bytes]:
        """The content of the files directly in a folder, by name."""
        return {path.name: self.read(path) or b"" for path in self.paths if path.parent == folder}

    def differing(self, paths: Sequence[Path]) -> list[Path]:
        """Those of today's files that git had then, and counts as changed."""
        paths = [path for path in paths if path in self._blobs]
        names = [files.shown(path, self._root) for path in paths]
        now: list[str] = []
        for start in range(0, len(names), _FILES_AT_ONCE):
            some = names[start : start + _FILES_AT_ONCE]
            now += self._ask("hash-object", "--", *some).decode().split()
        return [path for path, blob in zip(paths, now, strict=True) if blob != self._blobs[path]]

    def _git(self, arguments: Sequence[str]) -> git.GitOutput:
        return git.run(arguments, cwd=self._root)

    def _ask(self, *arguments: str) -> bytes:
        reply = self._git(arguments)
        if reply.code:
            remedy = "Check the repository with `git fsck`, or fetch the rest of a partial clone."
            raise PressError(f"git cannot read '{self.name}': {_first_line(reply)}", remedy)
        return reply.output


def replaced_versions(folder: Path) -> Iterator[tuple[str, Path, bytes]]:
    """The committed versions of the .tex files in a folder, newest first; none without git.

    Each comes after the commit that replaced it, which is "" for the version in the last commit.
    """
    if not shutil.which("git") or not folder.is_dir():
        return
    options = ["--raw", "-z", "--no-abbrev", "--no-renames", "--relative", "--format=%H"]
    history = ["log", f"-{_MOST_COMMITS}", "--first-parent", "-m", "--root", "--no-show-signature"]
    reply = git.run([*history, *options, "--", ":(glob)*.tex"], cwd=folder)
    if reply.code:
        return
    versions: dict[tuple[Path, bytes], str] = {}
    replacing: dict[Path, str] = {}
    commit = ""
    fields = iter(reply.output.split(b"\0"))
    for field in fields:
        if field.strip().startswith(b":"):  # ":MODE MODE OLD NEW STATUS", and then the file's name
            path, blob = folder / os.fsdecode(next(fields)), field.split()[3]
            if blob.strip(b"0"):
                versions.setdefault((path, blob), replacing.get(path, ""))
            replacing[path] = commit
        else:
            commit = field.decode().strip()
    feed = b"".join(blob + b"\n" for _, blob in versions)
    output = io.BytesIO(git.run(["cat-file", "--batch"], cwd=folder, feed=feed).output)
    for (path, _), replaced_by in versions.items():
        head = output.readline().split()
        if len(head) == 3:  # a partial clone may lack the blob
            yield replaced_by, path, output.read(int(head[2]) + 1)[:-1]


def _first_line(reply: git.GitOutput) -> str:
    return reply.complaint.strip().partition("\n")[0].removeprefix("fatal: ")
