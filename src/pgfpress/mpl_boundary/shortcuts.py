"""Quicker ways to do the steps on which matplotlib's layout spends its time.

Each gives exactly what matplotlib gives. Like `mpl_private`, they use its private names, so they
are only taken under the releases against which they are tested. Any other release is just slower.
"""

from __future__ import annotations

import functools
from importlib import import_module

import matplotlib as mpl

_TESTED_RELEASES = ((3, 10), (3, 11))
_SHORTCUTS = ("boxes", "copies", "images", "text", "tick_cache", "tick_marks", "transforms")


@functools.cache
def install() -> None:
    """Put the shortcuts into matplotlib's classes, for the rest of the process."""
    if mpl.__version_info__[:2] in _TESTED_RELEASES:
        # These import most of matplotlib, which `docstrings` has to precede.
        for name in _SHORTCUTS:
            import_module(f"{__package__}.{name}").install()
