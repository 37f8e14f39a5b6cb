"""E2: Wright-Fisher drift with immigration from the source distribution."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from experiments.exact.source import Truth
from experiments.job import Floats, Ints, Job, Track, block


@dataclass(frozen=True)
class Dynamics:
    n: int = 200
    m: tuple[int, ...] = (0, 1, 2, 4, 6, 8, 10, 14, 20, 30, 50)


@dataclass(frozen=True)
class Config:
    seed: int = 2
    replicates: int = 100
    generations: int = 1200
    record_every: int = 40
    dynamics: Dynamics = field(default_factory=Dynamics)
    truth: Truth = field(default_factory=Truth)


def heterozygosity(p: Floats) -> Floats:
    """The chance that two draws differ, for distributions along the last axis."""
    return np.asarray(1 - np.square(p).sum(axis=-1))


def equilibrium(h_star: float, n: int, m: float) -> float:
    """The exact stationary heterozygosity with ``n`` inherited and ``m`` fresh draws."""
    return h_star * m * (2 * n + m - 1) / (n + 2 * n * m + m * m)


def _frequencies(pool: Ints, items: int) -> Floats:
    offsets = items * np.arange(len(pool))[:, None]
    counts = np.bincount((pool + offsets).ravel(), minlength=items * len(pool))
    return np.asarray(counts.reshape(-1, items) / pool.shape[1])


def run(config: Config, track: Track) -> pd.DataFrame:
    p_star, n, size = config.truth.distribution(), config.dynamics.n, config.replicates
    blocks = []
    for m in track(config.dynamics.m, "grounding fractions"):
        rng = np.random.default_rng([config.seed, m])
        # A generation is held as its n + m draws: far cheaper to resample than K frequencies.
        pool = rng.choice(len(p_star), (size, n + m), p=p_star)
        for generation in range(config.generations + 1):
            if generation % config.record_every == 0:
                blocks.append(
                    block(
                        g=m / (n + m),
                        m=m,
                        replicate=np.arange(size),
                        generation=generation,
                        heterozygosity=heterozygosity(_frequencies(pool, len(p_star))),
                    )
                )
            inherited = np.take_along_axis(pool, rng.integers(n + m, size=(size, n)), axis=1)
            pool = np.hstack([inherited, rng.choice(len(p_star), (size, m), p=p_star)])
    return pd.concat(blocks, ignore_index=True)


JOB = Job(Config(), run)
