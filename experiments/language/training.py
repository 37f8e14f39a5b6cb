"""Pretrains the base model and fits LoRA adapters to it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from experiments.cpu import seed_torch
from experiments.job import Floats, Ints, Track
from experiments.language.tasks import FAMILIES, TASKS, WIDTH, Lengths, sample
from experiments.language.transformer import Transformer, Weights

STAND_IN = (
    "The language-model results come from LoRA specialists of a two-layer character-level "
    "transformer with about 100,000 parameters, pretrained on synthetic tasks, which stands in "
    "for the Qwen 0.5B and 7B models."
)


@dataclass(frozen=True)
class Pretraining:
    """The three families are seen only on short operands, which leaves specialists headroom."""

    seed: int = 17
    model: Transformer = field(default_factory=Transformer)
    family_lengths: Lengths = (2, 4)
    other_lengths: Lengths = (2, WIDTH)
    examples_per_task: int = 20_000
    steps: int = 2500
    batch: int = 48
    learning_rate: float = 0.004


@dataclass(frozen=True)
class Lora:
    rank: int = 8
    examples: int = 1024
    epochs: int = 8
    batch: int = 32
    learning_rate: float = 0.005


def _fit(
    parameters: list[Tensor],
    loss: Callable[[Ints], Tensor],
    batches: Iterable[Ints],
    steps: int,
    learning_rate: float,
) -> None:
    """Adam, warmed up over a tenth of the steps and then decayed linearly."""
    optimiser = torch.optim.Adam([p.requires_grad_() for p in parameters], fused=True)
    for step, batch in enumerate(batches):
        ramp = min(10 * (step + 1) / steps, (1 - step / steps) / 0.9, 1)
        optimiser.param_groups[0]["lr"] = learning_rate * ramp
        optimiser.zero_grad()
        torch.autograd.backward(loss(batch))
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
    for parameter in parameters:
        parameter.requires_grad_(False)


@dataclass(frozen=True, eq=False)
class Base:
    """A pretrained model. A descendant is a flat vector of changes to its block matrices."""

    model: Transformer
    weights: Weights

    def changed(self, change: Floats) -> Weights:
        shapes = self.model.matrices()
        parts = torch.split(torch.tensor(change).float(), [r * c for r, c in shapes.values()])
        return self.weights | {
            name: self.weights[name] + part.view(shapes[name])
            for name, part in zip(shapes, parts, strict=True)
        }

    def gradient(self, examples: Ints) -> Floats:
        """The gradient of the loss on ``examples``, laid out like a change."""
        free = {n: self.weights[n].clone().requires_grad_() for n in self.model.matrices()}
        loss = self.model.loss(self.weights | free, examples)
        return _flat(torch.autograd.grad(loss, list(free.values())))

    def specialise(self, examples: Ints, lora: Lora, seed: list[int]) -> Floats:
        """The change that a LoRA adapter learns from ``examples``."""
        rng = np.random.default_rng(seed)
        seed_torch(int(rng.integers(2**31)))
        factors = {
            name: (torch.zeros(rows, lora.rank), torch.randn(lora.rank, columns) / columns**0.5)
            for name, (rows, columns) in self.model.matrices().items()
        }

        def loss(batch: Ints) -> Tensor:
            adapted = {n: torch.addmm(self.weights[n], b, a) for n, (b, a) in factors.items()}
            return self.model.loss(self.weights | adapted, batch)

        stream = np.concatenate([rng.permutation(examples) for _ in range(lora.epochs)])
        batches = np.array_split(stream, len(stream) // lora.batch)
        parameters = [factor for pair in factors.values() for factor in pair]
        _fit(parameters, loss, batches, len(batches), lora.learning_rate)
        return _flat(b @ a for b, a in factors.values())


def _flat(matrices: Iterable[Tensor]) -> Floats:
    return np.concatenate([matrix.numpy().ravel() for matrix in matrices], dtype=np.float64)


_BASES: dict[Pretraining, Base] = {}


def pretrain(config: Pretraining, track: Track) -> Base:
    """The base model, trained once per process."""
    if config not in _BASES:
        _BASES[config] = _pretrain(config, track)
    return _BASES[config]


def _pretrain(config: Pretraining, track: Track) -> Base:
    seed_torch(config.seed)
    rng = np.random.default_rng(config.seed)
    corpus = np.concatenate(
        [
            sample(
                [config.seed, index],
                task,
                config.examples_per_task,
                config.family_lengths if task in FAMILIES else config.other_lengths,
            )
            for index, task in enumerate(TASKS)
        ]
    )
    weights = config.model.initial()
    _fit(
        list(weights.values()),
        lambda batch: config.model.loss(weights, batch),
        (rng.choice(corpus, config.batch) for _ in track(range(config.steps), "pretraining")),
        config.steps,
        config.learning_rate,
    )
    return Base(config.model, weights)
