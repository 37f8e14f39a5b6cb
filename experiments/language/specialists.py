"""Trains a specialist per task family and scores the ways of combining them."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from experiments.job import Track, block
from experiments.language.merging import soup, ties
from experiments.language.tasks import FAMILIES, Lengths, sample
from experiments.language.training import Lora, Pretraining, pretrain


@dataclass(frozen=True)
class Config:
    seed: int = 18
    replicates: int = 5
    lengths: Lengths = (4, 6)
    test_examples: int = 400
    ties_density: float = 0.2
    routed: bool = False
    lora: Lora = field(default_factory=Lora)
    pretraining: Pretraining = field(default_factory=Pretraining)


def run(config: Config, track: Track) -> pd.DataFrame:
    base = pretrain(config.pretraining, track)
    blocks = []
    for replicate in track(range(config.replicates), "seeds"):
        tests, changes = [], {}
        for index, family in enumerate(track(FAMILIES, "specialists")):
            seed = [config.seed, replicate, index]
            examples = sample(seed, family, config.lora.examples, config.lengths)
            changes[f"spec_{family}"] = base.specialise(examples, config.lora, seed)
            tests.append(sample(seed, family, config.test_examples, config.lengths, held_out=True))
        stack = np.stack(list(changes.values()))
        changes["merge_soup"] = soup(stack)
        changes["merge_ties"] = ties(stack, config.ties_density)

        models = {"base": base.weights} | {name: base.changed(c) for name, c in changes.items()}
        scores = {
            name: [base.model.accuracy(weights, test) for test in tests]
            for name, weights in models.items()
        }
        if config.routed:
            scores["moe_oracle"] = [scores[f"spec_{f}"][i] for i, f in enumerate(FAMILIES)]
        for name, by_family in scores.items():
            metrics = [*FAMILIES, "overall", "worst_family"]
            accuracy = [*by_family, np.mean(by_family), min(by_family)]
            blocks.append(block(seed=replicate, model=name, metric=metrics, accuracy=accuracy))
    return pd.concat(blocks, ignore_index=True)
