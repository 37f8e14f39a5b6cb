"""Runs scripts against their documents, several at once, and keeps TeX running between them."""

from __future__ import annotations

import functools
import math
import os
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pgfpress.build import labels, widths
from pgfpress.build.further_runs import JoinedResult
from pgfpress.build.plan import DocumentState, Plan
from pgfpress.build.pool import Pool
from pgfpress.errors import PressError
from pgfpress.probe.measurer import Measurer
from pgfpress.probe.model import END, Probe, Slot
from pgfpress.project import Document, Project
from pgfpress.script.job import Job

_WARM_SLOTS = 8


@dataclass(frozen=True)
class Task:
    document: Document
    script: str  # the run's name
    widths: Mapping[str, float] = field(default_factory=dict)  # as in Job, as is `extract`
    extract: Callable[[Any], Any] | None = None
    every_width: bool = False  # also draw each figure at its further widths


class Runner:
    def __init__(self, project: Project, jobs: int | None = None) -> None:
        self.pool = Pool(project)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._jobs = jobs or min(cores or 1, 8)
        self._starts_last_early = not jobs and self._jobs > 1
        # Every run of an unseeded script draws the same numbers, so its figures and values agree.
        self._entropy = int.from_bytes(os.urandom(16))
        self._measurers: dict[Document, Measurer] = {}

    def run(
        self, plan: Plan, tasks: Sequence[Task], started: Callable[[Task], None] = lambda task: None
    ) -> Iterator[tuple[Task, JoinedResult, float]]:
        """Yield each task with its result and its seconds, as it ends."""
        jobs = {id(task): self._job(plan, task) for task in tasks}
        # A build decides for itself, since it can be told to run a script without its data.
        entries = () if all(task.every_width for task in tasks) else plan.unverified()
        unverified = {(entry.document, entry.script): entry.reasons[0] for entry in entries}
        for document in {task.document for task in tasks}:
            self._measurer(plan.state(document))
        for task in [task for task in tasks if _is_new_tikz(plan, task, jobs[id(task)])][:1]:
            self._measurers[task.document].prepare(task.script, jobs[id(task)].home)
        turns, only_last_waits = _turns(plan, self._ordered(plan, tasks, jobs)), threading.Event()

        def take(turn: list[Task]) -> list[tuple[Task, JoinedResult, float]]:
            if len(turns) > 1 and turn is turns[-2]:
                only_last_waits.set()
            for task in turn:
                if task.script not in plan.state(task.document).records:
                    self._measurers[task.document].prepare_alike(task.script, jobs[id(task)].home)
            return [work(task) for task in turn if not self.pool.is_stopped]

        def work(task: Task) -> tuple[Task, JoinedResult, float]:
            started(task)
            began = time.monotonic()
            if reason := unverified.get((task.document, task.script)):
                error = PressError(f"cannot be run: {reason}", "Fetch the data.", file=task.script)
                return task, JoinedResult(errors=[error]), 0.0
            result = self._run(plan.state(task.document), task, jobs[id(task)])
            return task, result, time.monotonic() - began

        executor = ThreadPoolExecutor(self._jobs + self._starts_last_early)
        try:
            # One more thread is held back for the last script, which would otherwise end alone.
            if self._starts_last_early:
                executor.submit(only_last_waits.wait)
            futures = {executor.submit(take, turn) for turn in turns}
            for future in as_completed(futures):
                futures.remove(future)  # and with it the result's bytes
                yield from future.result()
        except BaseException:
            self.close()
            raise
        finally:
            executor.shutdown(wait=False, cancel_futures=True)
            only_last_waits.set()
            executor.shutdown()

    def keep_warm(self, plan: Plan) -> None:
        """Have a process wait for the next script, and a TeX at each of the first figures."""
        self.pool.keep_spare()
        state = plan.states[0]
        names = dict.fromkeys(slot.name for slot in state.probe.slots if slot.name != END)
        for name in list(names)[:_WARM_SLOTS]:
            self._measurer(state).prepare(f"waiting at {name}", name)

    def close(self) -> None:
        self.pool.stop()
        for measurer in self._measurers.values():
            measurer.close()

    def _job(self, plan: Plan, task: Task) -> Job:
        entropy = self._entropy + zlib.crc32(os.fsencode(task.script))
        return replace(job_for(plan, task), entropy=entropy)

    def _ordered(self, plan: Plan, tasks: Sequence[Task], jobs: Mapping[int, Job]) -> list[Task]:
        """Order the tasks by how long they took last time, the longest first.

        Scripts with no known time go in the document's order, which one TeX can follow, with TikZ
        after the plots. The last few go by their source's size, so that no long one ends alone.
        """

        def seconds(task: Task) -> float:
            record = plan.state(task.document).records.get(task.script)
            return record.local.seconds if record else math.inf

        def place(task: Task) -> tuple[bool, int]:
            job, slots = jobs[id(task)], plan.state(task.document).probe.slots
            return _is_new_tikz(plan, task, job), [slot.name for slot in slots].index(job.home)

        ordered = sorted(tasks, key=lambda task: (-seconds(task), place(task)))
        if self._jobs > 1 and ordered and seconds(ordered[-1]) == math.inf:
            last = slice(-2 * self._jobs - 1, None)
            ordered[last] = sorted(ordered[last], key=lambda t: -len(_source(jobs[id(t)].script)))
        return ordered

    def _measurer(self, state: DocumentState) -> Measurer:
        measurer = self._measurers.get(state.document)
        if measurer is None or not measurer.serves(state.probe):
            if measurer:
                measurer.close()
            measurer = Measurer(state.cache, state.probe, state.cache.leftover_tex(state.probe))
            self._measurers[state.document] = measurer
        for record in state.records.values():
            if record.local.labels_match and labels.is_compared(state, record):
                measurer.learn(record.boxes)
        return measurer

    def _run(self, state: DocumentState, task: Task, job: Job) -> JoinedResult:
        measurer = self._measurers[task.document]
        measure = functools.partial(measurer.measure, task.script)
        if record := state.records.get(task.script):
            job = replace(job, boxes=measurer.known(record.boxes))

        try:
            result = JoinedResult(**vars(self.pool.run(job, measure)), agreed=job.agreed)
            for index, probe in enumerate(state.probes[1:] if task.every_width else (), 1):
                drawn = {name for name, output in result.outputs.items() if output.facts}
                names = widths.names_in(state.probes, index) & drawn
                if names and result.completed:
                    again = replace(job, probe=_light(probe), agreed={}, only=frozenset(names))
                    result.join(self.pool.run(again, measure), again, index)
        except PressError as error:  # such as a full disk, which the other scripts may escape
            return JoinedResult(errors=[error])
        finally:
            measurer.release(task.script)
        return result


