"""Tries the candidate runs, and pairs each picture with the drawing that shows the same plot."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from pgfpress import files
from pgfpress.adopt.candidates import Candidate
from pgfpress.adopt.drawing import WHOLE, Box, Drawing
from pgfpress.adopt.guarded_runs import RunResult, try_run
from pgfpress.adopt.old_style import OldStyle
from pgfpress.adopt.pictures import PrintedPicture
from pgfpress.adopt.project_copy import ProjectCopy
from pgfpress.adopt.same_plot.comparison import Comparison, compare, thumbnail
from pgfpress.errors import PressError
from pgfpress.project.model import Run
from pgfpress.script.names import split_name

_NO_MATTER_OF_FOLDERS = re.compile(
    r"it did not finish|it was killed|it exits with 2 \([Uu]sage|running a notebook needs"
    r"|SyntaxError|ImportError|AttributeError: module"
)
_NO_FILE = ("FileNotFoundError", "OSError")
_GUESS_SECONDS = 60.0
_LOOKALIKES = 3  # the drawings of other names with which a picture is compared
_UNLIKE = 14.0  # the mean difference of two thumbnails, of 255, beyond which none is


@dataclass(frozen=True)
class Match:
    picture: PrintedPicture
    drawing: Drawing
    window: Box  # as in Comparison, as is `doubt`
    doubt: str


@dataclass(frozen=True)
class Left:
    """A picture that stays, with the reason, and the drawing that was expected to match it."""

    picture: PrintedPicture
    reason: str
    drawing: Drawing | None = None
    is_unlike: bool = False  # whether the reason is that the drawing shows something else


def best_matcher(
    new_matcher: Callable[[OldStyle], Matcher],
    style: OldStyle,
    plan: Sequence[Candidate],
    say: Callable[[str], None],
) -> Matcher:
    """Try the plan under `style`, and under today's defaults too if few pictures match."""
    styled = new_matcher(style)
    styled.try_all(plan, say)
    if not style.text:
        return styled
    pictures = list(dict.fromkeys(p for candidate in plan for p in candidate.pictures))
    outcomes = map(styled.outcome, pictures)
    unlike = {each.picture for each in outcomes if isinstance(each, Left) and each.is_unlike}
    doubtful = [c for c in plan if not c.is_guess and unlike.intersection(c.pictures)]
    if not doubtful or styled.count(pictures) > len(unlike):
        return styled
    say(f"some pictures differ under {style.origin}, so today's defaults are tried")
    plain = new_matcher(OldStyle())
    plain.try_all(doubtful, say)
    if not plain.count(unlike):
        return styled
    plain.try_all(plan, say)
    return max(plain, styled, key=lambda matcher: matcher.count(pictures))


