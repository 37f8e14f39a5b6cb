"""What each script's last good run read and wrote.

A record has two parts. The shared part lies in `.pgfpress/records/` and is meant to be committed,
so it holds nothing that is true of one machine alone. The local part lies in the build folder.
"""

from __future__ import annotations

import contextlib
import json
import math
import os
import re
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pgfpress import files, store
from pgfpress.errors import PressError
from pgfpress.fingerprints import Fingerprint
from pgfpress.layout.siblings import AgreedLayout, Proposal
from pgfpress.project import Document, Project

if TYPE_CHECKING:
    from pgfpress.checks.facts import Facts

FORMAT = 2
# If two people rebuilt one script, git keeps the lines of both. The checksum then fails, and the
# script runs again, so nobody has to resolve a conflict in a record.
_ATTRIBUTES = "*.json -text merge=union linguist-generated\n"
_OUTSIDE_CHECKSUM = re.compile(rb'\n "(?:checksum|versions)": [^\n]*')


class Rendering(NamedTuple):
    """A figure or table as it is drawn for one place."""

    digest: str  # the SHA-256 of the file that would hold it alone
    line_width: float | None  # pt; None if it has no slot
    families: str  # the document's serif, sans and mono families, joined by slashes


@dataclass(eq=False, repr=False)
class LocalRecord:
    """What this machine knows about one version of a shared record."""

    checksum: str = ""  # of that version
    seconds: float = math.inf
    built_here: bool = False
    had_inputs: bool = False  # all its inputs have been here, so a missing one was removed
    versions: Mapping[str, str] = field(default_factory=dict)  # those that it was built with here
    root: str = ""  # where the project lay when `outside` was noted
    outside: Mapping[str, Fingerprint] = field(default_factory=dict)  # inputs by absolute path
    # The probe against which its labels were last compared, and whether they measured the same.
    labels_probe: str = ""
    labels_match: bool = False
    # A checksum of the names of its missing inputs, and whether git says that one was deleted.
    missing_names: str = ""
    missing_deleted: bool = False


class Record(NamedTuple):
    """One run of one script for one document. Fields that `Result` also has mean the same."""

    script: str  # the run's name, which starts with the script's path from the root
    saved: Sequence[str]
    left_out: Sequence[str]  # the saved names that were not drawn for this document
    outputs: Mapping[str, str]  # each file in figs/ to the SHA-256 of its first rendering
    renderings: Mapping[str, Sequence[Rendering]]  # for each of those files but the sidecars
    facts: Mapping[str, Sequence[Any]]  # by figure, `Facts.to_json` of each rendering
    values: Mapping[str, Sequence[str]]
    written: Mapping[str, str]
    inputs: Mapping[str, Fingerprint]
    versions: Mapping[str, str]
    settings: Mapping[str, Any]
    slots: Sequence[Mapping[str, Any]]  # one mapping for each of `widths.probes_by_width`
    proposals: Mapping[str, Proposal]  # by figure
    agreed: Mapping[str, AgreedLayout]  # the entries of `Job.agreed` for its figures
    boxes: Mapping[str, Mapping[str, list[Any]]]
    macros: Mapping[str, bool]
    live: bool
    unknown_results: Sequence[str]
    local: LocalRecord

    def facts_of(self, name: str, rendering: int = 0) -> Facts | None:
        """The facts about a figure, or None if there are none that this version can read."""
        from pgfpress.checks.facts import Facts

        try:
            return Facts.from_json(self.facts[name][rendering])
        except (LookupError, TypeError, ValueError):
            return None


def load_records(project: Project, document: Document, scripts: list[str]) -> dict[str, Record]:
    """The records of these runs. One that is damaged or of another format counts as absent."""
    found = (_load(project, document, _file_name(script)) for script in scripts)
    return {record.script: record for record in found if record and record.script in scripts}


