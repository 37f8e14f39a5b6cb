"""Which files in a bundle are its table and its settings.

A script depends on whatever it looks at, so these use exists-tests and narrow globs: only an
error lists a whole folder.
"""

from __future__ import annotations

from pathlib import Path

from pgfpress.data.notice import warn
from pgfpress.errors import PressError, did_you_mean

_TABLES = (".parquet", ".feather", ".csv", ".tsv", ".xlsx")
_SETTINGS = (".yaml", ".yml", ".json", ".toml")
_LEFTOVERS = (".", "~$")  # macOS's ._ twins, and the locks of LibreOffice and Excel


def table_file(folder: Path) -> Path:
    named = [path for suffix in _TABLES if (path := folder / f"results{suffix}").exists()]
    if named and named[0].suffix == ".parquet":
        for other in named[1:]:  # it may be the newer data, dropped in beside the old
            warn(other, "is not read, since results.parquet comes first; keep only one of them")
        return named[0]
    found = named or _any_tables(folder)
    if not found:
        raise PressError(
            "holds no table",
            "Save it as results.parquet, .feather, .csv, .tsv or .xlsx.",
            file=folder,
        )
    if len(found) > 1:
        raise PressError(
            f"holds more than one table: {', '.join(path.name for path in found)}",
            "Move the others away." if named else "Rename the one to use `results`.",
            file=folder,
        )
    return found[0]


def _any_tables(folder: Path) -> list[Path]:
    found = []
    for suffix in _TABLES:
        any_case = "".join(f"[{letter}{letter.upper()}]" for letter in suffix[1:])
        found += [p for p in folder.glob(f"*.{any_case}") if not p.name.startswith(_LEFTOVERS)]
    return sorted([path for path in found if path.stem.lower() == "results"] or found)


def settings_file(folder: Path) -> Path | None:
    stems = ("config", "resolved_config")
    paths = (folder / f"{stem}{suffix}" for suffix in _SETTINGS for stem in stems)
    return next((path for path in paths if path.is_file()), None)


def suggestion(absent: Path) -> str:
    """Suggest the nearest name beside a path that does not exist, or return ""."""
    return did_you_mean(absent.name, sorted(p.name for p in absent.parent.glob("*"))).strip()
