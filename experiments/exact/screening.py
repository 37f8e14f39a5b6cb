"""E10: blind offspring against the best of a screened brood, on NK landscapes."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from experiments.exact import nk
from experiments.job import Job, Track


@dataclass(frozen=True)
class Config:
    seed: int = 10
    replicates: int = 100
    loci: int = 16
    K: tuple[int, ...] = (0, 1, 2, 4, 6, 8)
    rate: float = 0.2
    parents: int = 6
    brood: int = 200


def run(config: Config, track: Track) -> pd.DataFrame:
    rows = []
    for k, replicate in track(list(product(config.K, range(config.replicates))), "landscapes"):
        rng = np.random.default_rng([config.seed, k, replicate])
        fitness = nk.landscape(rng, config.loci, k)
        parents = nk.local_optima(rng, fitness, config.loci, config.parents)
        offspring = fitness[nk.brood(rng, parents, config.brood, config.loci, config.rate)]
        rows.append(
            {
                "K": k,
                "replicate": replicate,
                "global_opt": fitness.max(),
                "best_parent": fitness[parents].max(),
                "random_sex": offspring.mean(),
                "directed_sex": offspring.max(),
            }
        )
    return pd.DataFrame(rows)


JOB = Job(Config(), run)
