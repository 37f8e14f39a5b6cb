"""`pgfpress.cache`: keeps the results of a slow function between runs of its script."""

from __future__ import annotations

import contextlib
import functools
import inspect
import linecache
import os
import pickle
import random
import sys
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

import numpy as np

from pgfpress.api.inputs import active_session, current_project, declared_early, depends, document
from pgfpress.caches import Memo
from pgfpress.errors import PressError
from pgfpress.fingerprints import UNSTABLE, Fingerprint
from pgfpress.tracking import file_events, hooking, places
from pgfpress.tracking.digest import Digest, Unhashable
from pgfpress.tracking.tracker import Tracker

P = ParamSpec("P")
R = TypeVar("R")
_MOST_BYTES = 2 * 10**9  # of all results; beyond that, those longest unused are removed
_SHARED_GENERATORS = (random, np.random)


@dataclass(frozen=True)
class _Entry:
    inputs: dict[str, Fingerprint]
    reads_unseen: bool
    states: list[Any]  # of the random generators that it was given, after the call
    # For each shared generator that it drew from: the state that it needs (or None), and leaves.
    shared_states: dict[int, tuple[str | None, Any]]
    result: bytes


def cache(function: Callable[P, R]) -> Callable[P, R]:
    """Keep a function's results on disk, so that a change of label does not repeat an analysis.

    The function runs again when its arguments change, its code, a helper or global variable that
    it uses, a file that it read, or the installed packages. Its files remain inputs of the script
    when it does not run. It should only compute: what it prints or writes is not repeated.

    Parameters
    ----------
    function : callable
        A function whose result can be pickled.

    Returns
    -------
    callable
        A function that takes the same arguments, and returns the same result.

    Examples
    --------
    >>> import pgfpress
    >>> @pgfpress.cache
    ... def longest_time(name):
    ...     return pgfpress.bundle(name).table("hours")["hours"].max()
    >>> bool(longest_time("growth") > 0)
    True
    """
    if not callable(function) or inspect.isclass(function):
        remedy = "Write @pgfpress.cache, with no parentheses, above a def."
        raise PressError(f"cache takes a function, not {type(function).__name__}", remedy)

    @functools.wraps(function)
    def cached(*args: P.args, **kwargs: P.kwargs) -> R:
        tracker = Tracker.active or _start_tracking()
        if tracker is None:  # there is no project to keep anything in
            return function(*args, **kwargs)
        result: R = _Call(tracker, function, args, kwargs).result()
        return result

    return cached


