"""E9: outbreeding depression when local optima of an NK landscape are crossed."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from experiments.exact import nk
from experiments.job import Job, Track


@dataclass(frozen=True)
class Config:
    seed: int = 9
    replicates: int = 100
    loci: int = 16
    K: tuple[int, ...] = (0, 1, 2, 4, 8)
    rates: tuple[float, ...] = (0.0, 0.05, 0.1, 0.2, 0.35, 0.5)
    parents: int = 6
    brood: int = 200


def run(config: Config, track: Track) -> pd.DataFrame:
    rows = []
    for k, replicate in track(list(product(config.K, range(config.replicates))), "landscapes"):
        rng = np.random.default_rng([config.seed, k, replicate])
        fitness = nk.landscape(rng, config.loci, k)
        parents = nk.local_optima(rng, fitness, config.loci, config.parents)
        for rate in config.rates:
            offspring = nk.brood(rng, parents, config.brood, config.loci, rate)
            rows.append(
                {
                    "K": k,
                    "rate": rate,
                    "replicate": replicate,
                    "mean_offspring": fitness[offspring].mean(),
                    "mean_parent": fitness[parents].mean(),
                    "best_parent": fitness[parents].max(),
                }
            )
    return pd.DataFrame(rows)


JOB = Job(Config(), run)
