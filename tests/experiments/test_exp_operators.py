"""The parts of the trained tiers that need no PyTorch: alignment, merging and the tasks."""

import numpy as np
import pytest

from experiments.language import tasks
from experiments.language.merging import soup, ties
from experiments.networks.align import align, logits


def network(rng):
    return [rng.normal(size=shape) for shape in [(8, 21), (6, 9), (3, 7)]]


def test_alignment_keeps_the_function():
    rng = np.random.default_rng(0)
    a, b, inputs = network(rng), network(rng), rng.normal(size=(30, 20))
    np.testing.assert_allclose(logits(align(b, a), inputs), logits(b, inputs))


def test_alignment_undoes_permutation_and_rescaling():
    rng = np.random.default_rng(1)
    original = network(rng)
    disguised = [layer.copy() for layer in original]
    for i, units in enumerate([8, 6]):
        order, scale = rng.permutation(units), rng.uniform(0.2, 5, units)
        disguised[i] = disguised[i][order] * scale[:, None]
        disguised[i + 1][:, :-1] = disguised[i + 1][:, order] / scale
    for found, expected in zip(align(disguised, original), original, strict=True):
        np.testing.assert_allclose(found, expected)


def test_ties_trims_and_elects_where_soup_averages():
    changes = np.array([[4.0, 3.0, 0.2, 0.0], [-2.0, 0.1, 0.0, 6.0], [2.0, 0.0, 0.1, -8.0]])
    np.testing.assert_allclose(ties(changes, density=0.5), [3, 3, 0, -8])
    np.testing.assert_allclose(soup(changes), np.array([4, 3.1, 0.3, -2]) / 3)


@pytest.mark.parametrize(
    ("task", "operand", "answers"),
    [
        ("strings", "abcd", ["dcba", "bcda"]),
        ("lists", "3103", ["0133", "3310"]),
        ("arith", "0517", ["1034", "0258"]),
        ("arith", "951", ["902", "475"]),
    ],
)
def test_answers(task, operand, answers):
    assert [operation.solve(operand) for operation in tasks.TASKS[task]] == answers


def test_held_out_operands_are_never_trained_on():
    def operands(task, held_out):
        examples = tasks.sample([0], task, 500, (2, 2), held_out=held_out)
        return {tuple(row) for row in examples[:, 1 : tasks.PROMPT]}

    assert not operands("lists", True) & (operands("lists", False) | operands("arith", False))


def test_conventions_share_prompts_and_differ_in_answers():
    up, down = (tasks.sample([0], task, 50, (6, 8)) for task in ("ambig_asc", "ambig_desc"))
    assert (up[:, : tasks.PROMPT] == down[:, : tasks.PROMPT]).all()
    assert (up != down).any(axis=1).all()
