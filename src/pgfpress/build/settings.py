"""The settings and the versions of libraries that a script's outputs depend on."""

from __future__ import annotations

import functools
import json
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping

from pgfpress import caches
from pgfpress.build.inputs import portable
from pgfpress.build.records import Record, Settings
from pgfpress.build.state import DocumentState
from pgfpress.errors import PressError
from pgfpress.fingerprints import of_variable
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
        fit={name: str(project.fitting(name, document)) for name in figures},
        journal=journal if figures else "",
    )


def setting_changes(recorded: Settings, now: Settings) -> Iterator[str]:
    for name, old, new in zip(Settings._fields, recorded, now, strict=True):
        if old != new:
            change = f"the {'input encoding' if name == 'input_encoding' else name} setting changed"
            is_plain = isinstance(old, str | bool) and name != "journal"
            yield f"{change} from {old} to {new}" if is_plain else change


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


def versions_used(
    project: Project, installed: Mapping[str, str], packages: Iterable[str]
) -> dict[str, str]:
    """The versions that matter to a script that imported these packages."""
    key = tuple(sorted(installed.items()))
    providers = caches.remember(project.state / "libraries.json", key, lambda: _providers(key))
    names = {"Python", "pgfpress"}
    for package in packages:
        names.update([caches.library_name(package), *providers.get(package, ())])
    return {name: installed[name] for name in sorted(names) if name in installed}


def version_changes(recorded: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    return [
        f"{name} changed from {version} to {now.get(name, 'none')}"
        for name, version in recorded.items()
        if now.get(name) != version and not name.startswith("$")
    ]


def variables_here(record: Record) -> dict[str, str]:
    """The environment variables that a record's script read, as they are now."""
    return {name: of_variable(name[1:]) for name in record.versions if name.startswith("$")}


@functools.lru_cache(maxsize=1)
def _providers(installed: object) -> dict[str, list[str]]:
    """The libraries that install each package, as scikit_learn does sklearn."""
    from importlib.metadata import packages_distributions

    return {
        package: [caches.library_name(name) for name in names if name]
        for package, names in packages_distributions().items()
    }
