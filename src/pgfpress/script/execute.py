"""Runs a script in this process, for a build or for `pgfpress run`."""

from __future__ import annotations

import functools
import multiprocessing
import os
import random
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy.random

from pgfpress import files
from pgfpress.errors import PressError
from pgfpress.layout import render
from pgfpress.mpl_boundary import patching, required
from pgfpress.script import ending, failures, program, showing
from pgfpress.script.job import Job, Result
from pgfpress.script.saving import Saver
from pgfpress.script.session import Session
from pgfpress.tracking import hooking, imports, places, unseen
from pgfpress.tracking.file_events import start_tracking
from pgfpress.tracking.tracker import Tracker


def execute(
    session: Session, scratch: Path, on_error: Callable[[BaseException], None] = lambda error: None
) -> Result:
    """Run the session's script. This changes the process for good, so it can only be done once.

    `scratch` is an empty folder. `on_error` is shown the exception that ends the script, if any.
    """
    job, result = session.job, session.result
    try:
        required.check()
    except PressError as error:
        return Result(errors=[error])
    _prepare_python(job)
    Session.active = session
    # A matplotlibrc in the home folder would make the figures differ between machines.
    patching.set_defaults(_overridden_defaults())
    render.install(session)
    showing.install(session.was_saved)
    tracker = start_tracking(job.project, scratch)
    saver = Saver(session)
    saver.install()
    try:
        _run(job, tracker, session.note)
        result.completed = True
    except BaseException as error:
        result.completed = isinstance(error, SystemExit) and not error.code
        if not result.completed:
            on_error(error)
            failure = failures.explain(error, job)
            is_ignored = not job.project.ignore_later_errors.isdisjoint(saver.names)
            result.completed = is_ignored and isinstance(error, Exception | SystemExit)
            if result.completed:
                place = f"{files.shown(str(failure.file), job.project.root)}:{failure.line}"
                session.warn(f"ignore_later_errors passes over {place}: {failure.cause}")
            else:
                result.errors.append(failure)
    if saver.unwritten.picture_needed:
        return Result(repeat_with={"keeps_pictures": True})
    if result.completed:
        ending.wait_and_run_handlers()
    saver.unwritten.forget()
    with hooking.unwatched():
        tracker.unseen.add_variables()
    if tracker.may_have_written:
        ending.close_files(job.project.root)
    _report(tracker, session)
    return session.conclude()


def collect_warnings(session: Session) -> None:
    """Keep Python's warnings for the build to report."""
    root = session.job.project.root

    def show(message: Any, category: type, filename: str, lineno: int, *rest: Any) -> None:
        text = str(message).replace(f"{root}{os.sep}", "")
        if category is not UserWarning and not places.is_library(filename):
            text = f"{files.shown(filename, root)}:{lineno}: {text}"
        session.warn(text)

    warnings.showwarning = show  # type: ignore[assignment]


def _overridden_defaults() -> dict[str, Any]:
    """matplotlib's defaults for the settings that have other values in this process."""
    return {
        key: value
        for key, value in mpl.rcParamsDefault.copy().items()
        if key != "backend" and not value == mpl.rcParams[key] == mpl.rcParamsOrig[key]
    }


def _prepare_python(job: Job) -> None:
    os.chdir(job.folder)
    sys.argv = [str(job.script), *job.args]
    sys.path[:] = [str(job.script.parent), str(job.project.root), *filter(None, sys.path)]
    multiprocessing.set_start_method(None, force=True)  # the script's pools start as they always do
    multiprocessing.current_process().name = "MainProcess"
    if job.entropy is not None:
        _seed(job.entropy)


def _seed(entropy: int) -> None:
    """Give a script that sets no seed the same random numbers in all its runs of one build."""
    source = random.Random(entropy)
    random.seed(source.getrandbits(128))
    numpy.random.seed(source.getrandbits(32))
    generators: Any = numpy.random.bit_generator
    if hasattr(os, "register_at_fork"):  # or all the processes of a pool would draw alike
        restore = functools.partial(setattr, generators, "randbits", generators.randbits)
        os.register_at_fork(after_in_child=restore)
    generators.randbits = source.getrandbits


def _run(job: Job, tracker: Tracker, note: Callable[[str], None]) -> None:
    # Python's matplotlib reads the file in the working folder; the project's applies to all.
    for folder in dict.fromkeys((job.project.root, job.folder)):
        if (folder / "matplotlibrc").is_file():
            mpl.rc_file(folder / "matplotlibrc", use_default_template=False)
    tracker.looked_at("cells" if job.script.suffix == ".ipynb" else "file", job.script)
    with hooking.unwatched():
        source = job.script.read_bytes()
    program.execute(str(job.script), source, functools.partial(imports.inspect, tracker), note)


def _report(tracker: Tracker, session: Session) -> None:
    result, root = session.result, session.job.project.root
    result.modules = places.installed_packages()
    result.inputs = tracker.inputs()
    # A script may open a figure's own place in figs/ to save into it, but the build installs that.
    figs = session.job.document.figs
    installed = {files.shown(figs / output.filename, root) for output in result.outputs.values()}
    result.written = {path: h for path, h in tracker.written().items() if path not in installed}
    if message := tracker.unseen.message():
        session.note(message)
    for folder in sorted(tracker.unseen.too_large):
        session.warn(
            f"it may read {files.shown(folder, root)} unseen, which is too large to follow "
            f"(over {unseen.MOST_FILES:,} files or {unseen.MOST_BYTES // 10**9} GB); "
            "name what it reads with pgfpress.depends(...)"
        )
