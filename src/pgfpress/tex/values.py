"""The file values.tex, which defines \\result{NAME}.

Each value is two lines: a comment that says where it came from and how it reads, and its TeX.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from pgfpress.tex import prelude

_ENTRY = re.compile(r"(?m)^% value: (\[.*\])\n\\pgfpress@define\{(.*?)\}\{(.*)\}%$")


class Value(NamedTuple):
    text: str  # as a reader sees it
    tex: str
    source: str  # the script that published it


def values_file(values: Mapping[str, Value]) -> str:
    entries = "".join(
        f"% value: {json.dumps([value.source, value.text])}\n"
        f"\\pgfpress@define{{{name}}}{{{value.tex}}}%\n"
        for name, value in sorted(values.items())
    )
    body = "\\let\\result\\pgfpress@result\n" + entries
    return (
        f"\\begingroup%\n{prelude.block('catcodes')}{prelude.block('claim')}"
        f"\\globaldefs\\@ne\n{prelude.needed_by(body)}{body}\\endgroup%\n"
    )


def read_values(content: str) -> dict[str, Value]:
    found = {}
    for note, name, tex in _ENTRY.findall(content.replace("\r\n", "\n")):
        source, text = json.loads(note)
        found[name] = Value(text, tex, source)
    return found
