"""Find the table in a grid of text: below any title, and between empty rows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from pgfpress.data import numbers
from pgfpress.data.notice import warn
from pgfpress.data.source import BATCH_ROWS, Batch, choose, fold
from pgfpress.errors import PressError

Row = tuple[int, list[str]]  # its number, and its cells
SAMPLE_ROWS = 120  # enough for any title, and for the rows that show how numbers are written
_SAMPLE_CELLS = 4_000
_TOTAL = re.compile(r"\s*(grand )?totals?:?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    row: int
    names: list[str]
    matches: int  # how many of the wanted columns it has


def find_header(sample: Sequence[Row], wanted: Sequence[str]) -> Header:
    """The first row with the most wanted names; failing that, the first that looks like one."""
    keys = {fold(name) for name in wanted}
    widths = [sum(map(bool, cells)) for _, cells in sample]
    usual = Counter(reversed(widths)).most_common(1)[0][0]
    ranked = []
    for (row, cells), width in zip(sample, widths, strict=True):
        names = [cells[0].removeprefix("# "), *cells[1:]]  # numpy.savetxt's header is a comment
        matches = len(keys & {fold(name) for name in names}) if keys else 0
        wide = width >= usual or (width == usual - 1 and not cells[0])
        ranked.append(((matches, wide), Header(row, names, matches)))
        if wide and keys and matches == len(keys):
            break
    return max(ranked, key=lambda pair: pair[0])[1]


def batches(
    path: Path, header: Header, sample: Sequence[Row], rows: Iterable[Row], wanted: Sequence[str]
) -> Iterator[Batch]:
    """Keep the wanted cells of `rows`, which start again from the top of the file."""
    chosen = choose(header.names, wanted, path)
    cells = (cell for row, cells in sample if row > header.row for cell in cells)
    habits = numbers.habits(set(islice(cells, _SAMPLE_CELLS)))
    decimal_comma = habits.decimal_comma and not habits.decimal_point
    places = list(chosen.values())
    body = _watch_for_total(path, _body(path, header, rows), labelled=0 in places)
    while True:
        numbered: list[int] = []
        kept: list[str] = []  # flat, since a list for each row keeps the garbage collector busy
        for row, line in islice(body, BATCH_ROWS):
            numbered.append(row)
            kept += map(line.__getitem__, places)
        if not numbered:
            return
        columns = {n: pa.array(kept[i :: len(places)], pa.string()) for i, n in enumerate(chosen)}
        yield Batch(path, np.array(numbered), columns, decimal_comma)


def is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith(("# ", "```")) and not any(cells[1:])


def _body(path: Path, header: Header, rows: Iterable[Row]) -> Iterator[Row]:
    width = len(header.names)
    for row, cells in rows:
        # Files joined by `cat` repeat the header.
        if row <= header.row or cells == header.names or is_comment(cells):
            continue
        if len(cells) != width:
            if any(map(str.strip, cells[width:])):
                raise PressError(
                    f"row {row} has {len(cells)} cells, but the header has {width}",
                    'Name every column, and put "quotes" round a cell that holds the separator.',
                    file=path,
                )
            cells += [""] * (width - len(cells))
        yield row, cells


def _watch_for_total(path: Path, rows: Iterable[Row], *, labelled: bool) -> Iterator[Row]:
    """A last row of totals is an error, unless the script reads its label and so can tell."""
    totals = row = 0
    is_total = False
    for row, cells in rows:
        is_total = _TOTAL.fullmatch(cells[0]) is not None
        totals += is_total
        yield row, cells
    if is_total and totals == 1:
        cause = f"row {row} looks like a total"
        if not labelled:
            raise PressError(cause, "Delete it, or it would be counted as data.", file=path)
        warn(path, f"{cause}, and is read as data")
