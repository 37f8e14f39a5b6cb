"""Two parents with private tasks, which may also train on the same prompts."""

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from experiments.job import Floats, Ints, Track
from experiments.language.merging import soup
from experiments.language.tasks import Lengths, sample
from experiments.language.training import Base, Lora, Pretraining, pretrain

PRIVATE = ("strings", "arith")
CONVENTIONS = ("ambig_asc", "ambig_desc")

# Independent random streams within a replicate.
_PRIVATE, _SHARED, _ADAPTER, _TEST, _PROBE = range(5)


@dataclass(frozen=True)
class Config:
    """``conflict`` and ``compat`` list shares of training; ``duration`` lists epochs."""

    seed: int = 20
    replicates: int = 3
    conflict: tuple[float, ...] = ()
    duration: tuple[int, ...] = ()
    compat: tuple[float, ...] = ()
    lengths: Lengths = (4, 6)
    test_examples: int = 400
    probe_examples: int = 100
    lora: Lora = field(default_factory=Lora)
    pretraining: Pretraining = field(default_factory=Pretraining)

    def cases(self) -> list[tuple[str, float, int]]:
        """Every (mode, x, replicate)."""
        modes = {"conflict": self.conflict, "duration": self.duration, "compat": self.compat}
        return [(m, float(x), r) for m in modes for x in modes[m] for r in range(self.replicates)]


@dataclass(frozen=True)
class Parent:
    examples: Ints
    change: Floats


@dataclass(frozen=True)
class Pair:
    """Two parents, with the accuracy by model and task of each and of their average."""

    base: Base
    a: Parent
    b: Parent
    trained_tasks: tuple[str, ...]
    probes: Ints
    accuracy: dict[str, dict[str, float]]


@cache
def _parent(
    base: Base,
    lora: Lora,
    lengths: Lengths,
    seed: tuple[int, int],
    side: int,
    shared: int,
    convention: str,
) -> Parent:
    private = sample([*seed, _PRIVATE, side], PRIVATE[side], lora.examples - shared, lengths)
    examples = np.concatenate([private, sample([*seed, _SHARED], convention, shared, lengths)])
    return Parent(examples, base.specialise(examples, lora, [*seed, _ADAPTER, side]))


def breed(config: Config, mode: str, x: float, replicate: int, track: Track) -> Pair:
    """Train and score one case. Parents are cached, as the bundles have cases in common."""
    base, seed = pretrain(config.pretraining, track), (config.seed, replicate)
    lora = replace(config.lora, epochs=int(x)) if mode == "duration" else config.lora
    shared = 0 if mode == "duration" else round(x * lora.examples)
    conventions = CONVENTIONS if mode == "conflict" and shared else CONVENTIONS[:1]
    a = _parent(base, lora, config.lengths, seed, 0, shared, conventions[0])
    b = _parent(base, lora, config.lengths, seed, 1, shared, conventions[-1])

    def held_out(stream: int, task: str, count: int) -> Ints:
        return sample([*seed, stream], task, count, config.lengths, held_out=True)

    tests = {task: held_out(_TEST, task, config.test_examples) for task in PRIVATE + CONVENTIONS}
    probes = [held_out(_PROBE, task, config.probe_examples) for task in PRIVATE + CONVENTIONS[:1]]
    models = {
        "parent_a": base.changed(a.change),
        "parent_b": base.changed(b.change),
        "merge_soup": base.changed(soup(np.stack([a.change, b.change]))),
    }
    accuracy = {
        name: {task: base.model.accuracy(weights, test) for task, test in tests.items()}
        for name, weights in models.items()
    }
    trained_tasks = PRIVATE + (conventions if shared else ())
    return Pair(base, a, b, trained_tasks, np.concatenate(probes), accuracy)
