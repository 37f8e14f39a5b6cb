"""Compares the inputs in a record with the files on this machine, which may be another one."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pgfpress import files
from pgfpress.build.records import Record
from pgfpress.errors import PressError
from pgfpress.fingerprints import ABSENT, Fingerprint, Fingerprints, describe

# In a shared record this stands for a folder that has no path from the project's root.
_UNRELATED = "<outside the project>"
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\r?\noid sha256:(\w+)")
_MOST_ASKED = 100  # paths on one command line of git


class InputComparison:
    def __init__(self, changes: Iterable[str] = ()) -> None:
        self.changes = list(changes)  # what happened to each input that differs
        # The files that the script read on another machine and that have never been on this one.
        self.missing: list[str] = []
        self.incomplete: set[str] = set()  # the dependencies that lack those files


def split_inputs(
    inputs: Mapping[str, Fingerprint], root: Path
) -> tuple[dict[str, Fingerprint], dict[str, Fingerprint]]:
    """The inputs as a shared record spells them, and those outside the root as they are here."""
    shared: dict[str, Fingerprint] = {}
    outside: dict[str, Fingerprint] = {}
    for key, seen in inputs.items():
        kind, _, name = key.partition(":")
        if os.path.isabs(name) or name.startswith("../"):
            outside[key] = seen
            path = Path(os.path.normpath(root / name))
            name = portable(path, root)
            if path in root.parents or _is_about_machine(kind, name, seen):
                continue
        if kind == "glob" and isinstance(seen, dict):
            seen = {portable(root / m, root) if os.path.isabs(m) else m: "" for m in seen}
        shared[f"{kind}:{name}"] = seen
    return shared, outside


def _is_about_machine(kind: str, name: str, seen: Fingerprint) -> bool:
    """Whether a look outside the root says more about this machine than about the data.

    Libraries look for modules, programs and settings, and each machine answers differently.
    """
    if kind == "exists" and seen != ABSENT:
        return True
    is_elsewhere = name.startswith(_UNRELATED) or re.search(r"/\.[^./]|\.py$", name) is not None
    return is_elsewhere and (seen == ABSENT or kind == "link")


def portable(path: Path, root: Path) -> str:
    """A path from the root. One that shares no folder with the root keeps only its name."""
    if path.parts[:2] == root.parts[:2]:
        return files.relative(path, root)
    return f"{_UNRELATED}/{path.name}"


def inputs_here(record: Record, root: Path) -> Mapping[str, Fingerprint]:
    """A record's inputs, with the exact paths of those outside the root where they are known."""
    if record.local.root != str(root):
        return record.inputs
    inside = {
        key: seen
        for key, seen in record.inputs.items()
        if not key.partition(":")[2].startswith(("../", _UNRELATED))
    }
    return {**inside, **record.local.outside}


def compare(record: Record, prints: Fingerprints, root: Path) -> InputComparison:
    """Sort the inputs that differ into those that changed and those that are merely not here."""
    found = InputComparison()
    removals = []
    for key, old in inputs_here(record, root).items():
        new = prints.of(key)
        if new == old:
            continue
        kind, _, name = key.partition(":")
        if record.local.built_here:
            found.changes.append(describe(key, old, new))
            continue
        differing = [
            (path, before, now)
            for path, before, now in _entries(kind, name, old, new)
            if not _differs_by_checkout(record, prints, path, before, now)
        ]
        # A file that is absent, or is an LFS pointer to the recorded content, is merely not here.
        if any(now != ABSENT and _pointed_to(root / p) != was for p, was, now in differing):
            found.changes.append(describe(key, old, new))
        elif differing:
            removals.append(describe(key, old, new))
            found.missing += (path for path, _, _ in differing if path not in found.missing)
            found.incomplete.add(key)
    if found.missing and (record.local.had_inputs or _git_deleted(record, found.missing, root)):
        return InputComparison(found.changes + removals)
    return found


def still_sought(before: InputComparison, inputs: Mapping[str, Fingerprint], root: Path) -> bool:
    """Whether a new run with these inputs looked for the missing files, and did not make them."""
    if all((root / path).exists() and not _pointed_to(root / path) for path in before.missing):
        return False
    for key, seen in split_inputs(inputs, root)[0].items():
        name = key.partition(":")[2]
        is_above = any(f"{path}/".startswith(f"{name}/") for path in before.missing)
        if (key in before.incomplete and _UNRELATED not in key) or (seen == ABSENT and is_above):
            return True
    return False


def _entries(
    kind: str, name: str, old: Fingerprint, new: Fingerprint
) -> Iterator[tuple[str, Fingerprint, Fingerprint]]:
    """Each path within one dependency that differs, with its old and its new state."""
    if not isinstance(old, dict) or not old:
        yield name, old, new
        return
    now = new if isinstance(new, dict) else {}
    for entry in sorted({*old, *now}):
        if old.get(entry) != now.get(entry):
            path = entry if kind == "glob" else f"{name}/{entry}"
            yield path, old.get(entry, ABSENT), now.get(entry, ABSENT)


def _differs_by_checkout(
    record: Record, prints: Fingerprints, path: str, old: Fingerprint, new: Fingerprint
) -> bool:
    """Whether only git's way of copying files explains a difference.

    Git may convert line ends. It keeps no empty folder, and none of the ignored files that a script
    writes for itself.
    """
    if new == ABSENT:
        return old == {} or path in record.written
    return isinstance(old, str) and prints.same_text(path, old)


def _pointed_to(path: Path) -> str | None:
    """If Git LFS has left a pointer in place of a file, the SHA-256 of the real content."""
    try:
        with open(path, "rb") as stream:
            pointer = _LFS_POINTER.match(stream.read(200))
    except OSError:
        return None
    return pointer[1].decode() if pointer else None


def _git_deleted(record: Record, missing: list[str], root: Path) -> bool:
    """Whether someone deleted one of these files from the repository. The answer is kept."""
    local = record.local
    names = f"{zlib.crc32(ascii(missing).encode()):08x}"
    if local.missing_names != names:
        local.missing_names, local.missing_deleted = names, _ask_git_for_deletions(missing, root)
    return local.missing_deleted


def _ask_git_for_deletions(missing: list[str], root: Path) -> bool:
    inside = [path for path in missing if not path.startswith(("../", _UNRELATED))]
    absent = [path for path in inside if not os.path.lexists(root / path)][:_MOST_ASKED]
    ignored = _git(root, "check-ignore", "--no-index", "--", *absent) if absent else []
    paths = [f":(literal){path}" for path in absent if path not in ignored]
    if not paths:
        return False
    deletions = ("--diff-filter=D", "--no-renames", "--name-only", "HEAD", "--", *paths)
    return bool(_git(root, "diff", *deletions) or _git(root, "log", "-1", "--format=", *deletions))


def _git(root: Path, *arguments: str) -> list[str]:
    """The lines that git prints, or none if there is no git or no repository."""
    from pgfpress import git

    try:
        done = git.run(["-c", "core.quotePath=false", *arguments], cwd=root)
    except PressError:
        return []
    return [] if done.code else [os.fsdecode(line) for line in done.output.splitlines()]
