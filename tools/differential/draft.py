"""A script that is being written, and the parts that it has coloured so far."""

from __future__ import annotations

import random
import textwrap
from dataclasses import dataclass, field

from tools.differential.parts import Axis, Colour, Legend, Part, Scale, Series, Text

# Only the first word of a label has a capital, and no word has a ligature: `page` relies on both.
NAMES = (
    "Control", "Baseline", "Ours", "Placebo", "Low dose", "High dose", "Random forest", "Oracle",
    "Wild type", "Knockout", "Linear model", "Deep ensemble", "North", "South", "Urban", "Rural",
    "Gradient boosted trees", "Nearest neighbours", "Week one", "Sham", "Mutant", "Pooled",
)  # fmt: skip
QUANTITIES = (
    "Time (s)", "Accuracy", "Voltage (mV)", "Count", "Relative abundance", "Loss", "Depth (m)",
    "Mean response over all trials", "Temperature (K)", "Share of households", "Dose (mg)",
)  # fmt: skip


@dataclass
class Panel:
    """What is known of the axes that the script calls `ax` just now."""

    frame: Colour
    width: float  # inches, roughly
    height: float
    x: Scale = "numbers"
    y: Scale = "numbers"
    # Which axes are linear with automatic ticks, so that a script might relabel them.
    plain: set[str] = field(default_factory=lambda: {"x", "y"})
    has_keys: bool = False  # a series has a label, and no legend shows it yet
    has_points: bool = False  # the script's `x` and `y` are points of a series
    styled: dict[str, Colour] = field(default_factory=dict)  # the code comes after the colouring


class Draft:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.imports = {"import matplotlib.pyplot as plt", "import numpy as np"}
        self.lines: list[str] = []
        self.parts: list[Part] = []
        self.idioms: list[str] = []
        self._inks = self._faces = 0

    def write(self, code: str) -> None:
        self.lines += textwrap.dedent(code).strip("\n").rstrip().splitlines()

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def names(self, count: int) -> list[str]:
        return self.random.sample(NAMES, count)

    def ink(self) -> Colour:
        """A dark colour that nothing else in the figure has."""
        self._inks += 1
        n = self._inks
        return "#" + bytes([(37 + 67 * n) % 191, (71 + 113 * n) % 181, (131 + 29 * n) % 199]).hex()

    def face(self) -> Colour:
        """A pale colour that nothing else in the figure has."""
        self._faces += 1
        return "#" + bytes([250 - self._faces, 246, 240 + self._faces % 3 * 4]).hex()

    def series(self, frame: Colour) -> Colour:
        colour = self.ink()
        self.parts.append(Series(colour, frame))
        return colour

    def text(self, frame: Colour = "", tied: tuple[int, ...] = ()) -> Colour:
        colour = self.ink()
        self.parts.append(Text(colour, frame, tied))
        return colour

    def axis(
        self, axes: str, name: str, frame: Colour, scale: Scale = "numbers", styled: Colour = ""
    ) -> None:
        """Colour the ticks and the offset of the x or y axis of the script's variable `axes`."""
        major, minor, offset = self.ink(), self.ink(), self.ink()
        along = "xy".index(name)
        self.parts.append(Axis(major, frame, along, scale, offset, styled))
        self.parts.append(Axis(minor, frame, along, "minor"))
        self.write(f"""
            {axes}.tick_params(axis="{name}", which="major", colors="{major}")
            {axes}.tick_params(axis="{name}", which="minor", colors="{minor}")
            {axes}.{name}axis.get_offset_text().set_color("{offset}")
        """)

    def legend(self, call: str, *arguments: str, sizes_of: Colour = "") -> None:
        outline, labels = self.ink(), self.ink()
        self.parts.append(Legend(outline, labels, sizes_of))
        listed = ", ".join([*arguments, f'edgecolor="{outline}"', f'labelcolor="{labels}"'])
        self.write(f"legend = {call}({listed})")
        if self.chance(0.35):
            heading = self.random.choice(["Group", "Method", "Condition at entry"])
            self.write(f"""
                legend.set_title("{heading}")
                legend.get_title().set_color("{self.text()}")
            """)
