"""The source distribution p*, and which of it a group of parents keeps."""

from dataclasses import dataclass

import numpy as np

from experiments.job import Bools, Floats


@dataclass(frozen=True)
class Truth:
    """A Zipf distribution over ``K`` items."""

    K: int = 1000
    zipf_s: float = 1.1

    def distribution(self) -> Floats:
        weights: Floats = np.arange(1.0, self.K + 1) ** -self.zipf_s
        return weights / float(weights.sum())


def correlated_subsets(
    rng: np.random.Generator, shape: tuple[int, int, int], share: float, rho: float
) -> Bools:
    """Masks of shape (replicate, parent, item), true with probability ``share``.

    With probability ``rho`` all parents share one draw for an item, which makes ``rho`` the
    correlation between any two parents' masks.
    """
    common = (shape[0], 1, shape[2])
    return np.where(rng.random(common) < rho, rng.random(common), rng.random(shape)) < share
