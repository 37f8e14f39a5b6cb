"""Guesses a figure's slot before savefig names it, and corrects the guess for a second run.

A script can measure text and read its figure's size at any time. What it gets must not depend on
how good the guess was, and so not on what the script's file is called.
"""

from __future__ import annotations

import re
import weakref
from typing import Any

from matplotlib.figure import Figure

from pgfpress.probe.model import END, Slot
from pgfpress.script.job import Job
from pgfpress.tracking import hooking


class FirstGuesses:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._numbers: weakref.WeakKeyDictionary[Figure, int] = weakref.WeakKeyDictionary()
        self._guessed: list[str | None] = []  # for each figure of panels, in the order made
        self._named: dict[int, str] = {}  # by that number, the name that it was first saved as
        self._slots: list[Slot] = []  # of all the figures saved so far

    def slot_for(self, figure: Figure) -> Slot | None:
        """The likeliest slot of a new figure of panels."""
        number = self._numbers[figure] = len(self._guessed)
        known = self._job.panel_names or self._names_in_source()
        fallback = None if self._job.panel_names else self._job.home
        self._guessed.append(known[number] if number < len(known) else fallback)
        return self._slot(self._guessed[-1])

    def saved(self, figure: Figure, name: str) -> None:
        if figure in self._numbers:
            self._named.setdefault(self._numbers[figure], name)
        if slot := self._slot(name):
            self._slots.append(slot)

    def corrections(self, *, has_measured: bool) -> dict[str, Any]:
        """The fields of `Job` that were wrong in a way that the script could notice.

        `has_measured` says whether TeX measured any text at the guessed slot.
        """
        job, found = self._job, dict[str, Any]()
        if any(self._width(self._guessed[n]) != self._width(s) for n, s in self._named.items()):
            found["panel_names"] = tuple(map(self._named.get, range(len(self._guessed))))
        home = job.probe.slot(job.home)
        could_notice = has_measured and job.only is None
        if could_notice and home and self._slots and _font(home) not in map(_font, self._slots):
            found["home"] = self._slots[0].name
        return found

    def _slot(self, name: str | None) -> Slot | None:
        return None if name in (None, END) else self._job.probe.slot(str(name))

    def _width(self, name: str | None) -> tuple[Any, ...]:
        """All that decides the width of a figure of this name."""
        if (slot := self._slot(name)) is None:
            return ()
        forced = self._job.widths.get(slot.name)
        return forced, slot.width, slot.keeps_size, slot.shared_width, slot.box_height

    def _names_in_source(self) -> tuple[str, ...]:
        """The slots that the script names in quotes, in the order in which it names them."""
        with hooking.unwatched():
            source = self._job.script.read_text("utf-8", "replace")
        words = re.findall(r"""["'/]([^"'/\\\n]+?)\.(?:pgf|pdf|png|svg|eps)\b""", source)
        return tuple(word for word in dict.fromkeys(words) if self._slot(word))


def _font(slot: Slot) -> tuple[Any, ...]:
    return slot.family, slot.size, slot.encoding, slot.context
