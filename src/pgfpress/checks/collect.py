"""Collect the facts about a figure that has just been drawn."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from typing import Any

from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from pgfpress.checks.facts import ARTWORK_LABEL, Facts, Panel, PlacedFile
from pgfpress.checks.photographs import photographs
from pgfpress.checks.similar_series import series_facts
from pgfpress.layout.drawing import DrawnFigure
from pgfpress.layout.legend_faults import covered_series
from pgfpress.layout.panels import panel_letters, shown_axes
from pgfpress.layout.parts import text_lines


def collect_facts(drawn: DrawnFigure, description: str) -> Facts:
    """A part that fails is named in `Facts.failures`, so that no check passes for want of it."""
    parts: dict[str, Callable[[], dict[str, Any]]] = {
        "text": lambda: {"lines": list(text_lines(drawn))},
        "panels": lambda: {"panels": list(_panels(drawn)), "artwork": list(_artwork(drawn))},
        "images": lambda: {"photographs": list(photographs(drawn))},
        "legends": lambda: {"covered": list(covered_series(drawn))},
        "colours": lambda: series_facts(drawn),
    }
    found: dict[str, Any] = {"failures": []}
    for what, part in parts.items():
        try:
            with warnings.catch_warnings(action="ignore"):
                found |= part()
        except Exception as error:  # A library's artist may fail in any way.
            reason = f"{type(error).__name__}: {str(error).partition(chr(10))[0][:100]}"
            found["failures"].append(f"its {what} could not be checked ({reason})")
    facts = Facts("pgf", drawn.picture.width, drawn.picture.height, description, **found)
    return facts.zoomed(drawn.zoom)


def _panels(drawn: DrawnFigure) -> Iterator[Panel]:
    boxes: dict[str, list[Bbox]] = {}
    for axes, letter in panel_letters(drawn.figure).items():
        boxes.setdefault(letter, []).extend(_with_labels(axes, drawn))
    for letter, own in boxes.items():
        yield Panel(letter, [*map(float, Bbox.union(own).extents)])


def _artwork(drawn: DrawnFigure) -> Iterator[PlacedFile]:
    for axes in shown_axes(drawn.figure):
        for label in (str(artist.get_label()) for artist in axes.artists):
            if label.startswith(ARTWORK_LABEL):
                yield PlacedFile(
                    label.removeprefix(ARTWORK_LABEL), [*map(float, axes.bbox.extents)]
                )


def _with_labels(axes: Axes, drawn: DrawnFigure) -> list[Bbox]:
    labels = (axes.title, axes.xaxis.label, axes.yaxis.label) if axes.axison else (axes.title,)
    shown = (label for label in labels if label.get_text() and label.get_visible())
    return [axes.bbox, *(label.get_window_extent(drawn.measuring) for label in shown)]
