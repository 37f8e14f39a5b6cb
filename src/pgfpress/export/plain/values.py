"""Write out each \\result, in the form that its place asks for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from pgfpress.export.plain.markup import (
    Setting,
    as_latin1,
    fitted,
    for_converters,
    is_plain,
    respelled,
)
from pgfpress.tex import source as tex_source
from pgfpress.tex.values import Value

# Inside these a value is its bare number.
_SIUNITX = {
    **dict.fromkeys(("num", "numlist", "numproduct", "ang", "tablenum"), "[{"),
    **dict.fromkeys(("qty", "SI", "qtylist", "SIlist", "qtyproduct"), "[{"),
    **dict.fromkeys(("numrange", "qtyrange", "SIrange"), "[{{"),
}
_CALCULATORS = dict.fromkeys(("fpeval", "inteval"), "{")
_BARE = {"pgfpress@forms": (3, "#3"), "pgfpress@with": (1, "")}
_MATHS = r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|math)\*?"
_MODE = re.compile(
    rf"(?P<enter>\\[(\[]|\\begin\{{{_MATHS}\}})|(?P<leave>\\[)\]]|\\end\{{{_MATHS}\}}|\n[ \t\r]*\n)"
    r"|(?P<text>\\(?:text[a-z]*|mbox|hbox|intertext)\s*\{)|(?P<maths>\\ensuremath\s*\{)"
    r"|\\.|\$\$?|[{}]"
)
_TABULARS = {"tabular": 0, "longtable": 0, "tabular*": 1, "tabularx": 1}  # arguments before columns


def with_literal_values(text: str, code: str, values: Mapping[str, Value], setting: Setting) -> str:
    """A \\result stays if its name is not written out, or its value has no plain spelling."""
    uses = list(tex_source.commands(code, {"result": "{"}))
    if not uses:
        return text
    calculated = [range(x.start, x.end) for x in tex_source.commands(code, _CALCULATORS)]
    numbers = list(_number_cells(code))
    if setting.loads("siunitx"):
        numbers += [range(x.start, x.end) for x in tex_source.commands(code, _SIUNITX)]
    maths = list(_maths(code))
    edits = []
    for use in uses:
        value = values.get(use.last.text.strip())
        if value is None:
            continue
        if any(use.start in span for span in calculated):
            tex = f"({respelled(value.tex, _BARE)})"
        elif any(use.start in span for span in numbers):
            tex = respelled(value.tex, _BARE)
        else:
            in_maths = any(use.start in span for span in maths)
            tex = respelled(value.tex, setting.spellings(in_maths=in_maths))
        if is_plain(tex):
            edits.append(fitted(text, use.start, use.end, as_latin1(for_converters(tex)) or "{}"))
    return tex_source.replaced(text, edits)


def _maths(code: str) -> Iterator[range]:
    """The stretches that TeX reads as mathematics."""
    outer: list[bool] = []  # the mode outside each open brace
    is_maths, start = False, 0
    for found in _MODE.finditer(code):
        if is_maths:
            yield range(start, found.end())
        start = found.end()
        if found["text"] or found["maths"] or found[0] == "{":
            outer.append(is_maths)
            is_maths = bool(found["maths"]) or (is_maths and not found["text"])
        elif found[0] == "}":
            is_maths = outer.pop() if outer else False
        elif found[0].startswith("$"):
            is_maths = not is_maths
        elif found["enter"] or found["leave"]:
            is_maths = bool(found["enter"])


def _number_cells(code: str) -> Iterator[range]:
    """Where a \\result starts that stands, outside any braces, in one of siunitx's S columns."""
    for use in tex_source.commands(code, {"begin": "{"}):
        if use.last.text not in _TABULARS:
            continue
        signature = "{" + "{" * _TABULARS[use.last.text] + "[{"
        head = next(tex_source.commands(code[use.start :], {"begin": signature}), None)
        columns = _columns(head.last.text) if head else ""
        if head is None or "S" not in columns:
            continue
        column = depth = 0
        tokens = re.compile(r"\\multicolumn\s*\{(\d+)\}|\\[a-zA-Z]+|\\.|[&{}]")
        for found in tokens.finditer(code, use.start + head.end):
            depth += {"{": 1, "}": -1}.get(found[0], 0)
            if depth:
                continue
            if found[0] == "\\end":
                break
            if found[0] == "\\\\":
                column = 0
            elif found[0] == "&" or found[1]:
                column += int(found[1]) - 1 if found[1] else 1
            elif found[0] == "\\result" and columns[column : column + 1] == "S":
                yield range(found.start(), found.end())


def _columns(preamble: str) -> str:
    """The letter of each column in a tabular's preamble."""
    letters, position = "", 0
    while position < len(preamble):
        repeat = re.compile(r"\*\s*\{(\d{1,3})\}\s*").match(preamble, position)
        inner = tex_source.group(preamble, repeat.end() if repeat else position)
        if inner and repeat:
            letters += int(repeat[1]) * _columns(inner.text)
        elif not inner and preamble[position].isalpha():
            letters += preamble[position]
        position = inner.end + 1 if inner else position + 1
    return letters
