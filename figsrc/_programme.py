"""Reads and checks the table behind Fig. 1."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from matplotlib.colors import is_color_like

import pgfpress
from pgfpress.errors import did_you_mean

TIER_KEYS = ("key", "name", "architecture", "guarantee", "edge", "face")
ROW_KEYS = ("label", "definition")
MAY_BE_EMPTY = ("architecture", "guarantee", "definition")

# This matches the control characters into which TOML turns the start of \to, \beta, \frac, \rho
# or \nu between double quotes.
_EATEN_BACKSLASH = re.compile(r"[\b\f\r]|\t(?=[a-z])|\n(?=(u|e|eq|eg|ot|abla)\b)")


@dataclass(frozen=True)
class Tier:
    key: str
    name: str
    architecture: str
    guarantee: str
    edge: str
    face: str


@dataclass(frozen=True)
class Cell:
    kind: Literal["tested", "untested", "open"]
    text: str


@dataclass(frozen=True)
class Row:
    label: str
    definition: str
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Programme:
    tiers: tuple[Tier, ...]
    rows: tuple[Row, ...]


def read(path: Path) -> Programme:
    """Read the table, and give every row a cell for every tier."""
    top = _Entry(pgfpress.settings(path), ("untested", "open", "tier", "row"), "the table", path)
    tiers = tuple(map(_tier, top.entries("tier", TIER_KEYS, named_by="name")))
    keys = [tier.key for tier in tiers]
    for key in keys:
        if keys.count(key) > 1 or key in ROW_KEYS:
            raise top.error(f"uses the key '{key}' for two things", "Give each tier its own key.")
    special = {"": Cell("untested", top.text("untested")), "open": Cell("open", top.text("open"))}
    rows = []
    for entry in top.entries("row", (*ROW_KEYS, *keys), named_by="label"):
        texts = [entry.text(key, optional=True) for key in keys]
        cells = [special.get(text.lower(), Cell("tested", text)) for text in texts]
        rows.append(Row(entry.text("label"), entry.text("definition"), tuple(cells)))
    return Programme(tiers, tuple(rows))


class _Entry:
    """A TOML table whose keys are matched whatever their case, and whose errors name it."""

    def __init__(self, values: dict[str, Any], known: tuple[str, ...], name: str, path: Path):
        self.name, self.path = name, path
        self.values: dict[str, Any] = {}
        for typed, value in values.items():
            key = typed.strip().lower()
            if key not in known:
                remedy = f"{did_you_mean(key, known)}The keys here are {', '.join(known)}."
                raise self.error(f"has the unknown key '{typed}'", remedy)
            if key in self.values:
                raise self.error(f"gives '{key}' twice", "Keep one.")
            self.values[key] = value

    def error(self, cause: str, remedy: str) -> pgfpress.PressError:
        return pgfpress.PressError(f"{self.name} {cause}", remedy, file=self.path)

    def text(self, key: str, *, optional: bool = False) -> str:
        """Return a key's value as one line of text. An optional key that is absent gives ""."""
        value = self.values.get(key, "" if optional else None)
        if value is None:
            raise self.error(f"has no '{key}'", f'Add a line {key} = "…".')
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise self.error(f"has a '{key}' that is not text", f'Write {key} = "…".')
        if "$" in str(value) and _EATEN_BACKSLASH.search(str(value)):
            remedy = "Write text with backslashes in 'single quotes'."
            raise self.error(f"has a '{key}' whose backslash TOML read as an escape", remedy)
        lines = (" ".join(line.split()) for line in str(value).splitlines())
        text = "\n".join(filter(None, lines))
        if not (text or optional or key in MAY_BE_EMPTY):
            raise self.error(f"has an empty '{key}'", "Fill it in.")
        return text

    def colour(self, key: str) -> str:
        text = self.text(key)
        colour = f"#{text}" if re.fullmatch("[0-9a-fA-F]{6}", text) else text
        if not is_color_like(colour):
            remedy = 'Write six hex digits, such as "#3d7eb8", or a colour\'s name.'
            raise self.error(f"has {key} = '{text}', which is not a colour", remedy)
        return colour

    def entries(self, key: str, known: tuple[str, ...], named_by: str) -> list["_Entry"]:
        found = self.values.get(key, [])
        tables = found if isinstance(found, list) else [found]
        if not tables or not all(isinstance(table, dict) for table in tables):
            raise self.error(f"has no [[{key}]]", f"Start each {key} with a line [[{key}]].")
        entries = []
        for number, table in enumerate(tables, start=1):
            name = f" ('{table[named_by]}')" if table.get(named_by) else ""
            entries.append(_Entry(table, known, f"{key} {number}{name}", self.path))
        return entries


def _tier(entry: _Entry) -> Tier:
    name, architecture, guarantee = map(entry.text, ("name", "architecture", "guarantee"))
    edge, face = entry.colour("edge"), entry.colour("face")
    return Tier(entry.text("key").lower(), name, architecture, guarantee, edge, face)
