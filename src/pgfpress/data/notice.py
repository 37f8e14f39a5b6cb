"""Warnings about data. They are Python's own, which the build collects and shows."""

from __future__ import annotations

import warnings
from pathlib import Path

from pgfpress.files import shown


def warn(file: Path, message: str) -> None:
    warnings.warn(f"{shown(file, Path.cwd())}: {message}", stacklevel=2)
