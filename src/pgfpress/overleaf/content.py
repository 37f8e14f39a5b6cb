"""When two files are the same, and how two edits of one file are merged."""

from __future__ import annotations

import codecs
import hashlib
import re

from pgfpress import files, git

_MARKER = re.compile(rb"(?m)^(?:<{7} local|>{7} Overleaf)\r?$")


def is_text(data: bytes) -> bool:
    return b"\0" not in data and not data.startswith((b"%PDF", b"\x89PNG"))


def with_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if is_text(data) else data


def canonical(data: bytes) -> bytes:
    """Text with LF line ends, one at its end and no byte-order mark, as editors change those."""
    if not is_text(data):
        return data
    return with_lf(data).removeprefix(codecs.BOM_UTF8).removesuffix(b"\n") + b"\n"


def same(one: bytes | None, other: bytes | None) -> bool:
    """Whether two files differ at most in line ends. None is a file that does not exist."""
    if one is None or other is None:
        return one is other
    return one == other or canonical(one) == canonical(other)


def digest(data: bytes) -> str:
    return hashlib.sha256(canonical(data)).hexdigest()


def blob_id(data: bytes) -> str:
    """The name that git gives to these bytes."""
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


def styled_like(model: bytes | None, data: bytes) -> bytes:
    """`data` with the line ends of the local file that it replaces."""
    if model is None or not (is_text(model) and is_text(data)):
        return data
    windows = 2 * model.count(b"\r\n") > model.count(b"\n")
    return with_lf(data).replace(b"\n", b"\r\n") if windows else with_lf(data)


def merge(
    base: bytes | None, ours: bytes, theirs: bytes, *, prefer_ours: bool = False
) -> bytes | None:
    """Both edits in one text, or None if the files are binary or in different encodings.

    Where the edits clash, both stand between markers, or with `prefer_ours` the local one alone.
    """
    sides = {"local": ours, "base": base or b"", "Overleaf": theirs}
    encodings = {_is_utf8(side) for side in (ours, theirs) if not side.isascii()}
    if len(encodings) > 1 or not all(map(is_text, sides.values())):
        return None
    with files.scratch() as folder:
        for label, data in sides.items():
            files.write(folder / label, data and canonical(data))
        reply = git.run(["merge-file", "--stdout", *["--ours"] * prefer_ours, *sides], cwd=folder)
    # The exit code counts the conflicts, up to 127.
    return styled_like(ours, reply.output) if 0 <= reply.code <= 127 else None


def marker_line(data: bytes) -> int | None:
    """The line of the first conflict marker that `merge` left."""
    found = _MARKER.search(data) if is_text(data) else None
    return data.count(b"\n", 0, found.start()) + 1 if found else None


def printable(text: str) -> str:
    """Text from the remote without control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True
