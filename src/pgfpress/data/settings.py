"""Read a YAML, JSON or TOML file of settings, and find a dotted key in it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from pgfpress.data import warn
from pgfpress.decoding import check_nesting, excerpt, given_twice, read_small, read_toml, too_deep
from pgfpress.errors import PressError, did_you_mean

_MOST_NAMES = 5_000  # to search for a near one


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


def look_up(values: Mapping[Any, Any], key: str, path: Path) -> Any:
    """The value of `key`, at the top level or under one key; None if it is absent or null."""
    found = list(_descend(values, key, ""))
    for name, section in values.items():
        found += _descend(section, key, f"{name}.")
    for name, value in found[1:]:
        if value != found[0][1]:
            raise PressError(
                f"`{key}` is ambiguous: `{found[0][0]}` is {found[0][1]!r:.60} "
                f"but `{name}` is {value!r:.60}",
                "Remove one, or make them agree.",
                file=path,
            )
    return found[0][1] if found else None


def flattened(values: Mapping[Any, Any]) -> dict[str, Any]:
    """The same values with no nesting, under dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            flat |= {f"{key}.{inner}": each for inner, each in flattened(value).items()}
        else:
            flat[str(key)] = value
    return flat


def _descend(node: object, key: str, prefix: str) -> Iterator[tuple[str, Any]]:
    """Yield full names and values. A flattened key such as "truth.K" counts as nested."""
    if not isinstance(node, Mapping):
        return
    for raw, value in node.items():
        name = str(raw).strip()
        if name == key and value is not None:
            yield prefix + name, value
        elif key.startswith(f"{name}."):
            yield from _descend(value, key[len(name) + 1 :], f"{prefix}{name}.")


def warn_of_near_miss(values: Mapping[Any, Any], key: str, path: Path) -> None:
    """`N` and `n` may be two settings, so neither replaces the other. But it may be a typo."""
    for name in _askable(values):
        if name != key and name.lower().replace("-", "_") == key.lower().replace("-", "_"):
            warn(path, f"has `{name}` but no `{key}`, so the default is used")
            return


def missing_key(values: Mapping[Any, Any], key: str, path: Path) -> PressError:
    names = _askable(values)
    if key in names:
        return PressError(f"`{key}` has no value", "Give it one.", file=path)
    remedy = f"{did_you_mean(key, names)}Add it at the top level, or under one key."
    return PressError(f"has no setting `{key}`", remedy, file=path)


def _askable(values: Mapping[Any, Any]) -> list[str]:
    names = list(islice(_names(values), _MOST_NAMES))
    return names + [name.partition(".")[2] for name in names]


def _names(node: object) -> Iterator[str]:
    if isinstance(node, Mapping):
        for name, value in node.items():
            yield str(name)
            yield from (f"{name}.{below}" for below in _names(value))
