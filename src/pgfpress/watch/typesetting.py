"""latexmk and the proofs run beside the builds, so that the next save need not wait for them."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Sequence

from pgfpress import files
from pgfpress.build.plan import Reporter
from pgfpress.errors import PressError
from pgfpress.project import Project
from pgfpress.project.engine import rc_file
from pgfpress.proof.live_status import has_proofs, write_status
from pgfpress.tex import process
from pgfpress.tex.process import latexmk_command
from pgfpress.tex.typeset import failure, typeset


class Typesetting:
    """Also tells the proof page about the errors of the build, of latexmk and of the proofs."""

    def __init__(self, project: Project, report: Reporter) -> None:
        self._project = project
        self._report = report
        self._lock = threading.Lock()
        self._is_building = False
        self._has_looked = True
        self._has_latexmk_failed = True  # it may have, before this watch began
        self._build_errors: Sequence[PressError] = ()
        self._paper = _RepeatedTask(self._typeset, self._task_ended)
        self._proofs = _RepeatedTask(self._refresh_proofs, self._task_ended)

    def build_started(self) -> None:
        self._is_building = True
        self._tell_page()

    def build_ended(
        self, project: Project, errors: Sequence[PressError], *, has_looked: bool
    ) -> None:
        """The paper is typeset only from figures that are all fresh. The proofs mark the rest."""
        self._project, self._build_errors, self._has_looked = project, list(errors), has_looked
        if errors:
            self._paper.error = None  # it was about an earlier manuscript
        else:
            self._paper.request()
        if has_looked and has_proofs(project):
            self._proofs.request()
        self._is_building = False
        self._tell_page()

    def stop(self) -> None:
        for task in (self._paper, self._proofs):
            task.cancel()
        for task in (self._paper, self._proofs):
            task.join()
        with self._lock, contextlib.suppress(PressError):
            if has_proofs(self._project):
                write_status(self._project)  # nothing would tell the page that an error is mended

    def _task_ended(self, error: PressError | None) -> None:
        causes = [task.error.cause for task in (self._paper, self._proofs) if task.error]
        if error and causes.count(error.cause) < 2:  # both tasks may meet the same fault
            self._report.error(error)
        self._tell_page()

    def _tell_page(self) -> None:
        with self._lock, contextlib.suppress(PressError):  # the build reports a full disk
            if has_proofs(self._project):
                late = [task.error for task in (self._paper, self._proofs) if task.error]
                write_status(
                    self._project,
                    [*self._build_errors, *(late if self._has_looked else ())],
                    is_busy=self._is_building or self._proofs.is_busy,
                    is_out_of_date=not self._has_looked or self._proofs.error is not None,
                )

    def _typeset(self) -> None:
        project = self._project
        for document in project.documents:
            if document is project.paper and rc_file(project.root):
                # Unless forced, latexmk says only that its last run failed, and not why.
                forced, self._has_latexmk_failed = self._has_latexmk_failed, True
                command = latexmk_command(*(["-g"] if forced else []), rc=True)
                done = process.run(command, cwd=project.root, env={"PGFPRESS_FRESH": "1"})
                if done.code:
                    raise failure(done.output, document.main)
                self._has_latexmk_failed = False
            else:
                out = project.build if document is project.paper else project.build / document.name
                typeset(document.main, document.engine, out)
            self._report.note(f"typeset {files.shown(document.main, project.root)}")

    def _refresh_proofs(self) -> None:
        from pgfpress.proof.write import refresh_proofs

        refresh_proofs(self._project)
        self._report.note("refreshed the proofs")


class _RepeatedTask:
    """Runs `work` in a thread of its own. Requests that come meanwhile make one further run."""

    def __init__(
        self, work: Callable[[], None], ended: Callable[[PressError | None], None]
    ) -> None:
        self.error: PressError | None = None  # of the last run
        self._work = work
        self._ended = ended
        self._due = threading.Event()
        self._is_running = False
        self._is_cancelled = False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def is_busy(self) -> bool:
        return not self._is_cancelled and (self._is_running or self._due.is_set())

    def request(self) -> None:
        self._due.set()

    def cancel(self) -> None:
        self._is_cancelled = True
        self._due.set()

    def join(self) -> None:
        while self._thread.is_alive():
            process.interrupt_all()
            self._thread.join(0.05)

    def _serve(self) -> None:
        while self._due.wait() and not self._is_cancelled:
            self._is_running = True
            self._due.clear()
            error = self._attempt()
            self._is_running = False
            if not self._due.is_set():  # otherwise the result is out of date already
                self.error = error
                self._ended(error)

    def _attempt(self) -> PressError | None:
        try:
            self._work()
        except PressError as error:
            return error
        except Exception as error:  # the thread must live on, or the page would freeze unnoticed
            return PressError(f"{type(error).__name__}: {error}", "Save again.")
        return None
