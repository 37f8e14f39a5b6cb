"""speciation_real: how much of the merge barrier between two MLPs survives alignment."""

from dataclasses import dataclass, field
from itertools import product

import pandas as pd

from experiments.job import Job, Track
from experiments.networks.pairs import CLASSES, STAND_IN, Training, measure


@dataclass(frozen=True)
class Config:
    seed: int = 16
    replicates: int = 5
    training: Training = field(default_factory=Training)


def run(config: Config, track: Track) -> pd.DataFrame:
    cases = list(product(("shared", "independent", "conflict"), range(config.replicates)))
    rows = []
    for condition, replicate in track(cases, "pairs of networks"):
        measured = measure(
            config.training,
            config.seed,
            replicate,
            shared_start=condition == "shared",
            conflicts=CLASSES if condition == "conflict" else 0,
        )
        rows.append({"condition": condition, **measured})
    return pd.DataFrame(rows)


JOB = Job(Config(), run, STAND_IN)
