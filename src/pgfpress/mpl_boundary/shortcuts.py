"""Installs the patches that are only for speed. Each gives exactly what matplotlib gives.

A shortcut has to save 5% of a row of the benchmark. See docs/performance.md.
"""

from __future__ import annotations

from pgfpress.mpl_boundary import boxes, copies, required, text_cache, tick_cache


def install() -> None:
    """Call this once. Under a release against which they were not tested, it does nothing."""
    if required.is_tested_release() and not required.missing(required.FOR_SPEED):
        for shortcut in (boxes, copies, text_cache, tick_cache):
            shortcut.install()
