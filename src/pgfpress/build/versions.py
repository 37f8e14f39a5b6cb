"""Which versions of which libraries drew a script's figures."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping

from pgfpress import caches
from pgfpress.project import Project


def used(project: Project, installed: Mapping[str, str], packages: Iterable[str]) -> dict[str, str]:
    """The versions that matter to a script that imported these packages."""
    key = tuple(sorted(installed.items()))
    providers = caches.remember(project.state / "libraries.json", key, lambda: _providers(key))
    names = {"Python", "pgfpress"}
    for package in packages:
        names.update([caches.library_name(package), *providers.get(package, ())])
    return {name: installed[name] for name in sorted(names) if name in installed}


def changes(recorded: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    return [
        f"{name} changed from {version} to {now.get(name, 'none')}"
        for name, version in recorded.items()
        if now.get(name) != version
    ]


@functools.lru_cache(maxsize=1)
def _providers(installed: object) -> dict[str, list[str]]:
    """The libraries that install each package, as scikit_learn does sklearn."""
    from importlib.metadata import packages_distributions

    return {
        package: [caches.library_name(name) for name in names if name]
        for package, names in packages_distributions().items()
    }
