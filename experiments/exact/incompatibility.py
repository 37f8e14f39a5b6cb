"""E12: Bateson-Dobzhansky-Muller incompatibilities between two diverging lineages."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from experiments.job import Job, Track, block


@dataclass(frozen=True)
class Config:
    seed: int = 12
    replicates: int = 40
    hybrids: int = 200
    rho: tuple[float, ...] = (0.02, 0.05, 0.1)
    divergence: tuple[int, ...] = (0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80)
    ancestor_fitness: float = 1.0
    benefit: float = 0.05
    cost: float = 0.25


def run(config: Config, track: Track) -> pd.DataFrame:
    rng = np.random.default_rng(config.seed)
    size = config.replicates
    blocks = []
    for rho, divergence in track(list(product(config.rho, config.divergence)), "conditions"):
        in_a, in_b = divergence // 2, divergence - divergence // 2
        clashes = rng.random((size, in_a, in_b)) < rho
        from_a = rng.integers(2, size=(size, config.hybrids, in_a))
        from_b = rng.integers(2, size=(size, config.hybrids, in_b))
        carried = from_a.sum(axis=-1) + from_b.sum(axis=-1)
        expressed = (from_a @ clashes * from_b).sum(axis=-1)
        fitness = config.ancestor_fitness + config.benefit * carried - config.cost * expressed
        blocks.append(
            block(
                rho=rho,
                divergence=divergence,
                replicate=np.arange(size),
                incompatibilities=clashes.sum(axis=(1, 2)),
                parent_fitness=config.ancestor_fitness + config.benefit * divergence / 2,
                offspring_fitness=fitness.mean(axis=1),
                # Rounded, so that a fitness of exactly zero is not decided by float error.
                isolation=(fitness.round(9) <= 0).mean(axis=1),
            )
        )
    return pd.concat(blocks, ignore_index=True)


JOB = Job(Config(), run)
