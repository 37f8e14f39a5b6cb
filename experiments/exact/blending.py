"""E4: how much of the rare tail a child inherits from a mean or a union of its parents."""

from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd

from experiments.exact.source import Truth, correlated_subsets
from experiments.job import Job, Track, block


@dataclass(frozen=True)
class Config:
    seed: int = 4
    replicates: int = 100
    parents: tuple[int, ...] = (1, 2, 3, 5, 8, 12)
    rho: tuple[float, ...] = (0.0, 0.5, 1.0)
    g: tuple[float, ...] = (0.0, 0.05)
    tail_items: int = 500
    kept_share: float = 0.25
    child_sample: int = 2000
    truth: Truth = field(default_factory=Truth)


def run(config: Config, track: Track) -> pd.DataFrame:
    rng = np.random.default_rng(config.seed)
    p_star, tail = config.truth.distribution(), slice(-config.tail_items, None)
    blocks = []
    for g, rho, count in track(list(product(config.g, config.rho, config.parents)), "conditions"):
        shape = (config.replicates, count, config.tail_items)
        parents = np.tile(p_star, (config.replicates, count, 1))
        parents[..., tail] *= correlated_subsets(rng, shape, config.kept_share, rho)
        parents /= parents.sum(axis=-1, keepdims=True)

        fresh = round(g * config.child_sample)
        surviving = {}
        for name, merged in (("mean", parents.mean(axis=1)), ("max", parents.max(axis=1))):
            merged /= merged.sum(axis=-1, keepdims=True)
            counts = rng.multinomial(config.child_sample - fresh, merged)
            counts += rng.multinomial(fresh, p_star, size=config.replicates)
            surviving[f"surviving_{name}"] = (counts[:, tail] > 0).mean(axis=1)
        replicate = np.arange(config.replicates)
        blocks.append(block(g=g, rho=rho, K_T=count, replicate=replicate, **surviving))
    return pd.concat(blocks, ignore_index=True)


JOB = Job(Config(), run)
