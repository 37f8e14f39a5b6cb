"""speciation_real_cliff: the barrier as ever more of one parent's classes are relabelled."""

from dataclasses import dataclass, field
from itertools import product

import pandas as pd

from experiments.job import Job, Track
from experiments.networks.pairs import CLASSES, STAND_IN, Training, measure


@dataclass(frozen=True)
class Config:
    seed: int = 16
    replicates: int = 5
    relabelled_classes: tuple[int, ...] = (0, 2, 4, 6, 8, 10)
    training: Training = field(default_factory=Training)


def run(config: Config, track: Track) -> pd.DataFrame:
    cases = list(product(config.relabelled_classes, range(config.replicates)))
    rows = [
        {"conflict_frac": count / CLASSES}
        | measure(config.training, config.seed, replicate, shared_start=False, conflicts=count)
        for count, replicate in track(cases, "pairs of networks")
    ]
    return pd.DataFrame(rows)


JOB = Job(Config(), run, STAND_IN)
