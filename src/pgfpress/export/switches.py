"""Finds the text that a paper's own switches turn off, as `\\ifnotes` does after `\\notesfalse`.

A switch comes from \\newif, from etoolbox or ifthen, or is an environment of the comment package.
`\\ifdefined\\notes` around prose counts too, under the name `defined\\notes`.
Its state is read from the sources without running TeX, so the caller has to compare the pages.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from pgfpress.tex import source as tex_source

Span = tuple[int, int]
_DECLARED = re.compile(
    r"\\newif\s*\\if([a-zA-Z]+)(?![a-zA-Z@])"
    r"|\\(?:(?:new|provide)(?:toggle|bool|boolean)|excludecomment|excludeversion)\s*\{(\w+)\}"
)
_IFDEFINED = re.compile(r"\\if(defined\\[a-zA-Z]+)(?![a-zA-Z@])")
_PROSE = re.compile(r"(?<![\\\w])\w+,? \w+,? \w+")
_TESTS = dict.fromkeys(("iftoggle", "ifbool", "nottoggle", "notbool", "ifthenelse"), "{{{")


def declared(code: str) -> list[str]:
    """The names of the switches, in the order of their declarations."""
    names = [first or second for first, second in _DECLARED.findall(code)]
    for test in _IFDEFINED.finditer(code):
        # Without prose it is more likely a guard for another TeX, which arXiv may need.
        spans = filter(None, tex_source.branches(code, test.end()))
        if any(_PROSE.search(code, *span) for span in spans):
            names.append(test[1])
    return list(dict.fromkeys(names))


def is_on(name: str, code: str) -> bool:
    """Whether the switch is turned on for good before its first use.

    In any doubt it counts as off. If that is wrong the pages change, so the mistake is noticed.
    """
    if name.startswith("defined\\"):
        macro = name.removeprefix("defined\\")
        return any(each.name == macro for each in tex_source.definitions(code))
    setting = re.compile(
        rf"\\{name}(true|false)(?![a-zA-Z])|\\(?:toggle|bool)(true|false)\s*\{{{name}\}}"
        rf"|\\set(?:toggle|bool|boolean)\s*\{{{name}\}}\s*\{{(true|false)\}}"
    )
    settings = list(setting.finditer(code))
    if not settings or "true" not in settings[-1].groups():
        return False
    before = code[: settings[-1].start()]
    is_in_group = before.count("{") > before.count("}")  # such as a macro that may never be used
    return not is_in_group and not any(_branches(name, before))


def unprinted(name: str, code: str, *, on: bool) -> Iterator[Span]:
    """The start and end of each stretch of text that the switch turns off."""
    for if_on, if_off in _branches(name, code):
        span = if_off if on else if_on
        if span:
            yield span


def _branches(name: str, code: str) -> Iterator[tuple[Span | None, Span | None]]:
    """For each use of the switch, the text that needs it on and the text that needs it off."""
    spelled = re.escape(name)
    for use in re.finditer(rf"(\\newif\s*|\\let\s*|\\unless\s*)?\\if{spelled}(?![a-zA-Z@])", code):
        if not use[1]:
            yield tex_source.branches(code, use.end())
        elif use[1].startswith("\\unless"):
            yield tex_source.branches(code, use.end())[::-1]
    for test in tex_source.commands(code, _TESTS):
        if test.required[0].strip() in (name, f"\\boolean{{{name}}}"):
            first, second = ((each.start, each.end) for each in test.given[1:])
            yield (second, first) if test.name.startswith("not") else (first, second)
    for block in re.finditer(rf"(?s)\\begin\{{{spelled}\}}(.*?)\\end\{{{spelled}\}}", code):
        yield block.span(1), None
