"""Trains a pair of MLPs and measures the error barrier at their weight average."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from experiments.cpu import seed_torch
from experiments.networks import digits
from experiments.networks.align import Network, align, logits

CLASSES = 10

STAND_IN = (
    "The merged networks are small multilayer perceptrons, with two hidden layers of 128 units, "
    "trained on only 4,000 of the MNIST images of LeCun, Cortes and Burges."
)


@dataclass(frozen=True)
class Training:
    hidden: tuple[int, ...] = (128, 128)
    images: int = 4000
    epochs: int = 15
    batch: int = 100
    learning_rate: float = 0.1
    momentum: float = 0.9


def _labels(relabelled: tuple[int, ...]) -> Tensor:
    """The labels after each class in ``relabelled`` takes the label of the one before it."""
    mapping, classes = torch.arange(CLASSES), torch.tensor(relabelled, dtype=torch.long)
    mapping[classes] = classes.roll(1)
    return mapping[digits.load()[1]]


@cache
def _train(training: Training, start: int, order: int, relabelled: tuple[int, ...]) -> Network:
    images, labels = digits.load()[0], _labels(relabelled)
    seed_torch(start)
    layers = [nn.Linear(*pair) for pair in pairwise((images.shape[1], *training.hidden, CLASSES))]
    model = nn.Sequential(*[part for layer in layers for part in (layer, nn.ReLU())][:-1])
    optimiser = torch.optim.SGD(model.parameters(), training.learning_rate, training.momentum)
    seed_torch(order)
    for _ in range(training.epochs):
        for batch in torch.randperm(training.images).split(training.batch):
            optimiser.zero_grad()
            torch.autograd.backward(cross_entropy(model(images[batch]), labels[batch]))
            optimiser.step()
    return [torch.column_stack([x.weight, x.bias]).detach().double().numpy() for x in layers]


def measure(
    training: Training, seed: int, replicate: int, *, shared_start: bool, conflicts: int
) -> dict[str, float]:
    """Held-out accuracies and barriers for parents that disagree on ``conflicts`` classes.

    A parent is scored on its own labels, and a merge on the mean of both parents' labels.
    """
    rng = np.random.default_rng([seed, replicate])
    start_a, start_b, order_a, order_b = rng.integers(2**31, size=4).tolist()
    relabelled = tuple(rng.permutation(CLASSES)[:conflicts].tolist())
    a = _train(training, start_a, order_a, ())
    b = _train(training, start_a if shared_start else start_b, order_b, relabelled)

    images = digits.load()[0][training.images :].double().numpy()
    truths = np.stack([_labels(classes)[training.images :] for classes in ((), relabelled)])

    def accuracy(*parents: Network, rows: int | slice = slice(None)) -> float:
        average = [np.mean(layers, axis=0) for layers in zip(*parents, strict=True)]
        return float(np.mean(logits(average, images).argmax(axis=1) == truths[rows]))

    own = (accuracy(a, rows=0) + accuracy(b, rows=1)) / 2
    naive, aligned = accuracy(a, b), accuracy(a, align(b, a))
    return {
        "replicate": replicate,
        "acc_parents": own,
        "acc_merge_naive": naive,
        "acc_merge_scale": aligned,
        "barrier_naive": own - naive,
        "residual_scale": own - aligned,
    }
