"""A private bare repository that mirrors the remote, and the exchanges between the two."""

from __future__ import annotations

import io
import os
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pgfpress import files, git
from pgfpress.errors import PressError
from pgfpress.overleaf.refusals import Busy, refusal

ABSENT = "0" * 40  # git's id for a file that does not exist
WAITS = (2, 5, 15, 40)  # seconds before each new try while the remote is busy
SIGNATURE = "(pgfpress)"  # in the subject of each commit that a push makes
_TIP = "refs/heads/remote"
LOG = ("log", "--raw", "--no-abbrev", "--no-renames", "--first-parent", "-m", "-z", "--format=")


@dataclass(frozen=True)
class Remote:
    """What the remote held when it was last asked."""

    branch: str
    commit: str | None  # None before its first commit
    files: Mapping[str, bytes]
    links: frozenset[str]  # symbolic links and submodules, which are never followed


class Mirror:
    """The private repository. Use it only while holding the project's lock."""

    def __init__(self, path: Path, address: str, say: Callable[[str], None]) -> None:
        self.path, self.address, self.say = path, address, say
        self._histories: dict[str, dict[str, list[str]]] = {}
        # Only a killed git leaves these, since the project's own lock is held.
        for stale_lock in (*path.glob("*.lock"), *path.glob("refs/**/*.lock")):
            files.remove(stale_lock)
        self._git("init", "--bare", "--quiet", "--template=", env={"GIT_DEFAULT_HASH": "sha1"})

    def fetch(self) -> Remote:
        branch, commit = self._ask_for_branch()
        if commit is None:
            return Remote(branch, None, {}, frozenset())
        if commit != self._tip():
            refspec = f"+refs/heads/{branch}:{_TIP}"
            self._exchange("fetch", "--no-tags", "--no-recurse-submodules", self.address, refspec)
            commit = self._tip()
        listing = self._git("ls-tree", "-r", "-z", commit)
        entries = re.findall(rb"(\d+) \w+ (\w+)\t([^\0]*)\0", listing)
        ids = {os.fsdecode(name): id_.decode() for mode, id_, name in entries if mode[:2] == b"10"}
        blobs = self.read(ids.values())
        if len(blobs) < len(set(ids.values())):
            raise self._damaged("files are missing from it")
        links = frozenset(os.fsdecode(name) for _, _, name in entries) - ids.keys()
        return Remote(branch, commit, {name: blobs[id_] for name, id_ in ids.items()}, links)

    def read(self, ids: Iterable[str]) -> dict[str, bytes]:
        """The contents of those blobs that the mirror has."""
        feed = "".join(f"{id_}\n" for id_ in sorted(set(ids) - {ABSENT, ""})).encode()
        return blobs_in(self._git("cat-file", "--batch", feed=feed)) if feed else {}

    def keep(self, data: bytes) -> str:
        """Store these bytes in the mirror, and return their id."""
        return self._git("hash-object", "-w", "--no-filters", "--stdin", feed=data).decode().strip()

    def history(self, commit: str) -> dict[str, list[str]]:
        """The ids of each file's versions, newest first."""
        if commit not in self._histories:
            self._histories[commit] = versions_in(self._git(*LOG, commit, "--"))
        return self._histories[commit]

    def contains(self, tip: str, commit: str) -> bool:
        return self._run(["merge-base", "--is-ancestor", commit, tip]).code == 0

    def commit(self, parent: str | None, changes: Mapping[str, bytes | None], message: str) -> str:
        """Make a commit on `parent` in which None deletes a file, and return its id."""
        with files.scratch() as folder:
            index = {"GIT_INDEX_FILE": str(folder / "index")}
            ids = self._store(folder, {n: d for n, d in changes.items() if d is not None})
            entries = "".join(
                f"100644 {ids[name]}\t{name}\0" if name in ids else f"0 {ABSENT}\t{name}\0"
                for name in changes
            )
            self._git("read-tree", parent or "--empty", env=index)
            self._git("update-index", "-z", "--index-info", feed=os.fsencode(entries), env=index)
            tree = self._git("write-tree", env=index).decode().strip()
        parents = ["-p", parent] if parent else []
        command = [*self._identity(), "commit-tree", "--no-gpg-sign", *parents, tree]
        return self._git(*command, feed=os.fsencode(message)).decode().strip()

    def push(self, commit: str, branch: str) -> None:
        options = ("--no-follow-tags", "--no-signed", "--recurse-submodules=no")
        self._exchange("push", *options, self.address, f"{commit}:refs/heads/{branch}")
        self._git("update-ref", _TIP, commit)

    def _ask_for_branch(self) -> tuple[str, str | None]:
        reply = self._exchange("ls-remote", "--symref", self.address, "HEAD", "refs/heads/*")
        tips = {name: id_ for id_, name in re.findall(r"(?m)^(\w+)\trefs/heads/(.+)$", reply)}
        if not tips:
            return self._unborn_branch(), None
        default = re.findall(r"(?m)^ref: refs/heads/(.+)\tHEAD$", reply)
        branch = next(name for name in (*default, "main", "master", *tips) if name in tips)
        return branch, tips[branch]

    def _unborn_branch(self) -> str:
        """The branch of a remote that has no commit yet. Only `git clone` can ask for it."""
        with files.scratch() as folder:
            self._exchange("clone", "--bare", "--template=", self.address, str(folder))
            head = (folder / "HEAD").read_text(encoding="utf-8")
        return head.strip().removeprefix("ref: refs/heads/")

    def _tip(self) -> str:
        return self._run(["rev-parse", "--quiet", "--verify", _TIP]).output.decode().strip()

    def _store(self, folder: Path, contents: Mapping[str, bytes]) -> dict[str, str]:
        for number, data in enumerate(contents.values()):
            files.write(folder / str(number), data)
        paths = os.fsencode("".join(f"{folder / str(n)}\n" for n in range(len(contents))))
        ids = self._git("hash-object", "-w", "--no-filters", "--stdin-paths", feed=paths)
        return dict(zip(contents, ids.decode().split(), strict=True))

    def _identity(self) -> list[str]:
        if self._run(["var", "GIT_COMMITTER_IDENT"]).code == 0:
            return []
        return ["-c", "user.name=pgfpress", "-c", "user.email=pgfpress@localhost"]

    def _exchange(self, *arguments: str) -> str:
        """Talk to the remote, and wait and try again while it is busy."""
        waits = list(WAITS)
        while (reply := self._run([*git.credentials(self.address), *arguments])).code != 0:
            error = refusal(reply.complaint)
            if not (waits and isinstance(error, Busy)):
                raise error
            self.say(f"{error.cause}; trying again in {waits[0]} s")
            time.sleep(waits.pop(0))
        return os.fsdecode(reply.output)

    def _git(self, *words: str, feed: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        reply = self._run(words, feed, env)
        if reply.code != 0:
            raise self._damaged(reply.complaint.strip())
        return reply.output

    def _run(
        self, words: Sequence[str], feed: bytes = b"", env: Mapping[str, str] | None = None
    ) -> git.GitOutput:
        return git.run([f"--git-dir={self.path}", *words], cwd=self.path.parent, feed=feed, env=env)

    def _damaged(self, detail: str) -> PressError:
        return PressError(
            f"git failed in the private copy of the Overleaf project: {detail}",
            "Check the free disk space. Deleting this folder is safe: it is fetched again.",
            file=self.path,
        )


def blobs_in(reply: bytes) -> dict[str, bytes]:
    """The contents in the output of `git cat-file --batch`, by their ids."""
    stream, found = io.BytesIO(reply), {}
    while head := stream.readline().split():
        if head[-1].isdigit():
            found[head[0].decode()] = stream.read(int(head[-1]))
            stream.readline()
    return found


def versions_in(log: bytes) -> dict[str, list[str]]:
    """The ids of each file's versions in the output of git with the arguments `LOG`."""
    versions: dict[str, list[str]] = {}
    for id_, name in re.findall(rb":\d+ \d+ \w+ (\w+) \w+\0([^\0]*)\0", log):
        versions.setdefault(os.fsdecode(name), []).append(id_.decode())
    return versions