def save_record(project: Project, document: Document, record: Record) -> None:
    """Write both parts. The shared one stays as it is if only the versions differ."""
    fields = {name: value for name, value in record._asdict().items() if name != "local"}
    for key in ("proposals", "agreed"):
        fields[key] = {name: vars(layout) for name, layout in fields[key].items()}
    text = _indented({**fields, "format": FORMAT, "checksum": "", "versions": None}) + "\n"
    record.local.checksum = _checksum(text.encode())
    text = text.replace('\n "checksum": ""', f'\n "checksum": "{record.local.checksum}"')
    text = text.replace('\n "versions": null', f'\n "versions": {_line(record.versions)}')
    name = _file_name(record.script)
    store.save(_local_folder(project, document) / name, vars(record.local))
    old = _load(project, document, name)
    if old is None or old.local.checksum != record.local.checksum:
        if not (project.records_folder / ".gitattributes").exists():
            files.write(project.records_folder / ".gitattributes", _ATTRIBUTES)
        files.write(project.records_folder / document.name / name, text)


def save_local(project: Project, document: Document, record: Record) -> None:
    """Keep what was just learned about a record. It can be learned again if the disk refuses."""
    with contextlib.suppress(PressError):
        path = _local_folder(project, document) / _file_name(record.script)
        store.save(path, vars(record.local))


def forget_others(project: Project, kept: Mapping[Document, Collection[str]]) -> list[Record]:
    """Remove the records of all other runs and documents. Return the paper's removed records."""
    wanted = {(d.name, _file_name(script)) for d, scripts in kept.items() for script in scripts}
    removed = []
    for path in sorted(project.records_folder.glob("*/*.json")):
        if (path.parent.name, path.name) not in wanted:
            if path.parent.name == project.paper.name:
                removed.append(_load(project, project.paper, path.name))
            files.remove(path)
    for path in project.state.glob("*/scripts/*.json"):
        if (path.parent.parent.name, path.name) not in wanted:
            files.remove(path)
    return [record for record in removed if record]


def load_facts(project: Project, document: Document, name: str) -> Facts | None:
    """The facts about a figure at its first slot, or None if they are absent or unreadable."""
    records = load_records(project, document, list(project.all_runs())).values()
    return next((record.facts_of(name) for record in records if name in record.facts), None)


def _load(project: Project, document: Document, name: str) -> Record | None:
    try:
        data = (project.records_folder / document.name / name).read_bytes().replace(b"\r\n", b"\n")
        fields = json.loads(data)
        checksum = fields.pop("checksum")
        if fields.pop("format") != FORMAT or checksum != _checksum(data):
            return None
        local = LocalRecord(**store.load(_local_folder(project, document) / name) or {})
        if local.checksum != checksum:  # it came through git, or is from another branch
            local = LocalRecord(checksum, local.seconds)
        elif local.built_here:
            fields["versions"] = local.versions
        renderings = fields["renderings"].items()
        fields["renderings"] = {file: [Rendering(*r) for r in each] for file, each in renderings}
        fields["proposals"] = {n: Proposal.from_json(x) for n, x in fields["proposals"].items()}
        fields["agreed"] = {n: AgreedLayout.from_json(x) for n, x in fields["agreed"].items()}
        return Record(**fields, local=local)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None


def _checksum(data: bytes) -> str:
    return f"{zlib.crc32(_OUTSIDE_CHECKSUM.sub(b'', data)):08x}"


def _indented(value: Any, depth: int = 0) -> str:
    """Sorted JSON with a line for each input, value and label, so that a diff shows what moved."""
    if not isinstance(value, Mapping) or not value or depth == 3:
        return _line(value)
    margin = "\n" + " " * depth
    lines = (f"{margin} {_line(key)}: {_indented(value[key], depth + 1)}" for key in sorted(value))
    return "{" + ",".join(lines) + margin + "}"


def _line(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def _local_folder(project: Project, document: Document) -> Path:
    return project.state / document.name / "scripts"


def _file_name(script: str) -> str:
    """A name that is short, safe on every system, and distinct even where case is ignored."""
    readable = re.sub(r"[^A-Za-z0-9-]+", "_", script).strip("_")[:60]
    return f"{readable}-{zlib.crc32(os.fsencode(script)):08x}.json"
