"""Write out an author's simple macros, so that what they stand for can be seen in the source."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from pgfpress.tex import source as tex_source
from pgfpress.tex.source import Definition

_MOST_DEPTH = 20  # of macros within macros


def expanded(
    text: str,
    macros: Mapping[str, Definition],
    is_wanted: Callable[[str, Definition], bool] | None = None,
) -> str:
    """`is_wanted` is asked about each use, with what it would become. By default all are."""
    signatures = {name: each.signature for name, each in macros.items()}
    for _ in range(_MOST_DEPTH):
        code, edits = tex_source.code(text), []
        heads = {code.index(f"\\{x.name}", x.start + 1) for x in tex_source.definitions(code)}
        for use in tex_source.commands(code, signatures):
            body, end = macros[use.name].expansion(use), use.end
            if use.start in heads or (is_wanted and not is_wanted(body, macros[use.name])):
                continue
            if not use.given and "\\xspace" not in body:  # TeX skips the spaces after a bare name
                end += len(text[end:]) - len(text[end:].lstrip(" \t"))
            body = re.sub(r"\s*\\xspace\s*$", "", body)
            if re.search(r"\\[a-zA-Z]+$", body):  # or the next letters would lengthen that command
                body += " "
            edits.append((use.start, end, body))
        if not edits:
            break
        text = tex_source.replaced(text, edits)
    return text
