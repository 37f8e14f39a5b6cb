"""Aligns two ReLU networks by the symmetries of their hidden units: order and scale."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from experiments.job import Floats, Ints

# A matrix per layer and a row per unit: its incoming weights, then its bias.
Network = list[Floats]


def logits(network: Network, inputs: Floats) -> Floats:
    """The network's outputs for a batch of inputs."""
    for layer in network:
        outputs = inputs @ layer[:, :-1].T + layer[:, -1]
        inputs = np.maximum(outputs, 0)
    return outputs


def _permuted(network: Network, orders: list[Ints]) -> Network:
    result = [layer.copy() for layer in network]
    for i, order in enumerate(orders):
        result[i] = result[i][order]
        result[i + 1][:, :-1] = result[i + 1][:, order]
    return result


def _rescaled(network: Network, like: Network | None = None) -> Network:
    """The same function, with hidden units of the norms they have in ``like``, or of norm 1."""
    result = [layer.copy() for layer in network]
    for i in range(len(result) - 1):
        wanted = 1.0 if like is None else np.linalg.norm(like[i], axis=1)
        factor = wanted / np.linalg.norm(result[i], axis=1)
        result[i] *= factor[:, None]
        result[i + 1][:, :-1] /= factor
    return result


def align(network: Network, reference: Network, sweeps: int = 20) -> Network:
    """A network that computes the same as ``network``, its units matched to ``reference``'s.

    Each layer's order is solved in turn as a linear assignment on unit-norm weights, holding
    the other layers fixed, until no order changes.
    """
    ours, theirs = _rescaled(network), _rescaled(reference)
    orders = [np.arange(len(layer)) for layer in network[:-1]]
    for _ in range(sweeps):
        settled = True
        for i in range(len(orders)):
            current = _permuted(ours, orders)
            incoming = theirs[i] @ current[i].T
            outgoing = theirs[i + 1][:, :-1].T @ current[i + 1][:, :-1]
            similarity = incoming + outgoing
            order = orders[i][linear_sum_assignment(similarity, maximize=True)[1]]
            settled &= np.array_equal(order, orders[i])
            orders[i] = order
        if settled:
            break
    return _rescaled(_permuted(network, orders), like=reference)
