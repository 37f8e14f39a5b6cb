"""What has changed in the figures, the tables, the values and their inputs since a revision."""

from __future__ import annotations

from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from pgfpress import files, generated
from pgfpress.caches import Memo
from pgfpress.checks.subject import dimensions
from pgfpress.isolation.isolate import GeneratedFile, typeset_figures
from pgfpress.isolation.pieces import Isolated, Isolation
from pgfpress.pdf import viewing_ppi
from pgfpress.project import Document, Project
from pgfpress.proof.entries import Entry
from pgfpress.proof.history import Revision
from pgfpress.proof.review import Review
from pgfpress.tex.table_text import ChangedCell, changed_cells, read_table
from pgfpress.tex.values import read_values

_SAME_SIZE = 0.1  # bp


@dataclass(frozen=True)
class RevisionChange:
    """What became of one figure or table."""

    statement: str  # completes a sentence that starts with its name
    inputs: Sequence[str] = ()  # a phrase for each input that differs
    pictures: Mapping[str, bytes] = field(default_factory=dict)  # PNGs: before, after, changed
    size: tuple[float, float] = (0.0, 0.0)  # of those pictures, in bp
    cells: Sequence[ChangedCell] = ()

    @property
    def is_unchanged(self) -> bool:
        return self.statement == _UNCHANGED


_UNCHANGED = "is unchanged"


@dataclass(frozen=True)
class MovedValue:
    """A published value. None means that it did not exist."""

    name: str
    script: str
    before: str | None
    after: str | None

    def __str__(self) -> str:
        return describe_move(self.name, self.before, self.after)


@dataclass
class RevisionComparison:
    revision: str
    changes: dict[str, RevisionChange] = field(
        default_factory=dict
    )  # by `Entry.file`, which is unique
    values: list[MovedValue] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)  # a statement for each file that was removed

    def of(self, entry: Entry) -> RevisionChange:
        return self.changes[entry.file("")]


def describe_move(name: str, before: str | None, after: str | None) -> str:
    if before is None:
        return f"{name} is new: {after or 'nothing'}"
    if after is None:
        return f"{name} is gone; it was {before or 'nothing'}"
    return f"{name} moved from {before or 'nothing'} to {after or 'nothing'}"


def former_names(project: Project, revision: Revision) -> set[str]:
    """The figures and tables that the revision has."""
    folders = {files.shown(document.figs, project.root) for document in project.documents}
    paths = (p for p in map(PurePosixPath, revision.paths) if p.name != generated.VALUES)
    return {p.stem for p in paths if str(p.parent) in folders and p.suffix in generated.SUFFIXES}


def compare(
    review: Review, revision: Revision, entries: Sequence[Entry], names: Sequence[str]
) -> RevisionComparison:
    """Old files are set in today's manuscript. `names` are those asked for, if any."""
    project, found = review.plan.project, RevisionComparison(revision.name)
    memo, folders = Memo(project.state / "memo"), {}
    scripts = {entry.piece.script for entry in entries}
    for document in project.documents:
        if document.figs not in folders:  # a supplement may share the paper's
            old = _generated(revision.folder(files.shown(document.figs, project.root)))
            folders[document.figs] = old
            gone = _gone(document, old, revision.name)
            found.gone += [text for name, text in gone if not names or name in names]
            moved = (value for value in _moved(document, old) if value not in found.values)
            found.values += [value for value in moved if not names or value.script in scripts]
        old = folders[document.figs]
        own = [entry for entry in entries if entry.document == document]
        before = _typeset_before(memo, review, document, old, own)
        for entry in own:
            piece = before.get((entry.name, entry.piece.rendering))
            change = _change(memo, piece, entry, revision.name)
            if piece:
                inputs = list(_changed_inputs(project, revision, entry))
                change = replace(change, inputs=inputs, cells=_cells(entry, old))
            if count := len(change.cells):
                change = replace(change, statement=f"has changed, in {count} of its cells")
            found.changes[entry.file("")] = change
    return found


def _generated(folder: Mapping[str, bytes]) -> dict[str, bytes]:
    stamps = {name: stamp for name, data in folder.items() if (stamp := generated.read_stamp(data))}
    sidecars = {name for stamp in stamps.values() for name in stamp.sidecars}
    return {name: data for name, data in folder.items() if name in stamps or name in sidecars}


