"""What passes between the build and a script's process."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pgfpress.checks.facts import Facts
from pgfpress.errors import PressError
from pgfpress.fingerprints import Fingerprint
from pgfpress.layout.siblings import AgreedLayout
from pgfpress.probe.model import Place, Probe
from pgfpress.project import Document, Project
from pgfpress.tex.box import Box
from pgfpress.tex.values import Value


@dataclass(frozen=True)
class Job:
    """One run of a script, for one document."""

    project: Project
    document: Document
    probe: Probe
    script: Path
    home: str  # the slot in which text is measured until a savefig names the real one
    elsewhere: frozenset[str]  # names that only other documents input
    widths: Mapping[str, float] = field(default_factory=dict)  # pt, in place of a figure's own
    only: frozenset[str] | None = None  # in a further run, the figures that it is for
    agreed: Mapping[str, AgreedLayout] = field(default_factory=dict)  # by figure
    # A module-level function, called with each `DrawnFigure`. Its result is kept as `Output.extra`.
    extract: Callable[[Any], Any] | None = None
    args: tuple[str, ...] = ()  # what follows the script's name on its command line
    cwd: Path | None = None  # None is the project's root, or a notebook's own folder
    entropy: int | None = None  # seeds the random numbers that the script does not seed itself
    # For each call of `pgfpress.panels` in turn, the name under which an earlier run saved it.
    panel_names: tuple[str | None, ...] = ()
    keeps_pictures: bool = False  # savefig also makes matplotlib's own picture, to be read back
    # Labels that the build has measured already, by slot and TeX. The script need not ask for them.
    boxes: Mapping[tuple[str, str], Box] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        """The working folder in which the script starts."""
        is_notebook = self.script.suffix == ".ipynb"
        return self.cwd or (self.script.parent if is_notebook else self.project.root)


@dataclass(frozen=True)
class Output:
    """A figure or a table."""

    name: str
    filename: str
    content: bytes
    sidecars: Mapping[str, bytes] = field(default_factory=dict)
    facts: Facts | None = None  # tables have none
    extra: Any = None
    paths: tuple[str, ...] = ()  # the absolute paths under which the script saved the figure


@dataclass
class Result:
    """What a run made, what it has to say, and what it depends on."""

    outputs: dict[str, Output] = field(default_factory=dict)  # by name
    values: dict[str, Value] = field(default_factory=dict)
    errors: list[PressError] = field(default_factory=list)
    completed: bool = False  # whether the script ran to its end
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    printed: str = ""
    # The files that the script wrote itself and left behind, each with its SHA-256.
    written: dict[str, str] = field(default_factory=dict)
    # If this is not empty, the run counts for nothing. Repeat it with these fields of `Job`.
    repeat_with: dict[str, Any] = field(default_factory=dict)
    # What the outputs depend on:
    saved: list[str] = field(default_factory=list)  # names, those for other documents included
    inputs: dict[str, Fingerprint] = field(default_factory=dict)
    modules: list[str] = field(default_factory=list)  # the installed packages that it imported
    slots: dict[str, Place] = field(default_factory=dict)  # by name
    boxes: dict[str, dict[str, Box]] = field(default_factory=dict)  # by slot, then by label
    macros: dict[str, bool] = field(default_factory=dict)  # whether the manuscript defines each
    live: bool = False  # whether a label uses the manuscript's macros, references or values
    unknown_results: list[str] = field(default_factory=list)  # labels with an undefined \result
