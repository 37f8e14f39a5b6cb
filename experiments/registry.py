"""Bundle names and their generators, imported on demand so that PyTorch stays optional."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from experiments.job import Job

TIERS = {
    "exact": {
        "E2": "grounding",
        "E4": "blending",
        "E8": "fisher_muller",
        "E9": "outbreeding",
        "E10": "screening",
        "E11": "society",
        "E12": "incompatibility",
        "E14": "mate_pool",
    },
    "networks": {
        "mnist_collapse": "collapse",
        "speciation_real": "barrier",
        "speciation_real_cliff": "cliff",
    },
    "language": {
        "llm_merge_seeds": "merge_seeds",
        "llm_moe_hard_hpc": "routing",
        "llm_speciation": "speciation",
        "llm_epistasis": "epistasis",
        "llm_epistasis_compat": "epistasis_compat",
    },
}

GENERATORS = {
    name: f"experiments.{tier}.{module}"
    for tier, bundles in TIERS.items()
    for name, module in bundles.items()
}


def select(words: Iterable[str]) -> list[str]:
    """Expand bundle names, tier names and ``all`` into bundle names, each once."""
    groups = {"all": GENERATORS, **TIERS}
    names: list[str] = []
    for word in words:
        if word not in groups and word not in GENERATORS:
            choices = ", ".join([*groups, *GENERATORS])
            raise ValueError(f"no bundle or tier is called {word!r}; choose from {choices}")
        names.extend(groups.get(word, [word]))
    return list(dict.fromkeys(names))


def load(name: str) -> Job[Any]:
    """Import the generator of bundle ``name``."""
    job: Job[Any] = import_module(GENERATORS[name]).JOB
    return job
