"""Tells the tracker of each environment variable that the user's own code reads."""

from __future__ import annotations

import dis
import os
import sys
import traceback
from types import FrameType
from typing import Any

from pgfpress.tracking import hooking, places
from pgfpress.tracking.tracker import Tracker

# These modules read a variable only because their caller asks, as `getenv` and `expandvars` do.
_GO_BETWEENS = {"os", "collections.abc", "posixpath", "ntpath", "pathlib", "string"}
# These libraries exist to read settings from the environment.
_SETTINGS_READERS = {"environs", "decouple", "omegaconf"}


def start(tracker: Tracker) -> None:
    kind: Any = type(os.environ)
    read = kind.__getitem__

    def getitem(environment: Any, name: Any) -> Any:
        if hooking.is_watching() and isinstance(name, str):
            # A copy of the whole environment reads every variable, and uses few of them.
            is_named = name in tracker.unseen.names or not _is_copying(sys._getframe(1))
            if is_named and _is_for_the_user(sys._getframe(1)):
                tracker.read_variable(name)
        return read(environment, name)

    kind.__getitem__ = getitem


def _is_for_the_user(frame: FrameType) -> bool:
    for caller, _ in traceback.walk_stack(frame):
        module = str(caller.f_globals.get("__name__"))
        if module.partition(".")[0] in _SETTINGS_READERS:
            return True
        if module not in _GO_BETWEENS or caller.f_code.co_name == "expanduser":
            return not places.is_library(caller.f_code.co_filename)
    return False


def _is_copying(frame: FrameType) -> bool:
    """Whether the caller goes through all variables, as `dict(os.environ)` and `.items()` do."""
    if frame.f_globals.get("__name__") in _GO_BETWEENS:
        return frame.f_code.co_name in ("copy", "__iter__", "__or__", "__ror__")
    step = dis.opname[frame.f_code.co_code[frame.f_lasti]]
    return step.startswith(("CALL", "PRECALL", "DICT_"))
