"""Enumerated NK landscapes and genetic operators. A genotype is an integer, a bit per locus."""

import numpy as np

from experiments.job import Bools, Floats, Ints


def landscape(rng: np.random.Generator, loci: int, k: int) -> Floats:
    """The fitness of every genotype, when each locus interacts with the next ``k`` on a ring."""
    genotypes = np.arange(1 << loci)
    doubled, window = genotypes | genotypes << loci, (2 << k) - 1
    fitness = np.zeros(1 << loci)
    for locus, contribution in enumerate(rng.random((loci, window + 1))):
        fitness += contribution[doubled >> locus & window]
    return fitness / loci


def unpack(genotypes: Ints, loci: int) -> Ints:
    """Alleles, along a new last axis."""
    return genotypes[..., None] >> np.arange(loci) & 1


def _pack(alleles: Ints | Bools) -> Ints:
    return np.asarray(alleles @ (1 << np.arange(alleles.shape[-1])))


def local_optima(rng: np.random.Generator, fitness: Floats, loci: int, count: int) -> Ints:
    """Where steepest ascent ends from each of ``count`` random genotypes."""
    moves = np.append(0, 1 << np.arange(loci))
    current = rng.integers(1 << loci, size=count)
    while (best := fitness[current[:, None] ^ moves].argmax(axis=1)).any():
        current ^= moves[best]
    return current


def cross(rng: np.random.Generator, a: Ints, b: Ints, loci: int, rate: float) -> Ints:
    """Copy from either parent, switching between adjacent loci with probability ``rate``."""
    switches = rng.random((*a.shape, loci)) < np.append(0.5, np.full(loci - 1, rate))
    from_b = _pack(switches.cumsum(axis=-1) % 2)
    return a & ~from_b | b & from_b


def brood(rng: np.random.Generator, parents: Ints, size: int, loci: int, rate: float) -> Ints:
    """``size`` offspring, each of a random pair of different members of ``parents``."""
    first = rng.integers(len(parents), size=size)
    second = (first + rng.integers(1, len(parents), size=size)) % len(parents)
    return cross(rng, parents[first], parents[second], loci, rate)


def mutate(rng: np.random.Generator, genotypes: Ints, loci: int, rate: float) -> Ints:
    """Flip each allele with probability ``rate``."""
    return genotypes ^ _pack(rng.random((*genotypes.shape, loci)) < rate)


def diversity(population: Ints, loci: int) -> float:
    """The mean over loci of 4p(1 - p): 0 for clones, 1 when every allele is at one half."""
    p = unpack(population, loci).mean(axis=0)
    return float(np.mean(4 * p * (1 - p)))
