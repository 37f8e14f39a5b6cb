"""Files with a version and a checksum. One that cannot be read counts as absent."""

from __future__ import annotations

import json
import zlib
from pathlib import Path
from typing import Any

from pgfpress import files

FORMAT = 1


def save(path: Path, content: Any) -> None:
    """Write content that JSON can hold."""
    save_bytes(path, json.dumps(content, separators=(",", ":")).encode())


def load(path: Path) -> Any:
    """What `save` wrote, or None."""
    body = load_bytes(path)
    return None if body is None else json.loads(body)


def save_bytes(path: Path, body: bytes) -> None:
    """Write a line with the format and a checksum, then the body."""
    files.write(path, _head(body) + b"\n" + body)


def load_bytes(path: Path) -> bytes | None:
    """What `save_bytes` wrote, or None if the file is missing, damaged or of another format."""
    try:
        head, _, body = path.read_bytes().partition(b"\n")
    except OSError:
        return None
    return body if head == _head(body) else None


def _head(body: bytes) -> bytes:
    return b'{"format":%d,"crc32":%d}' % (FORMAT, zlib.crc32(body))