def _typeset_before(
    memo: Memo,
    review: Review,
    document: Document,
    old: Mapping[str, bytes],
    entries: Sequence[Entry],
) -> dict[tuple[str, int], Isolated]:
    """The old pieces, by name and rendering."""
    now, documents = review.isolations[document.name], review.plan.project.documents
    current = {(x.name, x.kind == "table"): x.filename for x in now.pieces}
    replacements, names = {}, set()
    for filename, content in old.items():
        source = GeneratedFile(filename, content)
        # An old figure goes under today's file name, since it may have been of the other kind.
        if today := source.kind and current.get((source.name, source.kind == "table")):
            replacements[today] = content
            names.add(source.name)
        elif not source.kind:
            replacements[filename] = content
    if names.isdisjoint(entry.name for entry in entries):
        return {}

    def typeset() -> dict[str, Any]:
        return typeset_figures(document, replacements, spares=names, neighbours=documents).to_json()

    key = [now.edition, now.references, sorted(replacements), *replacements.values()]
    pieces = Isolation.from_json(memo.json("before", key, typeset)).pieces
    return {(piece.name, piece.rendering): piece for piece in pieces if piece.name in names}


def _change(memo: Memo, before: Isolated | None, entry: Entry, since: str) -> RevisionChange:
    if before is None:
        return RevisionChange(f"is new: {since} does not have it")
    if before.error:
        cause = f"its version at {since} no longer typesets here (LaTeX: {before.error})"
        return RevisionChange(f"cannot be compared: {cause}")
    sides = list(zip(before.page_size, entry.size, strict=True))
    size = (max(sides[0]), max(sides[1]))

    def differences() -> tuple[float, dict[str, str]]:
        from pgfpress.proof.pixel_changes import pixel_changes

        share, pictures = pixel_changes(before.pdf, entry.piece.pdf, viewing_ppi(*size))
        return share, {view: b64encode(png).decode() for view, png in pictures.items()}

    share, pictures = memo.json("pixels", [before.pdf, entry.piece.pdf], differences)
    is_resized = any(abs(then - now) > _SAME_SIZE for then, now in sides)
    if not share and not is_resized:
        return RevisionChange(_UNCHANGED)
    statement = f"has changed, in {100 * share:.2g}% of its pixels"
    if is_resized:
        statement += f"; it was {dimensions(*before.size)} and is {dimensions(*entry.piece.size)}"
    return RevisionChange(
        statement, (), {view: b64decode(png) for view, png in pictures.items()}, size
    )


def _cells(entry: Entry, old: Mapping[str, bytes]) -> list[ChangedCell]:
    """The cells that differ. A table that version 0.2 wrote does not list its cells."""
    if not entry.is_table:
        return []
    filename = entry.piece.filename
    contents = (old[filename], (entry.document.figs / filename).read_bytes())
    before, after = (read_table(content.decode(errors="replace")) for content in contents)
    return changed_cells(before, after) if before and after else []


def _changed_inputs(project: Project, revision: Revision, entry: Entry) -> Iterator[str]:
    old = set(revision.paths)
    read = [p for p in (entry.piece.script, *entry.files_read()) if (project.root / p).is_file()]
    yield from (f"{path} changed" for path in revision.differing([p for p in read if p in old]))
    yield from (f"{path} is not in {revision.name}" for path in read if path not in old)
    for path in sorted(old):
        if not (project.root / path).exists() and _would_read(entry, PurePosixPath(path)):
            yield f"{path} was removed"


def _would_read(entry: Entry, path: PurePosixPath) -> bool:
    """Whether its script looks for this file, or at a folder or pattern that would show it."""
    keys = {f"file:{path}", f"exists:{path}", f"list:{path.parent}"}
    keys.update(f"tree:{folder}" for folder in path.parents)
    patterns = (key.removeprefix("glob:") for key in entry.inputs if key.startswith("glob:"))
    return not keys.isdisjoint(entry.inputs) or any(map(path.match, patterns))


def _moved(document: Document, old: Mapping[str, bytes]) -> Iterator[MovedValue]:
    path = document.figs / generated.VALUES
    contents = (old.get(generated.VALUES, b""), path.read_bytes() if path.is_file() else b"")
    before, after = (read_values(content.decode(errors="replace")) for content in contents)
    for name, value in sorted((before | after).items()):
        then, now = (values[name].text if name in values else None for values in (before, after))
        if then != now:
            yield MovedValue(name, value.source, then, now)


def _gone(document: Document, old: Mapping[str, bytes], since: str) -> Iterator[tuple[str, str]]:
    """The name of each figure and table that only the revision has, and a statement on it."""
    where = "" if document.name == "main" else f" ({document.name})"
    stems = {path.stem for path in generated.stamps(document.figs)}
    for path in map(PurePosixPath, sorted(old.keys() - {generated.VALUES})):
        if path.suffix in generated.SUFFIXES and path.stem not in stems:
            statement = (
                f"{path.stem}{where} is gone: {since} has it, and the project no longer does"
            )
            yield path.stem, statement
