"""All that the command line prints: messages, and a build's progress.

Colour is used only on a terminal, and never under NO_COLOR. There a build also gets a bar that
names what is running.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, TextIO

from pgfpress.errors import PressError

if TYPE_CHECKING:
    from rich.progress import Progress

    from pgfpress.build import Stale

_RED, _YELLOW = "31", "33"


def say(text: str) -> None:
    _write(text, sys.stdout)


def say_up_to_date(*, has_unverified: bool) -> None:
    say("everything else is up to date" if has_unverified else "everything is up to date")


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


def reporter() -> Lines:
    if sys.stdout.isatty():
        return Bar()
    return Lines()


class Lines:
    """Reports a build in plain lines."""

    worked = False

    def planned(self, count: int) -> None:
        self.worked = True

    def started(self, stale: Stale) -> None:
        say(f"building {stale}")

    def finished(self, stale: Stale, written: Sequence[str], seconds: float) -> None:
        if written:
            say(f"  wrote {', '.join(written)} ({seconds:.1f} s)")

    def note(self, text: str) -> None:
        self.worked = True
        say(f"  {text}")

    def warning(self, text: str) -> None:
        warn(text)

    def error(self, problem: PressError) -> None:
        error(problem)

    def close(self) -> None:
        pass


class Bar(Lines):
    _progress: Progress | None = None

    def planned(self, count: int) -> None:
        from rich import progress
        from rich.console import Console

        super().planned(count)
        self.close()
        self._running: list[Stale] = []
        self._progress = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=Console(soft_wrap=True),
            transient=True,
        )
        self._task = self._progress.add_task("", total=count)
        self._progress.start()

    def started(self, stale: Stale) -> None:
        super().started(stale)
        self._running.append(stale)
        self._show(0)

    def finished(self, stale: Stale, written: Sequence[str], seconds: float) -> None:
        super().finished(stale, written, seconds)
        self._running.remove(stale)
        self._show(1)
        if self._progress and self._progress.finished:
            self.close()

    def close(self) -> None:
        if self._progress:
            self._progress.stop()
            self._progress = None

    def _show(self, advance: int) -> None:
        if self._progress:
            names = ", ".join(stale.figures[0] for stale in self._running)
            self._progress.update(self._task, description=names, advance=advance)