class _Call:
    def __init__(self, tracker: Tracker, function: Any, args: Any, kwargs: Any) -> None:
        self._tracker = tracker
        self._function, self._args, self._kwargs = function, args, kwargs
        with hooking.unwatched():
            self._memo = Memo(tracker.project.state / "cache", _MOST_BYTES)

    def result(self) -> Any:
        try:
            digest = self._digest()
        except Unhashable as error:
            what = f"{error.variable}, {error}," if error.variable else f"an argument, {error},"
            self._warn(f"it cannot be told whether {what} has changed")
            return self._function(*self._args, **self._kwargs)
        states = [_state(generator) for generator in digest.generators]
        key = Digest(digest.text, states, self._surroundings(digest)).text
        # A damaged file, or a class that has gone, only means that the function has to run.
        with contextlib.suppress(Exception):
            return self._recall(key, digest)
        return self._compute(key, digest)

    def _digest(self) -> Digest:
        return Digest(self._function, self._args, self._kwargs)

    def _surroundings(self, digest: Digest) -> tuple[Any, ...]:
        """What a function can depend on without reading a file or a variable."""
        file = getattr(self._function, "__globals__", {}).get("__file__")
        home = file and os.path.dirname(os.path.abspath(file))
        asked = (
            "document" in digest.names and document(),
            bool({"argv", "parse_args"} & digest.names) and sys.argv[1:],
        )
        return sys.version, os.getcwd(), home, asked

    def _recall(self, key: str, digest: Digest) -> Any:
        """The kept result. Any exception means that there is none."""
        with hooking.unwatched():
            content = self._memo.get("call", [key])
        if content is None:
            raise LookupError
        entry: _Entry = pickle.loads(content)
        needed = {index: before for index, (before, _) in entry.shared_states.items() if before}
        if any(_shared_state(index) != before for index, before in needed.items()):
            raise LookupError
        if not self._tracker.is_current(entry.inputs):
            raise LookupError
        result = pickle.loads(entry.result)
        self._tracker.depend_on(entry.inputs)
        if entry.reads_unseen:
            self._tracker.reads_unseen("")
        for generator, state in zip(digest.generators, entry.states, strict=True):
            _restore(generator, state)
        for index, (_, after) in entry.shared_states.items():
            _restore(_SHARED_GENERATORS[index], after)
        return result

    def _compute(self, key: str, digest: Digest) -> Any:
        tracker = self._tracker
        published, before = _published(), [_shared_state(i) for i in range(len(_SHARED_GENERATORS))]
        for code in digest.codes:
            tracker.unseen.add_strings(code)
        if digest.hides_files and tracker.started_late:
            tracker.reads_unseen()
        with tracker.recording(earlier_too=digest.hides_files) as inputs:
            result = self._function(*self._args, **self._kwargs)
        if _published() != published:
            self._warn("it saves a figure or publishes a value; return the data in their place")
        elif self._has_changed_its_data(digest):
            self._warn("it changes an argument or a global variable; change a copy, and return it")
        elif UNSTABLE not in inputs.values():
            follows_seed = "seed" not in digest.names and _script_sets_a_seed()
            shared = {
                index: (state if follows_seed else None, _state(_SHARED_GENERATORS[index]))
                for index, state in enumerate(before)
                if _shared_state(index) != state
            }
            states = [_state(generator) for generator in digest.generators]
            try:
                entry = _Entry(
                    inputs, tracker.unseen.happened, states, shared, pickle.dumps(result)
                )
                with hooking.unwatched():
                    refusal = self._memo.put("call", [key], pickle.dumps(entry))
                if refusal:
                    self._warn(f"{refusal.file} {refusal.cause}")
            except Exception as error:  # a class may refuse to be pickled in any way
                self._warn(f"its result cannot be pickled ({error})")
        return result

    def _has_changed_its_data(self, before: Digest) -> bool:
        try:
            return self._digest().text != before.text
        except Unhashable:
            return True

    def _warn(self, reason: str) -> None:
        name = getattr(self._function, "__name__", "a function")
        warnings.warn(f"{name} is not cached, since {reason}", stacklevel=4)


def _start_tracking() -> Tracker | None:
    """Under plain Python nothing has been tracked so far."""
    try:
        tracker = file_events.start_tracking_late(current_project())
    except PressError:
        return None
    if declared_early:
        depends(*declared_early)
    return tracker


def _published() -> tuple[int, int]:
    session = active_session()
    return (session.saves, len(session.result.values)) if session else (0, 0)


def _script_sets_a_seed() -> bool:
    """Without a seed the shared generators start anew in each run, and any kept draw will do."""
    frames = places.own_frames(traceback.walk_stack(sys._getframe()))
    if any("seed" in name.lower() for frame, _ in frames for name in frame.f_code.co_names):
        return True
    with hooking.unwatched():
        sources = (getattr(module, "__file__", "") for module in places.own_modules())
        cells = [name for name in list(linecache.cache) if ".ipynb:cell " in name]
        return any("seed(" in "".join(linecache.getlines(name)) for name in (*sources, *cells))


def _state(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    return generator.getstate() if hasattr(generator, "getstate") else generator.get_state()


def _restore(generator: Any, state: Any) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state
    else:
        (generator.setstate if hasattr(generator, "setstate") else generator.set_state)(state)


def _shared_state(index: int) -> str:
    return Digest(_state(_SHARED_GENERATORS[index])).text