class Matcher:
    def __init__(self, copy: ProjectCopy, folder: Path, seconds: float, style: OldStyle) -> None:
        """`folder` is the document's, and `seconds` the time that a script may take."""
        self.style = style
        self.results: dict[Run, RunResult] = {}
        self._copy = copy
        self._folder = folder
        self._seconds = seconds
        self._matches: dict[PrintedPicture, Match] = {}
        self._failures: dict[Path, RunResult] = {}
        self._idle: dict[Path, Run] = {}  # runs that name a picture, and end without saving it
        self._compare = cache(self._compare_now)
        self._thumbnail = cache(thumbnail)

    def try_all(self, candidates: Sequence[Candidate], say: Callable[[str], None]) -> None:
        """Skip a candidate once its pictures are accounted for."""
        for candidate in candidates:
            wanted = [p for p in candidate.pictures if p not in self._matches]
            if candidate.is_guess:
                wanted = [p for p in wanted if not self._is_explained(p) and not self._by_look(p)]
            if not wanted:
                continue
            result = self._first_that_works(candidate, say)
            for picture in wanted:
                drawings = self._named_like(picture, result.drawings)
                if not result.obstacle:
                    self._take(picture, drawings)
                    if not drawings and not candidate.is_guess:
                        self._idle.setdefault(picture.path, result.run)
                elif drawings or not candidate.is_guess:
                    known = self._failures.get(picture.path)
                    if not known or (drawings and not self._named_like(picture, known.drawings)):
                        self._failures[picture.path] = result

    def outcome(self, picture: PrintedPicture) -> Match | Left:
        if picture.obstacle:
            return Left(picture, picture.obstacle)
        named = self._named_like(picture, self._drawings())
        if picture in self._matches or self._take(picture, named) or self._by_look(picture):
            return self._matches[picture]
        failure = self._failures.get(picture.path)
        saved_first = self._named_like(picture, failure.drawings) if failure else []
        if failure and failure.fails_by_itself and saved_first and picture.image:
            if self._take(picture, saved_first):
                return self._matches[picture]
            named, failure = saved_first, None
        if named and not (failure and named[0].path != picture.path):
            drawing, root = named[0], self._copy.original
            what = f"what {self._script(drawing.run)} saves as {files.relative(drawing.path, root)}"
            difference = self._compare(picture, drawing).difference
            return Left(picture, f"it is not {what}: {difference}", drawing, is_unlike=True)
        if failure:
            return Left(picture, f"{self._script(failure.run)} {failure.obstacle}")
        if idle := self._idle.get(picture.path):
            return Left(picture, f"{self._name(idle)} runs to its end, but does not save it")
        return Left(picture, "no script saves it" + ", and it is missing" * (not picture.image))

    def count(self, pictures: Iterable[PrintedPicture]) -> int:
        """How many of these pictures have a match."""
        return sum(isinstance(self.outcome(picture), Match) for picture in pictures)

    def _first_that_works(self, candidate: Candidate, say: Callable[[str], None]) -> RunResult:
        """Try further folders only for a script that may have looked for its files in vain."""
        seconds = min(self._seconds, _GUESS_SECONDS) if candidate.is_guess else self._seconds
        tried = []
        for run in map(self._plainest, candidate.runs):
            if run not in self.results:
                say(f"running {self._name(run)}")
                self.results[run] = try_run(self._copy, run, seconds, self.style.text)
            result = self.results[run]
            tried.append(result)
            if _fails_anywhere(result) or (result.drawings and self._is_settled(result, candidate)):
                return result
        return max(tried, key=_progress)

    def _is_settled(self, result: RunResult, candidate: Candidate) -> bool:
        """Whether another folder could do no better. In a wrong one, a plot may come out empty."""
        if result.failure:
            return False
        pairs = [(p, d) for p in candidate.pictures for d in self._named_like(p, result.drawings)]
        if not pairs or any(drawing.path == picture.path for picture, drawing in pairs):
            return True
        # From its own folder it may save to the picture's very place, which no other script does.
        folder, own = result.run.cwd or self._copy.original, result.run.script.parent
        if any(own / os.path.relpath(d.path, folder) == picture.path for picture, d in pairs):
            return False
        return any(not self._compare(*pair).difference for pair in pairs)

    def _plainest(self, run: Run) -> Run:
        default = run.script.parent if run.script.suffix == ".ipynb" else self._copy.original
        return replace(run, cwd=None) if run.cwd == default else run

    def _drawings(self) -> list[Drawing]:
        return [
            d for result in self.results.values() if not result.obstacle for d in result.drawings
        ]

    def _named_like(self, picture: PrintedPicture, drawings: Sequence[Drawing]) -> list[Drawing]:
        """The drawings with the picture's name, those saved where the paper looks first."""
        places = {Path(os.path.normpath(self._folder / name)).parent for name in picture.mark.asked}
        places.add(picture.path.parent)
        named = (d for d in drawings if split_name(d.path.name)[0] in picture.names)
        return sorted(
            (drawing for drawing in named if drawing.page == picture.mark.page),
            key=lambda d: (d.path != picture.path, d.path.parent not in places),
        )

    def _is_explained(self, picture: PrintedPicture) -> bool:
        return picture.path in self._failures or any(
            d.path == picture.path for d in self._drawings()
        )

    def _take(self, picture: PrintedPicture, drawings: Sequence[Drawing]) -> bool:
        for drawing in drawings:
            if any(_is_twin_in_own_format(other, drawing, picture) for other in self._drawings()):
                continue
            if not (comparison := self._compare(picture, drawing)).difference:
                self._matches[picture] = Match(
                    picture, drawing, comparison.window, comparison.doubt
                )
                return True
        return False

    def _by_look(self, picture: PrintedPicture) -> bool:
        """Look among drawings of any name, for a picture that the author renamed.

        A picture with a script of its own is never tied to another, however alike their plots are.
        """
        paired = {m.drawing for m in self._matches.values() if m.picture.path != picture.path}
        drawings = [drawing for drawing in self._drawings() if drawing not in paired]
        if not picture.image or not drawings or self._is_explained(picture):
            return False
        try:
            own = self._thumbnail(*picture.image)
        except PressError:
            return False
        distances = {d: float(np.abs(self._thumbnail(d.file, 1) - own).mean()) for d in drawings}
        nearest = sorted(drawings, key=distances.__getitem__)[:_LOOKALIKES]
        return self._take(picture, [d for d in nearest if distances[d] < _UNLIKE])

    def _compare_now(self, picture: PrintedPicture, drawing: Drawing) -> Comparison:
        if not picture.image:  # with no picture to compare, the place where it is saved decides
            asked = (self._folder / name for name in picture.mark.asked)
            places = {Path(os.path.normpath(path)).parent for path in (picture.path, *asked)}
            is_there = drawing.path.parent in places
            return Comparison("" if is_there else "the paper looks for it in another folder", WHOLE)
        try:
            if drawing.postscript:  # the picture is that file, or a conversion of it
                opaque = compare(*picture.image, replace(drawing, file=drawing.postscript))
                if not opaque.difference:
                    return opaque
            return compare(*picture.image, drawing)
        except PressError as error:
            return Comparison(f"{error.file} {error.cause}")

    def _script(self, run: Run) -> str:
        return files.relative(run.script, self._copy.original)

    def _name(self, run: Run) -> str:
        return run.name(self._copy.original)


def _is_twin_in_own_format(twin: Drawing, drawing: Drawing, picture: PrintedPicture) -> bool:
    """Where a script saves a PDF and a PNG, a PDF picture is judged by the PDF alone."""
    is_beside = twin.run == drawing.run and twin.path == drawing.path.with_suffix(".pdf")
    return is_beside and picture.path.suffix == ".pdf" and drawing.file.suffix == ".png"


def _fails_anywhere(result: RunResult) -> bool:
    """Whether the run's failure has nothing to do with its working folder."""
    if result.failure.startswith("ModuleNotFoundError"):
        return b"sys.path" not in result.run.script.read_bytes()
    if result.failure and result.run.script.suffix == ".ipynb":  # Jupyter starts in its own folder
        return bool(result.overwrites) or not result.failure.startswith(_NO_FILE)
    return bool(result.overwrites or _NO_MATTER_OF_FOLDERS.match(result.failure))


def _progress(result: RunResult) -> tuple[bool, int, bool]:
    """The run that came furthest has the failure that is worth reporting."""
    lacks_file = result.failure.startswith(_NO_FILE)
    return not result.failure, len(result.drawings), not lacks_file
