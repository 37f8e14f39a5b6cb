"""Text files as people save them: any common encoding and line end."""

from __future__ import annotations

import codecs
import io
import re
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from pgfpress import limits
from pgfpress.errors import PressError

_DOTTED = re.compile(
    rf"""(?m)(?:^|[{{,])[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+)"""
    rf"{{{limits.SETTINGS_NESTING}}}"
)


def decode(data: bytes) -> str:
    """Decode UTF-8 or UTF-16, with or without a mark, else Windows-1252. Lines end in LF."""
    text = data.decode(_encoding(io.BytesIO(data)), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def open_text(path: Path) -> TextIO:
    """Open a file of any size so that it reads as `decode` would give it."""
    with open(path, "rb") as stream:
        encoding = _encoding(stream)
    return open(path, encoding=encoding, errors="replace")


def _encoding(stream: BinaryIO) -> str:
    chunk = stream.read(400)
    if chunk.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if chunk.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    if chunk.count(0) > len(chunk) // 4:
        return "utf-16-le" if chunk[1::2].count(0) > chunk[::2].count(0) else "utf-16-be"
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        while chunk:
            decoder.decode(chunk)
            chunk = stream.read(1 << 20)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


def read_small(path: Path) -> str:
    """Read a settings file, refusing one that is too large to be settings."""
    try:
        if path.stat().st_size > limits.SETTINGS_BYTES:
            raise PressError(
                f"is larger than the limit of {limits.SETTINGS_BYTES // 10**6} MB for settings",
                "Keep bulk data in a table.",
                file=path,
            )
        return decode(path.read_bytes())
    except OSError as error:
        raise PressError(
            f"cannot be read: {error.strerror}", "Check the file's name.", file=path
        ) from error


def read_toml(path: Path) -> dict[str, Any]:
    """Read a TOML file, naming the line of a syntax error."""
    import tomllib

    text = read_small(path)
    if dotted := _DOTTED.search(text):  # tomllib's time is quadratic in a key's parts
        raise too_deep(path, text.count("\n", 0, dotted.start()) + 1)
    try:
        values = tomllib.loads(text)
    except RecursionError:
        raise too_deep(path) from None
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = int(place[1]) if place else text.rstrip().count("\n") + 1
        raise PressError(
            f"is not valid TOML: {error}{excerpt(text, line)}",
            "Text needs straight quotes; write text with backslashes in 'single quotes'.",
            file=path,
            line=line,
        ) from error
    level: list[Any] = [values]
    for _ in range(limits.SETTINGS_NESTING):
        below = (item for v in level for item in (v.values() if isinstance(v, dict) else v))
        level = [item for item in below if isinstance(item, dict | list)]
    if level:
        raise too_deep(path)
    return values


def excerpt(text: str, line: int | None) -> str:
    """Quote a faulty line so that a tab or a no-break space in it shows."""
    found = "".join(text.split("\n")[line - 1 : line]) if line else ""
    return f", in {found[:60]!r}" if found.strip() else ""


def too_deep(path: Path, line: int | None = None) -> PressError:
    cause = f"is nested deeper than the limit of {limits.SETTINGS_NESTING} levels"
    return PressError(cause, "Flatten it.", file=path, line=line)
