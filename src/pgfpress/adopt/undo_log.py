"""Applies an adoption to the author's folder, and records it so that `--undo` can reverse it.

Each adoption has a numbered folder in .pgfpress/adoptions/. Its undo log lists every file that
was written or removed, and the earlier content of each lies beside it under its SHA-256.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pgfpress import files, generated
from pgfpress.adopt.manuscript import Edit
from pgfpress.errors import PressError

FORMAT = 1
_FOLDER = Path(".pgfpress", "adoptions")
_LOG = "journal.json"  # the name that format 1 gave it


def adoptions(root: Path) -> list[Path]:
    """The folders of the adoptions that can be undone, the latest last."""
    found = (path.parent for path in (root / _FOLDER).glob(f"*/{_LOG}"))
    return sorted((f for f in found if f.name.isdecimal()), key=lambda folder: int(folder.name))


def apply(
    root: Path,
    contents: Mapping[Path, bytes | None],
    edits: Sequence[Edit],
    caches: Sequence[Path],
    figs: Sequence[Path],
) -> None:
    """Write the log, and then the files in their order. None removes a file.

    `caches` are folders that hold nothing of the author's, and `figs` those of generated files.
    """
    for source in {edit.source for edit in edits}:
        if source.path.read_bytes().decode(errors="surrogateescape") != source.text:
            remedy = "Nothing was changed. Run the command again."
            raise PressError("was edited during the adoption", remedy, file=source.path)
    earlier = adoptions(root)
    folder = root / _FOLDER / str(int(earlier[-1].name) + 1 if earlier else 1)
    changed = {path: new for path, new in contents.items() if _content(path) != new}
    parents = {parent for path in changed for parent in path.parents if not parent.exists()}
    log = {
        "format": FORMAT,
        "folders": sorted(files.relative(parent, root) for parent in parents),
        "caches": [files.relative(cache, root) for cache in caches],
        "figs": [files.relative(f, root) for f in figs if not generated.stamps(f)],
        "files": [_entry(root, folder, path, new, edits) for path, new in changed.items()],
    }
    files.write(root / _FOLDER / ".gitignore", "*\n")
    files.write(folder / _LOG, json.dumps(log, indent=1))
    for path, new in changed.items():
        files.write_or_remove(path, new)


def undo(root: Path, say: Callable[[str], None]) -> None:
    """Reverse the latest adoption. What the author has changed since is kept or backed up."""
    found = adoptions(root)
    if not found:
        remedy = "Run the command in the folder where you ran `pgfpress adopt`."
        raise PressError("there is no adoption to undo", remedy, file=root)
    folder = found[-1]
    log = _read(folder)
    caches = [root / name for name in log["caches"]]
    wanted = {root / e["path"]: _restored(root, folder, e) for e in reversed(log["files"])}
    for entry in log["files"]:
        path = root / entry["path"]
        now = _content(path)
        is_ours = _digest(now) in (entry["before"], entry["after"]) or _is_generated(path)
        if now and not (is_ours or entry["edits"] or any(map(path.is_relative_to, caches))):
            backup = (
                root / ".pgfpress" / "backups" / f"{path.stem}-{str(_digest(now))[:8]}{path.suffix}"
            )
            files.write(backup.with_name(".gitignore"), "*\n")
            files.write(backup, now)
            say(f"{entry['path']} was edited since; it is kept as {files.shown(backup, root)}")
    later = [path for name in log["figs"] for path in generated.generated_files(root / name)]
    for path, content in (wanted | dict.fromkeys(filter(_is_generated, later))).items():
        files.write_or_remove(path, content)
    for entry in log["files"]:
        if entry["edits"]:
            say(f"restored {entry['path']}")
    has_earlier = len(found) > 1
    files.remove(folder if has_earlier else folder.parent)
    for made in (*(root / name for name in reversed(log["folders"])), root / ".pgfpress"):
        if made in caches:
            files.remove(made)
        with contextlib.suppress(OSError):
            made.rmdir()
    hint = " Run this again to undo the one before it." if has_earlier else ""
    say(f"The adoption is undone.{hint}")


def _entry(
    root: Path, folder: Path, path: Path, new: bytes | None, edits: Sequence[Edit]
) -> dict[str, Any]:
    old = _content(path)
    if old is not None:
        files.write(folder / str(_digest(old)), old)
    own = sorted({edit for edit in edits if edit.source.path == path}, key=lambda edit: edit.start)
    return {
        "path": files.relative(path, root),
        "before": _digest(old),
        "after": _digest(new),
        "edits": [[edit.old, edit.new] for edit in own],
    }


def _read(folder: Path) -> dict[str, Any]:
    path = folder / _LOG
    remedy = f"The earlier files are in {folder}, each under its SHA-256; restore them by hand."
    try:
        log: dict[str, Any] = json.loads(path.read_bytes())
        if log["format"] > FORMAT:
            raise PressError("was written by a newer pgfpress", "Upgrade pgfpress.", file=path)
        kept = [entry["before"] for entry in log["files"] if entry["before"]]
    except (ValueError, LookupError, TypeError) as error:
        raise PressError("is damaged", remedy, file=path) from error
    if any(_digest(_content(folder / digest)) != digest for digest in kept):
        raise PressError("lacks a file's earlier content, so nothing was undone", remedy, file=path)
    return log


def _restored(root: Path, folder: Path, entry: Mapping[str, Any]) -> bytes | None:
    """In a manuscript that was edited since, only the adoption's own lines are changed back."""
    path = root / entry["path"]
    now = _content(path)
    if not entry["edits"] or _digest(now) in (entry["before"], entry["after"]):
        return _content(folder / entry["before"]) if entry["before"] else None
    if now is None:
        return None
    text, position = now.decode(errors="surrogateescape"), 0
    for old, new in entry["edits"]:
        start = text.find(new, position) if new in text[position:] else text.find(new)
        if start >= 0:
            text, position = text[:start] + old + text[start + len(new) :], start + len(old)
        elif old and old not in text:
            remedy = f"Nothing was undone. Put back `{old}`, and run the command again."
            raise PressError(f"no longer has the line `{new}`", remedy, file=path)
    return text.encode(errors="surrogateescape")


def _is_generated(path: Path) -> bool:
    content = _content(path) or b""
    stamp = generated.read_stamp(content)
    return stamp.intact if stamp else generated.sidecar_intact(path.name, content)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _digest(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()
