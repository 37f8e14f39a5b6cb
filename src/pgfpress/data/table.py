"""Read the columns and rows that a figure asks for, from a table in any format."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from pgfpress.data import arrow
from pgfpress.data.columns import Column, Values, as_numbers, as_text, infer, simplify
from pgfpress.data.source import Batch
from pgfpress.data.where import Filter
from pgfpress.errors import PressError
from pgfpress.files import shown

_READERS = {
    ".parquet": arrow.read_parquet,
    ".feather": arrow.read_feather,
}


def read_table(
    path: Path, numeric: Sequence[str], text: Sequence[str], where: Mapping[str, object]
) -> pd.DataFrame:
    rows = Filter(where)
    kinds = _kinds(numeric, text)
    for name in where:
        kinds.setdefault(name, as_numbers if rows.is_numeric(name) else as_text)
    batches = [rows.apply(batch) for batch in _batches(path, list(kinds)) if len(batch.rows)]
    if not batches:
        raise PressError("has no rows", "Save the run's results into it again.", file=path)
    batches = [batch for batch in batches if len(batch.rows)]
    if not batches:
        raise rows.nothing_matches(path)
    columns = {name: kinds.get(name, infer)(_join(name, batches)) for name in batches[0].columns}
    _warn(path, columns, rows.unknown)
    return pd.DataFrame(columns)


def _kinds(numeric: Sequence[str], text: Sequence[str]) -> dict[str, Callable[[Column], Values]]:
    if not all(isinstance(name, str) for name in (*numeric, *text)):
        remedy = 'Name each column on its own: table("x", "y", text=["model"]).'
        raise PressError("a column's name has to be a string", remedy)
    if both := [name for name in numeric if name in text]:
        raise PressError(f"`{both[0]}` is asked for as numbers and as text", "Choose one.")
    return dict.fromkeys(numeric, as_numbers) | dict.fromkeys(text, as_text)


def _batches(path: Path, wanted: Sequence[str]) -> Iterator[Batch]:
    try:
        for batch in _READERS[path.suffix.lower()](path, wanted):
            yield replace(batch, columns={n: simplify(c) for n, c in batch.columns.items()})
    except OSError as error:
        remedy = "Check its permissions, and close any program that has it open."
        file = error.filename or path
        raise PressError(f"cannot be read: {error.strerror}", remedy, file=file) from error


def _join(name: str, batches: Sequence[Batch]) -> Column:
    def error(index: int, cause: str, remedy: str) -> PressError:
        for batch in batches:
            if index < len(batch.rows):
                break
            index -= len(batch.rows)
        return batch.error(index, cause, remedy)

    parts = [batch.columns[name] for batch in batches]
    if len({part.type for part in parts}) > 1:  # the files of a folder need not agree
        parts = [part.cast(pa.string()) for part in parts]
    return Column(name, pa.concat_arrays(parts), batches[0].decimal_comma, error)


def _warn(path: Path, columns: Mapping[str, Values], unknown: Mapping[str, int]) -> None:
    notes = []
    for name, values in columns.items():
        if missing := int(pd.isna(values).sum()):
            notes.append(f"`{name}` is missing in {missing} of {len(values)} rows")
        if values.dtype.kind == "f" and (infinite := int(np.isinf(values).sum())):
            notes.append(f"`{name}` is infinite in {infinite} of {len(values)} rows")
        if left_out := unknown.get(name):
            notes.append(f"`{name}` is missing in {left_out} of the rows that `where` left out")
    if notes:
        warnings.warn(f"{shown(path, Path.cwd())}: {'; '.join(notes)}", stacklevel=4)
