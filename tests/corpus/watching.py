"""Watch the search from inside a figure script. Only this file knows the inner names of layout/."""

import ast
import importlib
import inspect
import json
import pkgutil
import sys
from pathlib import Path

from corpus.catalogue import WIDTHS, sample_name, save
from pgfpress.layout import drawing, faults, fitting, gaps, repairs, search
from pgfpress.layout.repairs.change import Change

WIDENING = "gaps.widen_gaps"
FAILURE = "failure"  # the kind of fault of a trial that raised, which no figure may have


def every_kind():
    """The kinds of fault that have a tolerance, and those that the source passes to `fault`."""
    kinds = set(faults._TOLERANCES)
    for file in Path(faults.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            match node:
                case ast.Call(func=ast.Name("fault"), args=[ast.Constant(kind), *_]):
                    kinds.add(kind)
    return kinds - {FAILURE}


def every_repair():
    return {*_repair_names().values(), WIDENING}


def _repair_names():
    """By its code, the name of each public function in repairs/ that takes only a situation."""
    names = {}
    for found in pkgutil.iter_modules(repairs.__path__):
        module = importlib.import_module(f"{repairs.__name__}.{found.name}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            is_own = function.__module__ == module.__name__ and not name.startswith("_")
            if is_own and list(inspect.signature(function).parameters) == ["situation"]:
                names[function.__code__] = f"{found.name}.{name}"
    return names


class Watcher:
    """Notes what fitting does to one figure after another, and changes none of it."""

    def __init__(self):
        self._repair_names = _repair_names()
        self.start()
        _after(Change, "__init__", self._change_was_offered)
        _after(search.Search, "tried", self._layout_was_tried)
        _after(drawing.Drawer, "laid_out", self._layout_begins)
        _after(gaps, "widen_gaps", self._gaps_were_widened)
        _after(drawing.Drawer, "draw", self._figure_was_drawn)
        _after(fitting.Fitter, "_drawn", self._trial_was_chosen)

    def start(self):
        self._offers = []
        self._is_widened = self._was_drawn_widened = False
        self._met, self._kept, self._left = set(), set(), set()

    def seen(self):
        widening = {WIDENING} if self._was_drawn_widened else set()
        return {
            "repairs": sorted(self._kept | widening),
            "faults": sorted(self._left),
            "met": sorted(self._met),
        }

    def _change_was_offered(self, result, change, *args):
        frame = sys._getframe()
        while frame and frame.f_code not in self._repair_names:
            frame = frame.f_back
        if frame:
            self._offers.append((change, self._repair_names[frame.f_code]))

    def _layout_was_tried(self, trial, *args):
        self._met.update(fault.kind for fault in trial.faults)

    def _layout_begins(self, *args):
        self._is_widened = False

    def _gaps_were_widened(self, moved, *args):
        self._is_widened |= moved

    def _figure_was_drawn(self, *args):
        self._was_drawn_widened = self._is_widened

    def _trial_was_chosen(self, result, fitter, trial, *args):
        chosen = {id(change) for change in trial.changes}
        self._kept = {name for change, name in self._offers if id(change) in chosen}
        self._left = {fault.kind for fault in trial.faults}


def _after(owner, name, listener):
    """After each call of this function, call `listener` with its result and its arguments."""
    original = getattr(owner, name)

    def watched(*args, **options):
        result = original(*args, **options)
        listener(result, *args)
        return result

    setattr(owner, name, watched)


def save_and_watch(figures, folder):
    """The corpus's figure script calls this. It leaves SAMPLE.json in `folder` for each sample."""
    watcher = Watcher()
    for figure in figures:
        for width in WIDTHS:
            name = sample_name(figure, width)
            watcher.start()
            save(figure, f"{name}.pdf")
            Path(folder, f"{name}.json").write_text(json.dumps(watcher.seen()))
