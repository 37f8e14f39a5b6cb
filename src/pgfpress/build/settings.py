"""The settings that a script's outputs depend on, in the form that a record keeps them."""

from __future__ import annotations

import json
import zlib
from collections.abc import Collection, Iterator

from pgfpress import caches
from pgfpress.build.inputs import portable
from pgfpress.build.records import Settings
from pgfpress.build.state import DocumentState
from pgfpress.errors import PressError
from pgfpress.project import Project

# The fields of a journal that no drawing depends on.
_NOT_DRAWN = ("name", "title", "source", "second_hand", "formats", "max_megabytes")


def of_run(state: DocumentState, figures: Collection[str], journal: str) -> Settings:
    """For a run that draws these figures for this document. `journal` is from `journal_rules`."""
    project, document = state.cache.project, state.document
    root = project.root
    return Settings(
        engine=document.engine,
        figs=document.figs_prefix,
        supplement=document.is_supplement,
        input_encoding=state.probe.input_encoding,
        portable=project.portable,
        commands=list(project.commands),
        results=portable(project.results, root),
        templates=portable(project.templates, root),
        saved_as={name: portable(path, root) for name, path in project.saved_as.items()},
        unused_figures="skip" if project.skips_unused else "draw",
        made_by=dict(project.made_by),
        ignore_later_errors=sorted(project.ignore_later_errors),
        fit={name: project.fit_of(name) for name in figures},
        journal=journal if figures else "",
    )


def setting_changes(recorded: Settings, now: Settings) -> Iterator[str]:
    for name, old, new in zip(Settings._fields, recorded, now, strict=True):
        if old != new:
            yield f"the {'input encoding' if name == 'input_encoding' else name} setting changed"


def journal_rules(project: Project) -> str:
    """A checksum of the journal's rules for drawing.

    It is cached, because reading the rules would slow down a build with nothing to do.
    """
    key = [project.journal, project.journals]
    return caches.remember(project.state / "journal.json", key, lambda: _checksum_of_rules(project))


def _checksum_of_rules(project: Project) -> str:
    from pgfpress.project.journals import journal

    try:
        rules = {k: v for k, v in vars(journal(project)).items() if v and k not in _NOT_DRAWN}
    except PressError:  # the checks report it, and it must not cost the figures
        rules = {}
    return f"{zlib.crc32(json.dumps(rules, sort_keys=True, default=str).encode()):08x}"
