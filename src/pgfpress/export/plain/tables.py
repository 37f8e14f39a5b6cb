"""Turn generated tables into ordinary tabulars.

A generated table aligns its numbers in boxes that TeX measures. So TeX is asked how much room each
box leaves, and the tabular has that much \\hspace in its place.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from pgfpress.export.plain.markup import Setting, as_latin1, for_converters, is_plain, respelled
from pgfpress.export.sources import AuthorsLatexmk, Sources
from pgfpress.tex import source as tex_source

_DRIVER = "pgfpress-measure.tex"
_START = "\\def\\pgfpress@tablebody#1"
_ALIGNED = dict.fromkeys(("pgfpress@tableleft", "pgfpress@tableright"), "{{")
_NOTES = {"pgfpress@tablenotes": "{{"}
# Each report is a line "pgfpress-plain|TABLE|KEY|ANSWER" in the log.
_REPORTS = r"""
\protected\def\PGFPRESSsay#1#2#3{\immediate\write-1{pgfpress-plain|#1|#2|#3}}
\protected\def\PGFPRESSroom#1#2#3#4{{\setbox0\hbox{#4}%
  \PGFPRESSsay{#1}{#2}{\the\dimexpr\csname pgfpress@width:#3\endcsname-\wd0}}}
\def\PGFPRESSrules#1{\PGFPRESSsay{#1}{rules}{\ifdefined\midrule mid \fi\ifdefined\colrule col \fi
  \ifdefined\bottomrule bottom \fi\ifdefined\cmidrule span\fi}}
"""
# pandoc takes a group after a command that it does not know for that command's argument.
_AFTER_UNKNOWN = re.compile(r"(\\colrule|\\arrayrulewidth\})\n\{")
_SMASHED_DIGITS = re.compile(r"\\smash\{([\d.]*)\}")


def plain_tables(
    latexmk: AuthorsLatexmk, sources: Sources, tables: Mapping[str, bytes], setting: Setting
) -> dict[str, str]:
    """The tabular for each of these files that has one. A table that breaks over pages has none."""
    texts = {name: data.decode().replace("\r\n", "\n") for name, data in tables.items()}
    bodies = {name: body for name, text in texts.items() if (body := _tabular(text))}
    if not bodies:
        return {}
    document = sources.document
    staged = {_DRIVER: f'{_REPORTS}\\input{{"{document.main.name}"}}\n'.encode()}
    for number, (name, body) in enumerate(bodies.items()):
        text = tex_source.replaced(
            texts[name], [(body.start, body.end, _asking(body.text, number))]
        )
        staged[f"{document.figs_prefix}/{name}"] = f"\\PGFPRESSrules{{{number}}}%\n{text}".encode()
    log = latexmk.variant(sources, staged, _DRIVER, once=True).log
    found = {}
    for number, (name, body) in enumerate(bodies.items()):
        answers = dict(re.findall(rf"(?m)^pgfpress-plain\|{number}\|(\w+)\|(.*?)\r?$", log))
        tabular = _plain(body.text, answers, setting) if "rules" in answers else ""
        if tabular and is_plain(tabular):
            found[name] = as_latin1(for_converters(tabular))
    return found


def _tabular(text: str) -> tex_source.Argument | None:
    start = text.rfind(_START)
    body = tex_source.group(text, start + len(_START)) if start >= 0 else None
    return None if body is None or "\\pgfpress@tablelong" in text[body.end :] else body


def _asking(body: str, table: int) -> str:
    """The tabular with a report for each of its boxes, which is known by its place in the text."""
    edits = []
    for use in tex_source.commands(body, _ALIGNED):
        key, part = use.required
        report = f"\\PGFPRESSroom{{{table}}}{{{use.start}}}{{{key}}}{{{part}}}"
        edits.append((use.start, use.start, report))
    for use in tex_source.commands(body, _NOTES):
        report = f"\\PGFPRESSsay{{{table}}}{{notes}}{{\\pgfpress@notewidth}}"
        edits.append((use.last.start, use.last.start, report))
    return tex_source.replaced(body, edits)


def _plain(body: str, answers: Mapping[str, str], setting: Setting) -> str:
    edits = []
    for use in tex_source.commands(body, _ALIGNED):
        room = float(answers.get(str(use.start), "0pt").removesuffix("pt"))
        space = f"{{\\hspace*{{{room:.3f}pt}}}}" if abs(room) > 0.001 else ""
        part = use.last.text
        if "\\bfseries" in part or "\\itshape" in part:
            part = f"{{{part}}}"
        is_left = use.name.endswith("left")
        edits.append((use.start, use.end, part + space if is_left else space + part))
    tabular = tex_source.replaced(body, edits).replace("\\begin{tabular}#1", "\\begin{tabular}", 1)
    # The notes take no width, so that they never widen a column.
    width = answers.get("notes", "0pt")
    notes = (
        f"\\multicolumn{{#1}}{{l}}{{\\hspace*{{-\\tabcolsep}}\\parbox[t]{{{width}}}{{\\footnotesize"
        f"\\raggedright\\frenchspacing\\rule{{0pt}}{{1.1em}}#2\\par}}\\hspace*{{-{width}}}}}\\\\"
    )
    defined = answers["rules"].split()
    spans = "#1" if "span" in defined else "#1\\noalign{\\vskip\\arrayrulewidth}"
    spellings = {
        **setting.spellings(),
        "pgfpress@tablespans": (2, spans),
        "pgfpress@tablenotes": (2, notes),
    }
    tabular = respelled(tabular, spellings).replace("\\endgraf ", "\\par ")
    tabular = tabular.replace("\\\\\n\\pgfpress@tablegap ", "\\\\[.5em]\n")
    for rule, other in _other_rules(defined).items():
        tabular = tabular.replace(rule, other)
    return _AFTER_UNKNOWN.sub(r"\1\n\\mbox{", _SMASHED_DIGITS.sub(r"\1", tabular))


def _other_rules(defined: list[str]) -> dict[str, str]:
    """What stands for each of booktabs' rules that the manuscript lacks, as in the prelude."""
    others = {} if "span" in defined else {"\\cmidrule(lr)": "\\cline"}
    if "bottom" not in defined:
        others["\\bottomrule"] = "\\hline"
    if "mid" not in defined and "col" in defined:
        others |= {"\\midrule": "\\colrule", "\\bottomrule": "\\botrule"}
    elif "mid" not in defined:
        others |= {"\\toprule": "\\hline", "\\midrule": "\\hline"}
    return others
