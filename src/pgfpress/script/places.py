"""Where in the user's own files something happened."""

from __future__ import annotations

import linecache
import os
import site
import sysconfig
import traceback
from collections.abc import Iterable
from functools import cache
from types import FrameType

Place = tuple[str | None, int | None]


@cache
def _library_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    folders += [*site.getsitepackages(), os.path.dirname(os.path.dirname(__file__))]
    return tuple({os.path.join(f(x), "") for x in folders for f in (os.path.realpath, str)})


def is_library(path: str) -> bool:
    """Whether a file belongs to Python, an installed package or pgfpress."""
    return (path + os.sep).startswith(("<", *_library_folders())) or "site-packages" in path


def own_frames(frames: Iterable[tuple[FrameType, int]]) -> list[tuple[str, int]]:
    places = ((frame.f_code.co_filename, line) for frame, line in frames)
    return [place for place in places if os.path.isabs(place[0]) and not is_library(place[0])]


def caller(frame: FrameType) -> Place:
    return next(iter(own_frames(traceback.walk_stack(frame))), (None, None))


def of_text(text: str, frame: FrameType) -> Place:
    """The line that spells this label, failing which the line that saves the figure."""
    spellings = (text, repr(text)[1:-1]) if len(text) > 3 else (f'"{text}"', f"'{text}'")
    for file in dict.fromkeys(file for file, _ in own_frames(traceback.walk_stack(frame))):
        for number, line in enumerate(linecache.getlines(file), 1):
            if any(spelling in line for spelling in spellings):
                return file, number
    return caller(frame)


def quoted(text: str) -> str:
    """In quotes, with single backslashes as TeX has them."""
    return '"' + "".join(c if c.isprintable() else repr(c)[1:-1] for c in text) + '"'
