"""Read a YAML, JSON or TOML file of settings."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import Any

from pgfpress.decoding import read_small, read_toml
from pgfpress.errors import PressError


def settings(path: str | PathLike[str]) -> dict[str, Any]:
    """Read a .yaml, .yml, .json or .toml file as a dictionary."""
    path = Path(path)
    if path.suffix == ".toml":
        return read_toml(path)
    import yaml

    values = yaml.safe_load(read_small(path)) or {}
    if not isinstance(values, dict):
        raise PressError("holds no `key: value` pairs", "Write one setting a line.", file=path)
    return values
