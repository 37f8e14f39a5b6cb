"""Measures labels as matplotlib would, in its own fonts.

An ordinary script is given these measures while it runs, so that it makes the very picture that it
makes under plain Python. That picture is what a fitted figure is compared with.
"""

from __future__ import annotations

import contextlib
from typing import Any

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from pgfpress.backend.text_metrics import FAMILY, TextMetrics
from pgfpress.tex.box import PT_PER_BP, Box
from pgfpress.text.glyphs import LabelError
from pgfpress.text.typesetter import Label, Typesetter


class OwnMetrics(TextMetrics):
    """Only a label that needs LaTeX, or the manuscript's macros, is measured in the manuscript."""

    def __init__(self, typesetter: Typesetter) -> None:
        super().__init__(typesetter, note=lambda text: None)
        self._boxes: dict[tuple[str, int, bool], Box] = {}

    def label(self, text: str, prop: FontProperties, ismath: Any) -> Label | LabelError:
        if ismath != "TeX":
            with contextlib.suppress(ValueError):  # mathtext does not know the manuscript's macros
                return Label("", "", self._box(text, prop, bool(ismath)))
        return super().label(text, prop, ismath)

    def _box(self, text: str, prop: FontProperties, is_maths: bool) -> Box:
        key = (text, hash(prop), is_maths)
        if key not in self._boxes:
            own = prop.copy()
            own.set_family(["sans-serif" if name == FAMILY else name for name in own.get_family()])
            sides = text_to_path.get_text_width_height_descent(text, own, is_maths)
            width, height, depth = (side * PT_PER_BP for side in sides)
            self._boxes[key] = Box(width, height - depth, depth)
        return self._boxes[key]
