"""Compiles the helpers beside a script once, for all the scripts and saves that import them."""

from __future__ import annotations

import contextlib
import functools
import marshal
import re
import warnings
from pathlib import Path

_IMPORTED = re.compile(rb"(?m)^[ \t]*(?:from|import) +(\w+)")


def compiled_helpers(script: Path) -> dict[tuple[str, bytes], bytes]:
    """Marshalled code, by path and source. The script's process compiles whatever is not here."""
    found = {}
    with contextlib.suppress(OSError):
        names = dict.fromkeys(_IMPORTED.findall(script.read_bytes()))
        for path in filter(Path.is_file, (script.with_name(f"{n.decode()}.py") for n in names)):
            key = (str(path), path.read_bytes())
            if code := _compiled(*key):
                found[key] = code
    return found


@functools.lru_cache(64)
def _compiled(path: str, source: bytes) -> bytes | None:
    """None if there is an error or a warning, which the script's process has to report."""
    with warnings.catch_warnings(record=True, action="always") as warned:
        try:
            code = compile(source, path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
    return None if warned else marshal.dumps(code)
