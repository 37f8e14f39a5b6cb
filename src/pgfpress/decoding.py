"""Text files as people save them: any common encoding and line end."""

from __future__ import annotations

import codecs
import re
from pathlib import Path
from typing import Any

from pgfpress import limits
from pgfpress.errors import PressError


def decode(data: bytes) -> str:
    """Decode UTF-8 or UTF-16, with or without a mark, else Windows-1252. Lines end in LF."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    elif (head := data[:400]).count(0) > len(head) // 4:
        little = head[1::2].count(0) > head[::2].count(0)
        text = data.decode("utf-16-le" if little else "utf-16-be", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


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

    try:
        return tomllib.loads(read_small(path))
    except RecursionError:
        raise PressError("is nested too deeply", "Flatten it.", file=path) from None
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise PressError(
            f"is not valid TOML: {error}",
            "Text needs straight quotes; write text with backslashes in 'single quotes'.",
            file=path,
            line=int(line[1]) if line else None,
        ) from error
