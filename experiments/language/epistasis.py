"""llm_epistasis: measures taken on two parents before merging, against what the merge loses."""

import numpy as np
import pandas as pd

from experiments.job import Floats, Job, Track
from experiments.language.parents import Config, Pair, breed
from experiments.language.training import STAND_IN


def _cosine(u: Floats, v: Floats) -> float:
    return float(u @ v / (np.linalg.norm(u) * np.linalg.norm(v)))


def _measure(pair: Pair) -> dict[str, float]:
    base, a, b = pair.base, pair.a, pair.b
    answers_a, confidence_a = base.model.answer(base.changed(a.change), pair.probes)
    answers_b, confidence_b = base.model.answer(base.changed(b.change), pair.probes)
    disagree = (answers_a != answers_b).any(dim=1).double()
    of_a, of_b, merged = (pair.accuracy[name] for name in ("parent_a", "parent_b", "merge_soup"))
    losses = [max(of_a[task], of_b[task]) - merged[task] for task in pair.trained_tasks]
    return {
        "dis_raw": float(disagree.mean()),
        "epi_conf": float((disagree * confidence_a * confidence_b).mean()),
        "grad_cos": _cosine(base.gradient(a.examples), base.gradient(b.examples)),
        "delta_cos": _cosine(a.change, b.change),
        "delta_l2": float(np.linalg.norm(a.change - b.change)),
        "cross_perf": (of_a["arith"] + of_b["strings"]) / 2,
        "merge_penalty": float(np.mean(losses)),
    }


def run(config: Config, track: Track) -> pd.DataFrame:
    return pd.DataFrame(
        {"mode": mode, "x": x, "seed": replicate}
        | _measure(breed(config, mode, x, replicate, track))
        for mode, x, replicate in track(config.cases(), "pairs of parents")
    )


JOB = Job(Config(conflict=(0.1, 0.25, 0.5, 0.75, 0.9), duration=(2, 4, 8, 16)), run, STAND_IN)
