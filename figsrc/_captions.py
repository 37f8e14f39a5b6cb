"""Publishes what the captions quote besides statistics: counts, and notes on stand-in models."""

import hashlib
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

import pgfpress

MANIFEST = "manifest.json"


def counted(counts: Iterable[int], noun: str) -> str:
    """Return group sizes in words: "1 seed", "5 seeds", or "3 to 5 seeds" where they differ."""
    sizes = list(counts) or [0]
    low, high = min(sizes), max(sizes)
    number = f"{high:,}" if low == high else f"{low:,} to {high:,}"
    return f"{number} {noun}" if low == high == 1 else f"{number} {noun}s"


def publish_count(name: str, summaries: Iterable[pd.DataFrame], noun: str = "replicate") -> None:
    """Publish how many rows lie behind each point of the summaries."""
    counts: list[int] = []
    for summary in summaries:
        counts.extend(summary["count"])
    pgfpress.value(name, counted(counts, noun))


def publish_stand_ins(figure: str, *bundles: pgfpress.Bundle) -> None:
    """Publish the bundles' distinct `stand_in` sentences, or empty text if they have none."""
    sentences = []
    for bundle in bundles:
        manifest = _manifest(bundle.path)
        if _describes_data(manifest, bundle.path) and manifest.get("stand_in"):
            sentences.append(str(manifest["stand_in"]))
    pgfpress.value(f"{figure}.stand_in", " ".join(dict.fromkeys(sentences)))


def any_stand_in(results: Path) -> bool:
    """Return whether any bundle's manifest says that its model is a stand-in."""
    return any(_manifest(path.parent).get("stand_in") for path in results.glob(f"*/{MANIFEST}"))


def _manifest(folder: Path) -> dict[str, Any]:
    """Read a bundle's manifest. It is optional, so a broken one only gives a warning."""
    try:
        return dict(pgfpress.settings(folder / MANIFEST)) if (folder / MANIFEST).is_file() else {}
    except pgfpress.PressError as error:
        warnings.warn(str(error), stacklevel=3)
        return {}


def _describes_data(manifest: dict[str, Any], folder: Path) -> bool:
    """Return whether a manifest matches the bundle's data, and warn if it does not."""
    if "file" not in manifest or "sha256" not in manifest:
        return True
    data = folder / str(manifest["file"])
    if data.is_file():
        with data.open("rb") as stream:
            if hashlib.file_digest(stream, "sha256").hexdigest() == manifest["sha256"]:
                return True
    warnings.warn(
        f"{folder.name}/{MANIFEST} describes other data than the bundle now holds. "
        "Delete it, and config.yaml too if that belongs to the earlier run.",
        stacklevel=3,
    )
    return False
