"""Read a YAML, JSON or TOML file of settings."""

from __future__ import annotations

import json
from os import PathLike
from pathlib import Path
from typing import Any

from pgfpress.decoding import check_nesting, excerpt, given_twice, read_small, read_toml, too_deep
from pgfpress.errors import PressError


def settings(path: str | PathLike[str]) -> dict[str, Any]:
    """Read a file of settings as a dictionary.

    Parameters
    ----------
    path : str or path
        A ``.yaml``, ``.yml``, ``.json`` or ``.toml`` file.

    Returns
    -------
    dict
        Its keys and values. An empty file gives an empty dictionary.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import pgfpress
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "config.yaml")
    ...     _ = path.write_text("rate: 1e-3")
    ...     pgfpress.settings(path)
    {'rate': 0.001}
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix == ".toml":
        return read_toml(path)
    if suffix == ".json":
        values = read_json(path)
    elif suffix in (".yaml", ".yml"):
        from pgfpress.data.yaml_file import read_yaml

        values = read_yaml(path)
    else:
        raise PressError("is not a settings file", "Name it .yaml, .json or .toml.", file=path)
    if not isinstance(values, dict | None):
        remedy = 'Write `key: value` (in JSON, {"key": value}), with a space after the colon.'
        raise PressError("does not hold keys with values", remedy, file=path)
    return values or {}


def read_json(path: Path) -> object:
    text = read_small(path)
    try:
        values = json.loads(text, object_pairs_hook=distinct_keys) if text.strip() else None
    except RecursionError:
        raise too_deep(path) from None
    except KeyError as error:
        raise given_twice(error.args[0], path) from None
    except ValueError as error:
        line = getattr(error, "lineno", None)
        raise PressError(
            f"is not valid JSON: {getattr(error, 'msg', error)}{excerpt(text, line)}",
            "JSON needs straight double quotes, and allows no comment or trailing comma.",
            file=path,
            line=line,
        ) from error
    check_nesting(values, path)
    return values


def distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object, and raise KeyError for a key that it gives twice."""
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values:
            raise KeyError(key)
        values[key] = value
    return values
