"""llm_speciation: a merge of two parents as their conventions clash or their training lengthens."""

import pandas as pd

from experiments.job import Job, Track, block
from experiments.language.parents import CONVENTIONS, PRIVATE, Config, breed
from experiments.language.training import STAND_IN


def run(config: Config, track: Track) -> pd.DataFrame:
    blocks = []
    for mode, x, replicate in track(config.cases(), "pairs of parents"):
        for model, by_task in breed(config, mode, x, replicate, track).accuracy.items():
            scores = by_task | {
                "coherence": max(by_task[task] for task in CONVENTIONS),
                "mean_private": sum(by_task[task] for task in PRIVATE) / len(PRIVATE),
            }
            metric, accuracy = zip(*scores.items(), strict=True)
            blocks.append(
                block(mode=mode, x=x, seed=replicate, model=model, metric=metric, accuracy=accuracy)
            )
    return pd.concat(blocks, ignore_index=True)


JOB = Job(
    Config(conflict=(0.0, 0.1, 0.25, 0.5, 0.75, 0.9), duration=(1, 2, 4, 8, 16)), run, STAND_IN
)
