"""The figures of the corpus, and the widths at which each is set.

A figure is a function in a module of `figures/`, which draws and saves to the path that it is
given. A sample is one figure at one width.
"""

import importlib
import inspect
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt

from layout.fitting_cases import CASES

WIDTHS = (2.2, 3.4, 5.5)  # inches
FITTING_CASES = (
    *("right", "large_text", "categories", "codes", "years", "numbers", "one_row", "boxes"),
    *("dense", "narrow_note", "tall", "error_bars", "neighbours", "hatched", "table", "inset"),
    *("field", "own_cut", "small_panels", "overprinted", "nearly_full_ticks"),
)


def _save_case(name, path):
    CASES[name]().savefig(path)


def _figures():
    found = {name: partial(_save_case, name) for name in FITTING_CASES}
    for file in sorted(Path(__file__).with_name("figures").glob("*.py")):
        module = importlib.import_module(f"corpus.figures.{file.stem}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__:
                assert name not in found, f"two figures are named {name}"
                found[name] = function
    return found


FIGURES = _figures()


def sample_name(figure, width):
    return f"{figure}-{round(width * 25.4)}mm"


def save(figure, path):
    """Run a figure's code. The style that it sets does not reach the next figure."""
    with plt.rc_context():
        FIGURES[figure](path)
    plt.close("all")
