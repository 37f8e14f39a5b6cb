"""Writes a bundle: its data, ``config.yaml`` and ``manifest.json``."""

import hashlib
import json
import platform
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from PIL.Image import Image

from experiments.job import Job

FORMAT_VERSION = 1
TABLE = "results.parquet"
MONTAGE = "mnist_montage.png"
MANIFEST = "manifest.json"

_TIER_LIBRARIES = {"networks": ("mlxtend", "scipy", "torch"), "language": ("torch",)}


def sha256(path: Path) -> str:
    """The hexadecimal SHA-256 of a file."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


def holds_other_data(folder: Path) -> bool:
    """Whether ``folder`` has a table or montage that no generator of this package wrote."""
    present = [folder / name for name in (TABLE, MONTAGE) if (folder / name).exists()]
    if not present:
        return False
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        ours = str(manifest["generator"]).startswith("experiments.")
        return not ours or any(sha256(path) != manifest["sha256"] for path in present)
    except (OSError, ValueError, KeyError, TypeError):
        return True


def write(folder: Path, generator: str, job: Job[Any], data: pd.DataFrame | Image) -> None:
    """Save ``data``, which the module ``generator`` computed, with its settings and manifest."""
    folder.mkdir(parents=True, exist_ok=True)
    if isinstance(data, pd.DataFrame):
        path, libraries = folder / TABLE, ["numpy", "pandas", "pyarrow"]
        data.to_parquet(path, index=False, compression="zstd")
    else:
        path, libraries = folder / MONTAGE, ["numpy", "pillow"]
        data.save(path, optimize=True)
    libraries += _TIER_LIBRARIES.get(generator.split(".")[1], ())

    # The trip through JSON turns tuples into lists, so YAML never writes them as aliases.
    settings = json.loads(json.dumps(asdict(job.config)))
    text = yaml.safe_dump(settings, sort_keys=False)
    (folder / "config.yaml").write_text(text, encoding="utf-8", newline="\n")

    manifest = {
        "format_version": FORMAT_VERSION,
        "generator": generator,
        "seed": job.config.seed,
        "libraries": {"python": platform.python_version()} | {n: version(n) for n in libraries},
        "file": path.name,
        "sha256": sha256(path),
    }
    if job.stand_in:
        manifest["stand_in"] = job.stand_in
    text = json.dumps(manifest, indent=2) + "\n"
    (folder / MANIFEST).write_text(text, encoding="utf-8", newline="\n")
