"""Run latexdiff, in ways that mark less and less but are ever more likely to compile."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pgfpress import files
from pgfpress.errors import PressError
from pgfpress.export.diff.text import Manuscript
from pgfpress.tex import process
from pgfpress.tex import source as tex_source

_DRAWINGS = ("tikzpicture", "pgfpicture", "picture", "tikzcd", "circuitikz", "forest")
_TABLES = ("tabular", "tabular*", "tabularx", "tabulary", "tblr", "NiceTabular", "algorithmic")
_LONG_TABLES = ("longtable", "longtblr", "supertabular", "xltabular", "deluxetable", "deluxetable*")
_UNBOXED = (*_LONG_TABLES, "algorithmic")  # these need the width of a line, or break across pages
# latexdiff adapts to these packages, but looks for them only in the preamble and not in the class.
_PACKAGES = "hyperref|amsmath|endfloat|apacite|siunitx|cleveref|mhchem|chemformula|biblatex"
# These print text, and latexdiff would pass over them. Each is marked as a whole, in a box.
_PRINTING = (
    *("qty", "qtylist", "qtyrange", "qtyproduct", "num", "numlist", "numrange", "numproduct"),
    *("unit", "ang", "SI", "SIlist", "SIrange", "si", "complexnum", "complexqty", "fpeval"),
    *("[gG]ls", "[gG]lspl", "[aA]cr(?:short|long|full)(?:pl)?", "[aA]c[slf]?p?"),
)
_START = "%pgfpress-start"
_BLOCK = re.compile(r"\\PGFPRESSblock\{(\d+)\}")
_ULEM = "\\RequirePackage[normalem]{ulem}"


@dataclass(frozen=True)
class Markup:
    """One way of marking. An environment that is marked whole gets a frame if it has changed."""

    options: tuple[str, ...]
    whole: tuple[str, ...]  # the environments that are marked whole
    if_reshaped: tuple[str, ...]  # those that are, if their rows or columns have changed
    note: str  # what the user is told


STYLES = (
    Markup((), _DRAWINGS, (), ""),
    Markup(
        ("--math-markup=whole",),
        _DRAWINGS,
        _TABLES + _LONG_TABLES,
        "equations, and tables whose rows or columns changed, are marked as a whole",
    ),
    Markup(
        ("--math-markup=whole", "--type=CFONT", "--disable-citation-markup"),
        _DRAWINGS + _TABLES + _LONG_TABLES,
        (),
        "changes are marked by colour and size, and equations and tables as a whole",
    ),
)


def marked_up(old: Manuscript, new: Manuscript, style: Markup, log: str) -> Manuscript:
    """The new manuscript with latexdiff's marks. `log` is TeX's, and names the loaded packages.

    An environment that is marked whole is hidden from latexdiff behind a number, and put back
    afterwards. One whose number the old text lacks has changed.
    """
    unreshaped = _shapes(old, style) & _shapes(new, style)
    blocks: dict[str, tuple[int, str]] = {}  # each hidden environment's number and text

    def hidden(manuscript: Manuscript) -> Manuscript:
        edits = []
        for start, end in _spans(manuscript.body, style.whole + style.if_reshaped):
            text = manuscript.body[start:end]
            if _shape(text) not in unreshaped:
                number, _ = blocks.setdefault(" ".join(text.split()), (len(blocks), text))
                edits.append((start, end, f"\\PGFPRESSblock{{{number}}}"))
        return replace(manuscript, body=tex_source.replaced(manuscript.body, edits))

    old = hidden(old)
    unchanged = len(blocks)
    marked = _run(old, hidden(new), style, log)
    texts = dict(blocks.values())
    edits = []
    for found in _BLOCK.finditer(tex_source.code(marked.body)):  # deleted ones are in comments
        text = texts[int(found[1])]
        if int(found[1]) >= unchanged:
            is_long = text.startswith(tuple(f"\\begin{{{name}}}" for name in _UNBOXED))
            framed = f"\\PGFPRESSopen {text}\\PGFPRESSclose{{changed}}"
            text = f"{{\\color{{blue}}{text}}}" if is_long else framed
        edits.append((*found.span(), text))
    return replace(marked, body=tex_source.replaced(marked.body, edits))


def _run(old: Manuscript, new: Manuscript, style: Markup, log: str) -> Manuscript:
    """latexdiff always gets UTF-8. Text in another encoding passes through it as Latin-1."""
    sides = [f"{_START}\n{each.whole()}" for each in (old, new)]
    is_utf8 = not re.search("[\udc80-\udcff]", "".join(sides))
    if not is_utf8:
        sides = [side.encode(errors="surrogateescape").decode("latin-1") for side in sides]
    packages = sorted(set(re.findall(rf"(?m)^Package: ({_PACKAGES}) ", log)))
    options = ["--encoding=utf8", "--graphics-markup=none", "--append-safecmd=result", "--no-label"]
    options += ["--append-textcmd=subtitle,abstract,significancestatement,captionof,subcaption"]
    options += [f"--append-mboxsafecmd={','.join(_PRINTING)}"]
    options += [f"--packages={','.join(packages)}"] if packages else []
    with files.scratch() as scratch:
        for name, side in zip(("old.tex", "new.tex"), sides, strict=True):
            files.write(scratch / name, side)
        command = ["latexdiff", *options, *style.options, "old.tex", "new.tex"]
        finished = process.run(command, cwd=scratch)
    # Perl's warnings share the pipe, before or after the document.
    text = finished.output.partition(f"{_START}\n")[2].rpartition("\\end{document}")[0]
    if finished.code or not text:
        said = " ".join(finished.output.split())[-300:]
        raise PressError(f"latexdiff failed: {said}", "Check that both versions compile.")
    if not is_utf8:
        text = text.encode("latin-1", "replace").decode(errors="surrogateescape")
    text = text.replace(_ULEM, f"\\ifdefined\\uwave\\else{_ULEM}\\fi")  # or its options would clash
    begin = tex_source.code(text).index("\\begin{document}")
    return Manuscript(text[:begin], text[begin + len("\\begin{document}") :])


def _spans(text: str, names: tuple[str, ...]) -> Iterator[tuple[int, int]]:
    """The start and end of each outermost environment with one of these names."""
    depth = start = 0
    for use in tex_source.commands(tex_source.code(text), {"begin": "{", "end": "{"}):
        if use.last.text not in names:
            continue
        if use.name == "begin":
            if depth == 0:
                start = use.start
            depth += 1
        elif depth:
            depth -= 1
            if depth == 0:
                yield start, use.end


def _shapes(manuscript: Manuscript, style: Markup) -> set[str]:
    spans = _spans(manuscript.body, style.if_reshaped)
    return {_shape(manuscript.body[start:end]) for start, end in spans}


def _shape(table: str) -> str:
    """A table's first line, its rules, and the signs that part its rows and cells."""
    signs = re.findall(r"\\\\|(?<!\\)&|\\(?:multi(?:column|row)\{\d*|\w*rule|[hc]line)", table)
    return table.partition("\n")[0] + "".join(signs)
