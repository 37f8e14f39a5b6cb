"""E11: grounded selection, recombination and diversity preservation, each removed in turn."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from experiments.exact import nk
from experiments.job import Floats, Ints, Job, Track

ARMS = ("full", "no_sex", "no_diversity", "no_grounding")


@dataclass(frozen=True)
class Config:
    seed: int = 11
    replicates: int = 60
    loci: int = 18
    K: int = 4
    population: int = 40
    generations: int = 50
    rate: float = 0.2
    mutation: float = 0.01


def conformity(population: Ints, loci: int) -> Floats:
    """The share of loci at which each member carries the population's majority allele."""
    alleles = nk.unpack(population, loci)
    return np.asarray((alleles == (alleles.mean(axis=0) > 0.5)).mean(axis=1))


def step(
    rng: np.random.Generator, parents: Ints, fitness: Floats, arm: str, config: Config
) -> Ints:
    """Double the population by breeding, then keep the half that scores highest."""
    children = parents
    if arm != "no_sex":
        children = nk.brood(rng, parents, len(parents), config.loci, config.rate)
    children = nk.mutate(rng, children, config.loci, config.mutation)
    pool = rng.permutation(np.concatenate([parents, children]))
    score = conformity(pool, config.loci) if arm == "no_grounding" else fitness[pool]
    if arm != "no_diversity":
        # Scores lie in [0, 1], so this ranks every repeated genotype below every distinct one.
        score[np.unique(pool, return_index=True)[1]] += 2
    return pool[np.argsort(-score, kind="stable")[: len(parents)]]


def run(config: Config, track: Track) -> pd.DataFrame:
    rows = []
    for replicate in track(range(config.replicates), "landscapes"):
        rng = np.random.default_rng([config.seed, replicate])
        fitness = nk.landscape(rng, config.loci, config.K)
        optimum = fitness.max()
        founders = rng.integers(len(fitness), size=config.population)
        for arm in ARMS:
            population = founders
            for generation in range(config.generations + 1):
                gap = conformity(population, config.loci) - fitness[population]
                rows.append(
                    {
                        "arm": arm,
                        "replicate": replicate,
                        "generation": generation,
                        "best_fitness": fitness[population].max(),
                        "diversity": nk.diversity(population, config.loci),
                        "conformity_true_gap": gap.mean(),
                        "global_opt": optimum,
                    }
                )
                population = step(rng, population, fitness, arm, config)
    return pd.DataFrame(rows)


JOB = Job(Config(), run)
