"""The process that runs one script for a build. The build installs what it makes."""

from __future__ import annotations

import multiprocessing
import os
import sys
import threading
from multiprocessing.connection import Connection
from typing import Any

from pgfpress.errors import PressError
from pgfpress.script import failures, rehearsal
from pgfpress.script.execute import collect_warnings, execute
from pgfpress.script.session import Session
from pgfpress.tex import process
from pgfpress.tex.box import Box


def serve(parent: Connection, *, rehearse: bool) -> None:
    """Take a job from the parent, ask it for each measurement, and send it the Result."""
    _end_with_parent()
    if rehearse:
        rehearsal.rehearse()
    try:
        job, log = parent.recv()
    except EOFError:
        return
    descriptor = os.open(log, os.O_WRONLY | os.O_APPEND)
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    parent.send(None)
    lock = threading.Lock()

    def measure(slot: str, tex: str) -> Box:
        session.require_own_process()
        if (slot, tex) in job.boxes:
            known: Box = job.boxes[slot, tex]
            return known
        with lock:
            parent.send((slot, tex))
            answer: Box | PressError = parent.recv()
        if isinstance(answer, PressError):
            raise answer
        return answer

    def thread_failed(failure: threading.ExceptHookArgs) -> None:
        """Python would print the error and go on, and the thread's figures would be missing."""
        if failure.thread and failure.thread.daemon:  # nothing waits for its work
            threading.__excepthook__(failure)
        elif failure.exc_value and not isinstance(failure.exc_value, SystemExit):
            session.result.errors.append(failures.explain(failure.exc_value, job))

    def pass_breakpoint(*args: Any, **kwargs: Any) -> None:
        session.note("a build does not stop at breakpoint(), but `pgfpress run SCRIPT` does")

    session = Session(job, measure, can_run_again=True)
    collect_warnings(session)
    threading.excepthook, sys.breakpointhook = thread_failed, pass_breakpoint
    streams = (sys.stdout, sys.stderr)
    result = execute(session, log.parent)
    for stream in streams:
        if not stream.closed:
            stream.flush()
    parent.send(result)


def _end_with_parent() -> None:
    """Make sure that whatever the script starts ends with it, and that it ends with the build."""
    process.lead_group()

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        process.kill(os.getpid())

    threading.Thread(target=follow_parent, daemon=True).start()
