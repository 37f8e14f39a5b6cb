"""Which package holds a TeX file that is missing."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from pathlib import Path

from pgfpress.decoding import read_toml

_MISSING = {
    r"File `(.+?\.(?!pdf|png|jpe?g|eps|pgf)\w+)' not found": "{}",  # no package holds a picture
    r"Font \S+?=([\w-]+) .*not loadable": "{}.tfm",
    r"babel Error: Unknown option [`'](\w+)'": "{}.ldf",
}


def missing_in(message: str) -> str | None:
    """The file whose absence a TeX error tells of."""
    found = ((re.search(pattern, message), name) for pattern, name in _MISSING.items())
    return next((name.format(match[1]) for match, name in found if match), None)


def how_to_install(file: str) -> str:
    for apt, entries in read_toml(Path(__file__).with_name("packages.toml")).items():
        for pattern, _, tlmgr in (entry.partition("=") for entry in entries.split()):
            if fnmatchcase(file, pattern):
                name = tlmgr or Path(file).stem
                return f"Install it with `sudo apt install {apt}` or `tlmgr install {name}`."
    return (
        "If it is a publisher's or your own, put it beside the main file. Otherwise "
        f"`apt-file search /{file}` or `tlmgr search --global --file /{file}` names its package."
    )
