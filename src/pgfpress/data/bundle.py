"""A bundle: one run's folder, with a table and perhaps its settings."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pgfpress.data import locate
from pgfpress.data.keys import look_up, missing_key, warn_of_near_miss
from pgfpress.data.settings import settings
from pgfpress.errors import PressError

if TYPE_CHECKING:
    import pandas as pd


class _Required:
    def __repr__(self) -> str:
        return "<required>"


_REQUIRED: Any = _Required()


@dataclass(frozen=True)
class Bundle:
    """The folder `results/NAME`."""

    path: Path

    def table(
        self, *numeric: str, text: Sequence[str] = (), where: Mapping[str, object] | None = None
    ) -> pd.DataFrame:
        """Read these columns of the table (all, if none is named), for the rows in `where`.

        `numeric` columns are int64 or float64, and `text` columns are strings. `where` maps a
        column to a value or a list of values. Missing values stay NaN, with a warning.
        """
        from pgfpress.data.table import read_table

        texts = (text,) if isinstance(text, str) else tuple(text)
        return read_table(locate.table_file(self.path), numeric, texts, where or {})

    def setting(self, key: str, default: Any = _REQUIRED) -> Any:
        """Read a dotted key such as "truth.K", at the top level or under any one key."""
        path = locate.settings_file(self.path)
        values = settings(path) if path else {}
        if path and (found := look_up(values, key, path)) is not None:
            return found
        if default is not _REQUIRED:
            if path:
                warn_of_near_miss(values, key, path)
            return default
        if path is None:
            cause = f"has no settings file to give `{key}`"
            raise PressError(cause, "Save the run's settings as config.yaml.", file=self.path)
        raise missing_key(values, key, path)

    def number(self, key: str, default: float = _REQUIRED) -> float:
        """Read a setting that has to be a finite number."""
        value = self.setting(key, _REQUIRED if default is _REQUIRED else None)
        if value is None:
            return default
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number):
            raise PressError(
                f"`{key}` is {value!r:.60}, which is not a finite number",
                "Write a plain number with a decimal point, such as 200, 0.5 or 1e-3.",
                file=locate.settings_file(self.path),
            )
        return number

    def file(self, name: str) -> Path:
        """The path of a file in the bundle, which has to exist."""
        path = self.path / name
        if not path.exists():
            remedy = locate.suggestion(path) or "Put it there, or correct the name."
            raise PressError("does not exist", remedy, file=path)
        return path


def open_bundle(results: Path, name: str) -> Bundle:
    path = results / name
    if not path.is_dir():
        remedy = f"{locate.suggestion(path)} A bundle is a folder with a table, results.parquet."
        raise PressError(f"there is no bundle '{name}'", remedy.strip(), file=path)
    return Bundle(path)
