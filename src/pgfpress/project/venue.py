"""Tell a manuscript's journal from its class, or from a conference's style package."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from pgfpress.decoding import decode, read_toml
from pgfpress.tex.source import code, commands

GENERAL = "general"  # the name of the rules for a class that is not known
_LOADERS = ("documentclass", "LoadClass", "LoadClassWithOptions", "usepackage", "RequirePackage")
_SIGNATURES = dict.fromkeys(_LOADERS, "[{") | {"input": "f"}
_SUFFIXES = dict.fromkeys(_LOADERS[:3], ".cls") | {"input": ".tex"}
_PRESENTATIONS = re.compile("beamer|poster|slides|powerdot|prosper|ltx-talk")
_BEGINNING = re.compile(r"(?m)^[ \t]*\\begin\s*\{document\}")


@cache
def built_in_journals() -> dict[str, dict[str, Any]]:
    return read_toml(Path(__file__).with_name("journals.toml"))


def detect_journal(main: Path, seen: set[Path] | None = None) -> str:
    """The name of a built-in journal. A conference's package counts for more than the class.

    An empty set in `seen` is filled with the paths that the answer depends on, present or not.
    """
    loaded = list(_loaded(main, main.parent, set() if seen is None else seen))
    for key, wanted in (("packages", ".sty"), ("classes", ".cls")):
        for name, options in ((n, o) for suffix, n, o in loaded if suffix == wanted):
            for journal, table in built_in_journals().items():
                matches = any(fnmatchcase(name, pattern) for pattern in table.get(key, ()))
                if matches and options.isdisjoint(table.get("unless", ())):
                    return journal
    return GENERAL


def is_presentation(main: Path, seen: set[Path] | None = None) -> bool:
    """Whether the document is slides or a poster. `seen` is as in `detect_journal`."""
    loaded = list(_loaded(main, main.parent, set() if seen is None else seen))
    return any(suffix == ".cls" and _PRESENTATIONS.search(name) for suffix, name, _ in loaded)


def _loaded(path: Path, folder: Path, seen: set[Path]) -> Iterator[tuple[str, str, set[str]]]:
    """The suffix, name and options of each file that a preamble loads, directly or not."""
    seen.add(path)
    try:
        source = decode(path.read_bytes())
    except OSError:  # It is one of TeX's own files, or LaTeX will report that it is missing.
        return
    preamble = code(_BEGINNING.split(source, maxsplit=1)[0])
    for use in commands(preamble, _SIGNATURES):
        suffix = _SUFFIXES.get(use.name, ".sty")
        options = " ".join(argument.text for argument in use.arguments[:-1] if argument)
        for name in (name.strip().removesuffix(suffix) for name in use.last.text.split(",")):
            yield suffix, name.rpartition("/")[2].lower(), set(re.findall(r"\w+", options))
            if (own := folder / f"{name}{suffix}") not in seen and "\0" not in name:
                yield from _loaded(own, folder, seen)
