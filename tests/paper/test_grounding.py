import math

import numpy as np
import pandas as pd
import pytest

import _grounding


def means(columns):
    """Replicate means from {g: {replicate: diversity}}."""
    rows = [(g, str(name), h) for g, values in columns.items() for name, h in values.items()]
    table = pd.DataFrame(rows, columns=["g", "replicate", "heterozygosity"])
    return _grounding.replicate_means(table.sample(frac=1, random_state=0))


def test_closed_forms():
    h_star = _grounding.source_diversity(1000, 1.1)
    assert h_star == pytest.approx(0.952012, abs=1e-6)
    levels = _grounding.equilibrium(h_star, 200, np.array([0.0, 1, 4, 10, 50]))
    assert levels == pytest.approx([0, 0.6336, 0.8451, 0.9055, 0.9415], abs=1e-4)


def test_the_exact_curve_gives_the_exact_threshold():
    m = np.linspace(0, 50, 2001)
    curve = _grounding.equilibrium(1, 200, m)[None]
    assert _grounding.first_crossing(m / (200 + m), curve, 0.95) == pytest.approx(0.0465, abs=5e-5)


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        ([0, 8, 2, 9], 1.5),  # the first crossing, not the last
        ([0, 1, 4, 9], 4),
        ([5, 0, 0, 9], 1),
        ([0, 1, 2, 3], math.inf),
    ],
)
def test_first_crossing(curve, expected):
    g = np.array([1.0, 2, 4, 8])
    assert _grounding.first_crossing(g, np.array([curve], float), 4) == [expected]


def test_replicates_weigh_the_same_however_many_rows_they_have():
    rows = pd.DataFrame(
        {
            "g": [0, 0, 1, 1, 1, 1],
            "replicate": ["a", "b", "a", "a", "a", "b"],
            "heterozygosity": [0, 0, 1, 1, 1, 0.9],
        }
    )
    found = _grounding.threshold(_grounding.replicate_means(rows), h_star=0.5)
    assert found.estimate == pytest.approx(0.5)


def test_the_interval_is_a_plain_percentile_bootstrap_with_one_draw_for_every_g():
    g = [0.0, 0.1, 0.3]
    values = np.random.default_rng(0).normal([0.5, 0.9, 1.0], 0.03, (25, 3))
    draws = np.random.default_rng(7).integers(25, size=(2000, 25))
    crossings = [np.interp(0.95, values[draw].mean(axis=0), g) for draw in draws]
    table = means({level: dict(enumerate(values[:, i])) for i, level in enumerate(g)})
    found = _grounding.threshold(table, h_star=1)
    assert [found.low, found.high] == pytest.approx(np.percentile(crossings, [2.5, 97.5]))


def test_levels_share_a_draw_only_where_they_share_replicates():
    # Every replicate crosses at 0.5, so only independent draws can move the crossing.
    gaps = np.linspace(0.01, 0.2, 8)
    below = dict(enumerate(0.95 - gaps))
    shared = _grounding.threshold(means({0: below, 1: dict(enumerate(0.95 + gaps))}), 1)
    apart = _grounding.threshold(means({0: below, 1: dict(enumerate(0.95 + gaps, 100))}), 1)
    assert (shared.low, shared.high) == pytest.approx((0.5, 0.5))
    assert apart.low < 0.45 < 0.55 < apart.high


def test_a_replicate_may_be_missing_at_one_level():
    found = _grounding.threshold(means({0: {1: 0.9, 2: 0.9, 3: 0.9}, 1: {1: 1.0}}), 1)
    assert (found.low, found.estimate, found.high) == pytest.approx((0.5, 0.5, 0.5))


def test_resamples_that_never_cross_lie_beyond_the_largest_g():
    found = _grounding.threshold(means({0: {1: 0, 2: 0}, 1: {1: 0.92, 2: 1.0}}), 1)
    assert (found.low, found.estimate) == pytest.approx((0.95, 0.95 / 0.96))
    assert found.high == math.inf