def _is_new_tikz(plan: Plan, task: Task, job: Job) -> bool:
    """A TikZ picture is quick to make, but has to wait for a TeX to reach its own slot."""
    state = plan.state(task.document)
    slot = state.probe.slot(job.home)
    return task.script not in state.records and slot is not None and slot.path.endswith(".tikz")


def _turns(plan: Plan, tasks: Sequence[Task]) -> list[list[Task]]:
    """Group the tasks that run one after the other.

    A script's first run may fill a cache or write files, so its runs for other documents follow it.
    Such groups go first, so that TeX can read those documents again while the other scripts run.
    """
    paper = plan.states[0]
    firsts = {
        task.script: [task]
        for task in tasks
        if task.document == paper.document and task.script not in paper.records
    }
    turns = []
    for task in tasks:
        if task.document != paper.document and task.script in firsts:
            firsts[task.script].append(task)
        else:
            turns.append(firsts.get(task.script, [task]))
    return sorted(turns, key=len, reverse=True)


def job_for(plan: Plan, task: Task) -> Job:
    """What a script's process needs in order to draw each figure at its first width."""
    state = plan.state(task.document)
    run = plan.runs[task.script]
    home = _home(plan, state, run.script)
    return Job(
        project=plan.project,
        document=task.document,
        probe=_light(state.probes[0]),
        script=run.script,
        args=run.args,
        cwd=run.cwd,
        home=home.name,
        elsewhere=state.elsewhere,
        widths=task.widths,
        extract=task.extract,
        agreed=state.agreed(),
    )


def _home(plan: Plan, state: DocumentState, script: Path) -> Slot:
    """The likeliest slot for a script's figures. A wrong guess costs only time."""
    probe = state.probes[0]
    if not probe.slots:
        assert probe.stopped is not None
        cause, remedy, file, line = probe.stopped
        raise PressError(cause, remedy, file=file, line=line)
    stems = {run.script.stem for run in plan.runs.values()}
    spare = [slot for slot in probe.slots if slot.name not in stems] or [probe.slots[-1]]
    source = _source(script)
    named = (slot for slot in spare if slot.name != END and slot.name in source)
    return probe.slot(script.stem) or next(named, spare[0])


def _source(script: Path) -> str:
    return script.read_text("utf-8", "replace") if script.is_file() else ""


def _light(probe: Probe) -> Probe:
    """The probe without the large parts that a script's process has no use for."""
    return replace(probe, boxes={}, inputs={})
