"""A build's progress on a terminal: the plain lines, above a bar that names what is running."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pgfpress.cli import console
from pgfpress.errors import PressError

if TYPE_CHECKING:
    from rich.progress import Progress

    from pgfpress.build import Stale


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
        console.say(f"building {stale}")

    def finished(self, stale: Stale, written: Sequence[str], seconds: float) -> None:
        if written:
            console.say(f"  wrote {', '.join(written)} ({seconds:.1f} s)")

    def note(self, text: str) -> None:
        self.worked = True
        console.say(f"  {text}")

    def warning(self, text: str) -> None:
        console.warn(text)

    def error(self, error: PressError) -> None:
        console.error(error)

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
