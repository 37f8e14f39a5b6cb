"""E8: the Fisher-Muller effect on additive loci."""

from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd

from experiments.exact.source import correlated_subsets
from experiments.job import Job, Track, block


@dataclass(frozen=True)
class Society:
    L: int = 24
    right_share: float = 0.5


@dataclass(frozen=True)
class Config:
    seed: int = 8
    replicates: int = 200
    parents: tuple[int, ...] = (1, 2, 3, 5, 8, 12)
    rho: tuple[float, ...] = (0.0, 0.5, 1.0)
    society: Society = field(default_factory=Society)


def run(config: Config, track: Track) -> pd.DataFrame:
    rng = np.random.default_rng(config.seed)
    blocks = []
    for rho, count in track(list(product(config.rho, config.parents)), "conditions"):
        shape = (config.replicates, count, config.society.L)
        right = correlated_subsets(rng, shape, config.society.right_share, rho)
        votes = right.sum(axis=1)
        coin = rng.integers(2, size=votes.shape)  # decides a tied vote, and nothing else
        blocks.append(
            block(
                rho=rho,
                K_T=count,
                replicate=np.arange(config.replicates),
                best_parent=right.sum(axis=2).max(axis=1),
                average=(2 * votes + coin > count).sum(axis=1),
                sexual=(votes > 0).sum(axis=1),
            )
        )
    return pd.concat(blocks, ignore_index=True)


JOB = Job(Config(), run)
