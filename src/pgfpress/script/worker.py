"""The process that runs one script for a build. The build installs what it makes."""

from __future__ import annotations

import multiprocessing
import os
import sys
import threading
import warnings
from multiprocessing.connection import Connection
from typing import Any

from pgfpress import files
from pgfpress.errors import PressError
from pgfpress.script import execute
from pgfpress.script.job import Question
from pgfpress.script.session import Session
from pgfpress.tex import process
from pgfpress.tex.box import Box
from pgfpress.tracking import places


def serve(parent: Connection) -> None:
    """Take a job from the parent, ask it for each measurement, and send it the results."""
    _end_with_parent()
    try:
        job, log = parent.recv()
    except EOFError:
        return
    descriptor = os.open(log, os.O_WRONLY | os.O_APPEND)
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    parent.send(None)
    lock = threading.Lock()

    def measure(question: Question) -> Box:
        session.require_own_process()
        with lock:
            parent.send(question)
            answer: Box | PressError = parent.recv()
        if isinstance(answer, PressError):
            raise answer
        return answer

    session = Session(job, measure, is_build=True)
    _report_to(session)
    streams = (sys.stdout, sys.stderr)
    results = execute.draw_copies(session) if job.copies else execute.run(session, log.parent)
    for stream in streams:
        if not stream.closed:
            stream.flush()
    parent.send(results)


def _report_to(session: Session) -> None:
    """Nobody watches this process, so the build reports what Python would show."""
    root = session.job.project.root

    def show_warning(message: Any, category: type, filename: str, lineno: int, *rest: Any) -> None:
        text = str(message).replace(f"{root}{os.sep}", "")
        if category is not UserWarning and not places.is_library(filename):
            text = f"{files.shown(filename, root)}:{lineno}: {text}"
        session.warn(text)

    def thread_failed(failure: threading.ExceptHookArgs) -> None:
        """Python would print the error and go on, and the thread's figures would be missing."""
        if failure.thread and failure.thread.daemon:  # nothing waits for its work
            threading.__excepthook__(failure)
        elif failure.exc_value and not isinstance(failure.exc_value, SystemExit):
            session.fail_script(execute.explain(failure.exc_value, session.job))

    def pass_breakpoint(*args: Any, **kwargs: Any) -> None:
        session.note("a build does not stop at breakpoint(), but `pgfpress run SCRIPT` does")

    warnings.showwarning = show_warning  # type: ignore[assignment]
    threading.excepthook = thread_failed
    sys.breakpointhook = pass_breakpoint


def _end_with_parent() -> None:
    """Make sure that whatever the script starts ends with it, and that it ends with the build."""
    process.lead_group()

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        process.kill(os.getpid())

    threading.Thread(target=follow_parent, daemon=True).start()
