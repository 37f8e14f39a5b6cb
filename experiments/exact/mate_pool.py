"""E14: a population on a ring, whose mates come from the nearest share of it."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from experiments.exact import nk
from experiments.job import Floats, Ints, Job, Track


@dataclass(frozen=True)
class Config:
    seed: int = 14
    replicates: int = 60
    loci: int = 16
    K: tuple[int, ...] = (0, 2, 5, 8)
    breadths: tuple[float, ...] = (0.03125, 0.0625, 0.125, 0.25, 0.5, 1.0)
    population: int = 64
    generations: int = 60
    record_every: int = 20
    suitors: int = 2
    rate: float = 0.2
    mutation: float = 0.01


def step(
    rng: np.random.Generator, ring: Ints, fitness: Floats, breadth: float, config: Config
) -> Ints:
    """Everyone mates with the fittest of a few neighbours and yields to a child no less fit."""
    size = len(ring)
    reach = max(1, round(breadth * size / 2))
    offsets = rng.choice(np.r_[-reach:0, 1 : reach + 1], (size, config.suitors))
    suitors = ring[(np.arange(size)[:, None] + offsets) % size]
    mates = suitors[np.arange(size), fitness[suitors].argmax(axis=1)]
    children = nk.cross(rng, ring, mates, config.loci, config.rate)
    children = nk.mutate(rng, children, config.loci, config.mutation)
    return np.where(fitness[children] >= fitness[ring], children, ring)


def run(config: Config, track: Track) -> pd.DataFrame:
    rows = []
    for k, replicate in track(list(product(config.K, range(config.replicates))), "landscapes"):
        rng = np.random.default_rng([config.seed, k, replicate])
        fitness = nk.landscape(rng, config.loci, k)
        founders = rng.integers(len(fitness), size=config.population)
        for breadth in config.breadths:
            ring = founders
            for generation in range(config.generations + 1):
                if generation % config.record_every == 0:
                    rows.append(
                        {
                            "K": k,
                            "breadth": breadth,
                            "replicate": replicate,
                            "generation": generation,
                            "best_fitness": fitness[ring].max(),
                            "global_opt": fitness.max(),
                            "diversity": nk.diversity(ring, config.loci),
                        }
                    )
                ring = step(rng, ring, fitness, breadth, config)
    return pd.DataFrame(rows)


JOB = Job(Config(), run)
