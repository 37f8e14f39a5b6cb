"""The sheets of the source data's workbook, which are named as a reader of the paper would."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pgfpress.export import captions
from pgfpress.export.figures import Figure
from pgfpress.source_data.rows import SourceData

Rows = Sequence[Sequence[float | str | None]]


class Sheet(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Rows


def figure_sheets(figure: Figure, data: SourceData, *, is_supplement: bool) -> Iterator[Sheet]:
    """One for each pair of axes, under their labels, and one for each table that was given."""
    number = _plain(figure.slot.number)
    if is_supplement and number[:1].isdigit():
        number = f"S{number}"
    title = f"Figure {number}" if number else figure.name
    sheets: list[tuple[str, Sequence[str], Rows]] = []
    for frame in data.frames:
        series = set(frame.series)
        rows = [row[1:] for row in data.rows if row.panel == frame.panel and row.series in series]
        header = [_plain(frame.rows) or "series", _plain(frame.x) or "x", _plain(frame.y) or "y"]
        if any(row[3:] != (None, None) for row in rows):
            header += ["low", "high"]
        sheets.append((frame.panel, header, [row[: len(header)] for row in rows]))
    for panel, table in data.given:
        sheets.append((panel, table.header, table.rows))
    for panel, columns, body in sorted(sheets, key=lambda sheet: (len(sheet[0]), sheet[0])):
        letter = panel if data.panels > 1 else ""
        space = " " if letter and not title[-1].isdigit() else ""
        yield Sheet(f"{title}{space}{letter}", columns, body)


def _plain(tex: str) -> str:
    return captions.plain(tex, captions.Meanings()) if "\\" in tex or "{" in tex else tex
