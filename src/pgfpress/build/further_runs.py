"""Joins the results of several runs of one script into one.

A figure that is input at a further width gets a run of its own.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from pgfpress.errors import PressError
from pgfpress.layout.siblings import AgreedLayout
from pgfpress.probe.model import Place
from pgfpress.script.job import Job, Output, Result

_SEED = "Seed its random numbers, and publish nothing that depends on the clock."


@dataclass
class JoinedResult(Result):
    """What all the runs for one task made. `outputs` and `slots` are for each first width."""

    agreed: Mapping[str, AgreedLayout] = field(default_factory=dict)  # as in its `Job`
    # For each further width, the figures that were drawn at it and their placements.
    further_outputs: list[dict[str, Output]] = field(default_factory=list)
    further_slots: list[dict[str, Place]] = field(default_factory=list)

    def renderings(self, name: str) -> list[Output]:
        return [each[name] for each in (self.outputs, *self.further_outputs) if name in each]

    def join(self, other: Result, job: Job, width: int) -> None:
        """Add a further run, which drew the figures `job.only` at their width of this index."""
        while len(self.further_outputs) < width:
            self.further_outputs.append({})
            self.further_slots.append({})
        if other.completed and not other.errors and not self.errors:
            self._require_same_numbers(other, job)
        only = job.only or frozenset()
        outputs = (self.outputs, *self.further_outputs)[width]
        outputs |= {name: output for name, output in other.outputs.items() if name in only}
        slots = (self.slots, *self.further_slots)[width]
        slots |= {name: place for name, place in other.slots.items() if name in only}
        if not width:
            self.slots = other.slots | self.slots
        self._join_reports(other)
        # The earlier look counts, should a file have changed, unless the script itself rewrote it.
        rewritten = {f"file:{path}" for path in other.written}
        later = {key: state for key, state in other.inputs.items() if key in rewritten}
        self.inputs = other.inputs | self.inputs | later
        self.written |= other.written
        self.modules = sorted({*self.modules, *other.modules})
        self.macros |= other.macros
        self.live |= other.live
        for slot, boxes in other.boxes.items():
            self.boxes.setdefault(slot, {}).update(boxes)

    def _join_reports(self, other: Result) -> None:
        """Whatever several runs say is said once."""
        known = {str(error) for error in self.errors}
        self.errors += (error for error in other.errors if str(error) not in known)
        self.notes = list(dict.fromkeys(self.notes + other.notes))
        self.warnings = list(dict.fromkeys(self.warnings + other.warnings))
        self.unknown_results = list(dict.fromkeys(self.unknown_results + other.unknown_results))
        if not other.completed:
            self.completed, self.printed = False, other.printed

    def _require_same_numbers(self, other: Result, job: Job) -> None:
        """A figure has to come from the run whose values and tables the paper prints."""
        ours, theirs = _numbers(self), _numbers(other)
        differing = sorted(name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name))
        if not differing:
            return
        cause = f"gave another {differing[0]} when it was run again for a further width, "
        cause += "so its figures would disagree with its numbers"
        self.errors.append(PressError(cause, _SEED, file=job.script, figure=job.script.stem))
        self.completed = False


def _numbers(result: Result) -> dict[str, object]:
    tables = (output for output in result.outputs.values() if output.facts is None)
    return {
        **{f"table {table.name}": table.content for table in tables},
        **{f"value of {name}": value for name, value in result.values.items()},
    }
