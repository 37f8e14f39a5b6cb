"""Merge operators on flattened weight changes, a row per parent."""

import numpy as np

from experiments.job import Floats


def soup(changes: Floats) -> Floats:
    """The plain average."""
    return np.asarray(changes.mean(axis=0))


def ties(changes: Floats, density: float) -> Floats:
    """TIES: trim each parent to its largest entries, elect signs, average those that agree."""
    sizes = np.abs(changes)
    trimmed = changes * (sizes >= np.quantile(sizes, 1 - density, axis=1, keepdims=True))
    agree = trimmed * trimmed.sum(axis=0) > 0
    return np.asarray((trimmed * agree).sum(axis=0) / np.maximum(agree.sum(axis=0), 1))
