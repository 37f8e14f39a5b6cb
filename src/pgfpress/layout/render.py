"""Prepare a process so that its figures can be fitted and drawn."""

from __future__ import annotations

from pgfpress.backend import canvas
from pgfpress.layout import default_text, spacing
from pgfpress.layout.drawing import DrawnFigure as DrawnFigure
from pgfpress.mpl_boundary import patching


def prepare(host: canvas.Host) -> None:
    """Let figures be drawn for `host`, in a process that keeps its own backend and settings."""
    canvas.prepare(host)
    spacing.remember_tight_layout()


def install(host: canvas.Host) -> None:
    """Make pgfpress's backend this process's."""
    canvas.install(host)
    patching.set_defaults({"font.size": default_text.DEFAULT_SIZE})
    spacing.remember_tight_layout()
