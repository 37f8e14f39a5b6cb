"""Messages for the terminal. Colour is used only on one, and never under NO_COLOR."""

from __future__ import annotations

import os
import sys
from typing import TextIO

_RED, _YELLOW = "31", "33"


def say(text: str) -> None:
    _write(text, sys.stdout)


def warn(text: object) -> None:
    _write(f"{_painted('warning:', _YELLOW)} {text}", sys.stderr)


def error(text: object) -> None:
    _write(f"{_painted('error:', _RED)} {text}", sys.stderr)


def _painted(word: str, colour: str) -> str:
    wanted = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
    return f"\033[1;{colour}m{word}\033[0m" if wanted else word


def _write(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    # One write, since the threads of a build share the stream.
    stream.write(f"{text}\n".encode(encoding, "backslashreplace").decode(encoding))
    stream.flush()
