"""`export data`: the numbers in every panel and table, and where they came from."""

from __future__ import annotations

import csv
import datetime
import io
import itertools
import json
import math
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pgfpress import files
from pgfpress.archives import zipped
from pgfpress.build.plan import Plan
from pgfpress.export.figures import Figure, figures_of, redraw, shown_in, unused, verifiable
from pgfpress.export.folder import Folder, Messages
from pgfpress.fingerprints import ABSENT
from pgfpress.probe.model import END
from pgfpress.source_data.rows import Row, SourceData, extract

WORKBOOK = "source-data.xlsx"
PROVENANCE = "provenance.json"
FORMAT = 1
SHEET_ROWS = 1_048_575  # Excel's limit, less the header
_SHEET_NAME = 31  # characters
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?%?")
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
Rows = Sequence[Sequence[float | str | None]]


def export_data(plan: Plan, out: Path, messages: Messages) -> None:
    """Journals want a supplement's source data too, so every document's figures count."""
    folder = Folder(plan.project, out, "data")
    tables = _tables(plan)
    has_only_tables = tables and not any(map(figures_of, plan.states))
    shown = tables if has_only_tables else shown_in(plan.states) + tables
    here = verifiable(plan, shown)
    figures = [each for each in here if each not in tables]
    tables = [each for each in here if each in tables]
    plots = [figure for figure in figures if not figure.is_tikz]
    outputs = redraw(plan, [*plots, *tables], extract=extract)
    data: dict[str, SourceData] = {plot.name: outputs[plot.name].extra for plot in plots}
    rows: dict[str, Rows] = {name: each.rows for name, each in data.items()}
    headers = {}
    for table in tables:
        header, *body = outputs[table.name].extra
        headers[table.name], rows[table.name] = header, body
    contents = {
        f"{name}.csv": as_csv(own, headers.get(name, Row._fields)) for name, own in rows.items()
    }
    if rows:
        contents[WORKBOOK] = as_workbook(rows, headers)
    entries = {figure.name: _entry(plan, figure, data.get(figure.name)) for figure in figures}
    provenance: dict[str, Any] = {"format": FORMAT, "figures": entries}
    if tables:
        provenance["tables"] = {
            t.name: {**_origin(plan, t), "table": f"{t.name}.csv"} for t in tables
        }
    text = json.dumps(provenance, indent=1, ensure_ascii=False)
    contents[PROVENANCE] = f"{text}\n".encode(errors="replace")
    folder.fill(contents, messages.warn)
    for name in entries | rows:
        if name in rows:
            messages.say(f"wrote {out / f'{name}.csv'} ({len(rows[name]):,} rows)")
        for what in entries[name]["not_covered"] if name in entries else ():
            messages.say(f"{name}: not covered: {what}")
    for figure in shown:
        if figure not in here:
            messages.say(f"{figure.name}: left out, since its raw data is not here")
    for name in unused(plan):
        messages.say(f"{name}: left out, since no document inputs it")
    messages.say(
        f"wrote {' and '.join(str(out / n) for n in (WORKBOOK, PROVENANCE) if n in contents)}"
    )


def _tables(plan: Plan) -> list[Figure]:
    """The tables that the documents input, as figures at their document's end for `redraw`."""
    found: dict[str, Figure] = {}
    for state in plan.states:
        end = state.probe.slot(END)
        for name in state.probe.others:
            record = state.maker(name)
            if end and record and f"{name}.tex" in record.outputs:
                table = Figure(state.document, replace(end, name=name), f"{name}.tex", record)
                found.setdefault(name, table)
    return list(found.values())


def _origin(plan: Plan, figure: Figure) -> dict[str, Any]:
    record, root = figure.record, plan.project.root
    return {
        "document": files.shown(figure.document.main, root),
        "file": files.shown(figure.document.figs / figure.filename, root),
        "sha256": record.outputs[figure.filename],
        "script": record.script,
        "inputs": dict(sorted(_inputs(figure))),
        "versions": dict(sorted(record.versions.items())),
    }


def _entry(plan: Plan, figure: Figure, data: SourceData | None) -> dict[str, Any]:
    return {
        "number": figure.slot.number,
        **_origin(plan, figure),
        "table": f"{figure.name}.csv" if data else None,
        "axes": [asdict(frame) for frame in data.frames] if data else [],
        "not_covered": data.uncovered if data else ["it is drawn in TikZ, from a template"],
    }


def _inputs(figure: Figure) -> Iterator[tuple[str, str]]:
    """Each file that the script read, itself included, with its SHA-256."""
    for dependency, found in figure.record.inputs.items():
        kind, _, name = dependency.partition(":")
        if kind == "file" and isinstance(found, str) and found not in (ABSENT, "folder"):
            yield name, found
        elif kind == "tree" and isinstance(found, dict):
            yield from ((f"{name}/{inner}", digest) for inner, digest in found.items())


def as_csv(rows: Rows, header: Sequence[str] = Row._fields) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_field, header))
    writer.writerows(map(_field, row) for row in rows)
    return text.getvalue().encode(errors="replace")


def as_workbook(
    tables: Mapping[str, Rows], headers: Mapping[str, Sequence[str]] | None = None
) -> bytes:
    """A sheet for each name, and further ones where its rows are too many for one.

    A name that has no entry in `headers` is a figure's.
    """
    from openpyxl import Workbook
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)
    book.properties.creator = "pgfpress"
    book.properties.created = book.properties.modified = datetime.datetime(1980, 1, 1)
    for name, rows in tables.items():
        for start in range(0, len(rows) or 1, SHEET_ROWS):
            taken = {title.lower() for title in book.sheetnames}
            sheet = book.create_sheet(next(t for t in _titles(name) if t.lower() not in taken))
            sheet.freeze_panes = "A2"
            sheet.column_dimensions["B"].width = 36
            for row in ((headers or {}).get(name, Row._fields), *rows[start : start + SHEET_ROWS]):
                sheet.append([_cell(sheet, value) for value in row])
    buffer = io.BytesIO()
    ExcelWriter(book, zipfile.ZipFile(buffer, "w")).save()  # `book.save` would add the time
    with zipfile.ZipFile(buffer) as archive:
        return zipped({name: archive.read(name) for name in archive.namelist()})


def _field(value: float | str | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else _digits(value)
    is_formula = value.startswith(tuple("=+-@")) and value[1:] and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value


def _digits(value: float) -> str:
    """The shortest spelling that reads back as the same number."""
    return str(value) if isinstance(value, int) else repr(float(value)).removesuffix(".0")


def _cell(sheet: Any, value: float | str | None) -> Any:
    """openpyxl would take text that starts with = for a formula, and round to 16 digits."""
    from openpyxl.cell import WriteOnlyCell

    if value is None or value == "":
        return None
    is_text = isinstance(value, str) or value in (math.inf, -math.inf)  # Excel has no infinity
    cell = WriteOnlyCell(sheet, _NOT_XML.sub("", str(value)) if is_text else _digits(float(value)))
    cell.data_type = "s" if is_text else "n"
    return cell


def _titles(name: str) -> Iterator[str]:
    stem = re.sub(r"[\[\]:*?/\\']", "_", name)
    if stem.lower() != "history":  # Excel keeps that name for itself
        yield stem[:_SHEET_NAME]
    for suffix in (f" ({number})" for number in itertools.count(2)):
        yield stem[: _SHEET_NAME - len(suffix)] + suffix
