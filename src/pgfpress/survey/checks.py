"""The checks that need no TeX pass. A build runs them, and `check` adds those that need the PDF."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from pgfpress.errors import PressError
from pgfpress.probe.model import Slot
from pgfpress.project import Document, Project
from pgfpress.project.journals import journal
from pgfpress.survey import ink_checks, layout_checks, quads
from pgfpress.survey.finding import Finding, unwaived
from pgfpress.survey.subject import Subject

_CHECKS = (
    layout_checks.collisions,
    layout_checks.cut_off,
    layout_checks.legends,
    layout_checks.height,
    ink_checks.photographs,
    ink_checks.colours,
)


def from_facts(subject: Subject) -> Iterator[Finding]:
    for check in _CHECKS:
        yield from check(subject)


def build_warnings(
    project: Project, document: Document, name: str, facts: Mapping[str, Any], slot: Slot | None
) -> list[str]:
    """What a build says of a figure that it has just made. Sizes of type are the nominal ones."""
    try:
        rules = journal(project) if document == project.paper else None
        subject = Subject.surveyed(name, document.name, rules, facts)
        sizes = [ink_checks.Sized(x.text, x.size, quads.bounds(x.corners)) for x in subject.lines]
        found = [*from_facts(subject), *ink_checks.small_text(subject, sizes)]
        found += layout_checks.fit(subject, slot) if slot else ()
        return [str(finding) for finding in unwaived(project, found)]
    except PressError as error:  # a slip in a journal or a waiver must not cost the figures
        return [f"the figures are not checked: {error}"]
