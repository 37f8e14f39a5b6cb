"""The exact tier against closed forms, and small runs against what must hold of any run."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from experiments import registry
from experiments.exact import grounding, nk
from experiments.exact.source import Truth, correlated_subsets
from experiments.job import silent

H_STAR = 0.952012
EQUILIBRIA = {1: 0.6336, 4: 0.8451, 10: 0.9055, 50: 0.9415}


def run(name, **changes):
    job = registry.load(name)
    return job.run(replace(job.config, **changes), silent)


def assert_mean(values, expected):
    """The mean of independent ``values`` is within four standard errors of ``expected``."""
    assert values.mean() == pytest.approx(expected, abs=4 * values.sem() + 1e-9)


@pytest.mark.parametrize("name", registry.TIERS["exact"])
def test_the_seed_decides_the_table(name):
    first = run(name, replicates=1)
    pd.testing.assert_frame_equal(first, run(name, replicates=1), check_exact=True)
    assert not first.equals(run(name, replicates=1, seed=999))
    assert not first.isna().any(axis=None)


def test_source_diversity():
    assert grounding.heterozygosity(Truth().distribution()) == pytest.approx(H_STAR, abs=5e-7)


@pytest.mark.parametrize(("m", "expected"), EQUILIBRIA.items())
def test_equilibrium_in_closed_form_and_simulated(m, expected):
    assert grounding.equilibrium(H_STAR, 200, m) == pytest.approx(expected, abs=5e-5)
    table = run("E2", replicates=60, dynamics=grounding.Dynamics(m=(m,)))
    stationary = table[table.generation >= 960]
    assert_mean(stationary.groupby("replicate").heterozygosity.mean(), expected)


def test_the_grid_brackets_the_exact_threshold():
    m = np.linspace(0, 50, 5001)
    threshold = np.interp(0.95, grounding.equilibrium(1, 200, m), m)
    assert threshold / (200 + threshold) == pytest.approx(0.0465, abs=5e-5)
    grid = grounding.JOB.config.dynamics.m
    assert grid[0] == 0 < grid[1] < threshold < grid[-2]


def test_ungrounded_diversity_decays_geometrically():
    table = run("E2", generations=200, dynamics=grounding.Dynamics(m=(0,)))
    assert_mean(table[table.generation == 200].heterozygosity, H_STAR * (1 - 1 / 200) ** 201)


@pytest.mark.parametrize("rho", [0, 0.5, 1])
def test_rho_is_the_correlation_between_parents(rho):
    masks = correlated_subsets(np.random.default_rng(0), (1, 2, 50_000), 0.25, rho)[0]
    assert masks.mean() == pytest.approx(0.25, abs=0.01)
    assert np.corrcoef(masks)[0, 1] == pytest.approx(rho, abs=0.02)


def test_union_gains_from_independent_parents_and_blending_barely_does():
    means = run("E4", g=(0,), parents=(1, 8)).groupby(["rho", "K_T"]).mean()
    assert means.surviving_max[0, 8] > 3 * means.surviving_max[0, 1]
    assert means.surviving_mean[0, 8] == pytest.approx(means.surviving_mean[0, 1], rel=0.2)
    assert means.surviving_max[1, 8] == pytest.approx(means.surviving_max[1, 1], rel=0.1)


def test_fisher_muller_in_closed_form():
    table = run("E8", rho=(0,), parents=(1, 2, 3, 5))
    assert (table.sexual >= table[["best_parent", "average"]].max(axis=1)).all()
    for parents, rows in table.groupby("K_T"):
        assert_mean(rows.sexual, 24 * (1 - 0.5**parents))
        assert_mean(rows.average, 12)


@pytest.mark.parametrize("k", [0, 3])
def test_climbing_ends_on_peaks_and_a_smooth_landscape_has_one(k):
    rng = np.random.default_rng(0)
    fitness = nk.landscape(rng, 10, k)
    peaks = nk.local_optima(rng, fitness, 10, 50)
    for locus in range(10):
        assert (fitness[peaks] >= fitness[peaks ^ 1 << locus]).all()
    assert (set(peaks) == {fitness.argmax()}) == (k == 0)


@pytest.mark.parametrize("rate", [0, 0.2, 0.5])
def test_crossing_switches_parent_at_the_rate(rate):
    children = nk.cross(np.random.default_rng(0), np.full(4000, 0), np.full(4000, 255), 8, rate)
    alleles = nk.unpack(children, 8)
    assert np.abs(np.diff(alleles)).mean() == pytest.approx(rate, abs=0.01)
    assert alleles.mean() == pytest.approx(0.5, abs=0.03)


def test_diversity_runs_from_clones_to_opposites():
    assert nk.diversity(np.array([5, 5]), 3) == 0
    assert nk.diversity(np.array([5, 2]), 3) == 1


def test_crossing_rugged_peaks_costs_fitness():
    means = run("E9", loci=12, replicates=20, K=(0, 6)).groupby(["K", "rate"]).mean()
    loss = means.mean_parent - means.mean_offspring
    assert loss[0, 0.5] == pytest.approx(0)
    assert loss[6, 0.5] > loss[6, 0.05] > abs(loss[6, 0])


def test_screening_lies_between_blind_offspring_and_the_optimum():
    table = run("E10", loci=12, replicates=10)
    assert (table.random_sex <= table.directed_sex + 1e-12).all()
    assert (table[["directed_sex", "best_parent"]].max(axis=1) <= table.global_opt).all()


def test_narrow_mate_pools_keep_diversity():
    table = run("E14", loci=12, replicates=8, K=(5,), breadths=(0.03, 1))
    assert (table.groupby(["breadth", "replicate"]).best_fitness.diff().dropna() >= 0).all()
    diversity = table[table.generation == 60].groupby("breadth").diversity.mean()
    assert diversity[0.03] > diversity[1]


def test_each_arm_of_the_society_loses_what_it_removes():
    means = run("E11", loci=14, replicates=10).groupby(["generation", "arm"]).mean()
    assert means.loc[0].best_fitness.nunique() == 1
    assert means.loc[5].best_fitness["no_sex"] < means.loc[5].best_fitness["full"]
    assert means.loc[50].diversity.idxmin() == "no_diversity"
    assert means.loc[50].best_fitness.idxmin() == "no_grounding"


def test_incompatibilities_grow_with_the_square_of_divergence():
    table = run("E12", replicates=200, hybrids=20, rho=(0.1,), divergence=(10, 20, 40, 80))
    counts = table.groupby("divergence").incompatibilities.mean()
    assert np.polyfit(np.log(counts.index), np.log(counts), 1)[0] == pytest.approx(2, abs=0.1)
    for divergence, rows in table.groupby("divergence"):
        assert_mean(rows.parent_fitness - rows.offspring_fitness, 0.25 * 0.1 * divergence**2 / 16)
