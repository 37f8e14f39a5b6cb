"""What `plt.show()` does where there is no window to show."""

from __future__ import annotations

import functools
import sys
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from pgfpress.mpl_boundary import patching


def install(was_saved: Callable[[Figure], bool]) -> None:
    """Close the figures that have been saved, as the author closed their windows.

    A script that plots, saves and shows over and over relies on that, or each plot would be drawn
    over the last. A script that was written for a server may save after showing. So a figure that
    has not been saved stays open, and `plt.savefig` with no open figure saves the last one shown.
    If the script itself asks for the open figures, those that were closed last are opened again.
    """
    savefig, get_fignums = plt.savefig, plt.get_fignums
    last: list[Figure] = []
    closed: dict[int, Figure] = {}

    def show(*args: Any, block: bool | None = None, **named: Any) -> None:
        if block or (block is None and not plt.isinteractive()):
            current = plt.gcf() if plt.get_fignums() else None
            closed.clear()
            for number in get_fignums():
                figure = plt.figure(number)
                if was_saved(figure):
                    closed[number] = figure
                    plt.close(figure)
            if current and was_saved(current):
                last[:] = [current]
            elif current:
                plt.figure(current)

    @functools.wraps(savefig)
    def save(*args: Any, **named: Any) -> None:
        if last and not plt.get_fignums():
            last[0].savefig(*args, **named)
            return
        every = plt.gcf().axes
        if last and every and not any(axes.has_data() or axes.texts for axes in every):
            remedy = "to go on with it, call plt.show() at the end"
            warnings.warn(
                f"plt.show() closed a saved figure, and the next is empty; {remedy}", stacklevel=2
            )
        savefig(*args, **named)

    @functools.wraps(get_fignums)
    def numbers() -> list[int]:
        if sys._getframe(1).f_globals.get("__name__") == "__main__":  # pandas asks too
            for number in sorted(closed.keys() - get_fignums()):
                plt.figure(closed[number])
            closed.clear()
        return get_fignums()

    patching.replace_show(show)
    patching.replace_figure_lookups(savefig=save, get_fignums=numbers)
