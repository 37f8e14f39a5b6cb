"""Made-up bundles in the paper's layout, to show that the figures assume nothing of the data.

To look at a set, write it into a copy of the project and build that:
python tests/paper/synthetic.py crowded COPY/results
"""

import json
import sys
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image


@dataclass(frozen=True)
class Design:
    replicates: int
    levels: int  # of each factor that gets a line of its own
    steps: tuple[int, ...]  # along the x axes
    scale: float  # of the measures that have no bounds
    retained: float  # the share of the equilibrium that the simulated diversity reaches
    absent: tuple[str, ...] = ()  # arms, conditions, modes and models
    tangled: bool = False  # whether lines criss-cross their panel and leave no corner free


DESIGNS = {
    "crowded": Design(3, 9, (1, 2, 3, 4, 6, 8, 16, 32, 64, 128), 2500, 1, tangled=True),
    "sparse": Design(1, 1, (2, 3), 0.004, 0.5, ("no_sex", "full", "shared", "moe_oracle")),
}


def write_results(name, results):
    """Write all 16 bundles of a design into the folder `results`."""
    maker = _Maker(DESIGNS[name], Path(results))
    maker.grounding()
    maker.exact()
    maker.networks()
    maker.language()


class _Maker:
    def __init__(self, design, results):
        self.design, self.results = design, results
        self.rng = np.random.default_rng(3)
        self.steps = np.array(design.steps)
        self.shares = self.steps / self.steps.max()
        self.levels = np.arange(design.levels) * 2

    def grid(self, **factors):
        factors["replicate"] = range(self.design.replicates)
        rows = pd.DataFrame(product(*factors.values()), columns=list(factors))
        return rows[~rows.isin(self.design.absent).any(axis=1)]

    def curve(self, x, *series):
        """Noisy values in [0, 1] along x, with a shape of its own for each series."""
        x = np.unique(x, return_inverse=True)[1] / max(len(set(x)) - 1, 1)
        which = sum(pd.factorize(column)[0] for column in series) + np.zeros(len(x), int)
        start, end = self.rng.random((2, which.max() + 1))[:, which]
        shape = 0.5 + 0.5 * np.sin(7 * x + 6.3 * start)
        if not self.design.tangled:
            shape = 0.6 + 0.3 * start - (0.2 + 0.4 * end) * x**2
        return np.clip(shape + self.rng.normal(0, 0.03, len(x)), 0, 1)

    def save(self, name, rows, settings=None, **measures):
        folder = self.results / name
        folder.mkdir(parents=True)
        rows = rows.assign(**measures, remark="not read").sample(frac=1, random_state=1)
        rows.to_parquet(folder / "results.parquet")
        if settings:
            (folder / "resolved_config.yaml").write_text(json.dumps({"source_config": settings}))

    def unbounded(self, columns, x, *series):
        return {column: self.design.scale * self.curve(x, *series) for column in columns}

    def grounding(self):
        n, h_star = 50, 0.8
        rows = self.grid(m=[0, *(3 * self.steps)], generation=[0, 79, 80, 100])
        m = rows["m"]
        level = h_star * m * (2 * n + m - 1) / (n + 2 * n * m + m**2) * self.design.retained
        settings = {"generations": 100, "dynamics": {"n": n}, "truth": {"H_star": h_star}}
        noisy = level * self.rng.normal(1, 0.02, len(rows))
        diversity = np.where(rows["generation"] < 80, h_star, noisy)
        self.save("E2", rows, settings, g=m / (n + m), heterozygosity=diversity)

    def exact(self):
        rows = self.grid(g=[0, 0.1], rho=[0, 0.5], K_T=self.steps)
        self.save("E4", rows, **self.unbounded(["surviving_max", "surviving_mean"], rows["K_T"]))
        rows = self.grid(rho=[0, 1], K_T=self.steps)
        measures = self.unbounded(["best_parent", "average", "sexual"], rows["K_T"])
        self.save("E8", rows, {"society": {"L": self.design.scale}}, **measures)
        rows = self.grid(K=self.levels, rate=self.shares / 2)
        measures = self.unbounded(["mean_offspring", "best_parent"], rows["rate"], rows["K"])
        self.save("E9", rows, **measures)
        rows = self.grid(K=self.levels)
        columns = ["global_opt", "directed_sex", "best_parent", "random_sex"]
        self.save("E10", rows, **self.unbounded(columns, rows["K"]))
        rows = self.grid(K=self.levels, breadth=self.shares, generation=[5, 1500])
        measures = self.unbounded(["best_fitness", "diversity"], rows["breadth"], rows["K"])
        self.save("E14", rows, global_opt=self.design.scale, **measures)
        arms = ["full", "no_sex", "no_diversity", "no_grounding"]
        rows = self.grid(arm=arms, generation=range(self.steps.max() + 1))
        columns = ["best_fitness", "diversity", "conformity_true_gap"]
        measures = self.unbounded(columns, rows["generation"], rows["arm"])
        self.save("E11", rows, global_opt=self.design.scale, **measures)
        rows = self.grid(rho=(self.levels + 1) / 40, divergence=self.steps)
        along = rows["divergence"], rows["rho"]
        measures = self.unbounded(["parent_fitness", "offspring_fitness"], *along)
        self.save("E12", rows, isolation=1 - self.curve(*along), **measures)

    def networks(self):
        rows = self.grid(condition=["shared", "independent", "conflict"])
        measures = self.unbounded(["barrier_naive", "residual_scale"], rows["condition"])
        self.save("speciation_real", rows, **measures)
        rows = self.grid(conflict_frac=self.shares)
        barrier, accuracy = (self.curve(rows["conflict_frac"]) for _ in range(2))
        self.save(
            "speciation_real_cliff", rows, residual_scale=1 - barrier, acc_merge_scale=accuracy
        )

        # The author's picture: red where its title and labels are, which must be cropped away.
        pixels = np.full((512, 1150, 3), (255, 0, 0), np.uint8)
        tiles = self.rng.integers(0, 200, (5, 12, 1))
        pixels[60:, 68:] = 255
        pixels[60:510, 68:1148] = np.kron(tiles, np.ones((90, 90, 3), int))
        (self.results / "mnist_collapse").mkdir()
        Image.fromarray(pixels).save(self.results / "mnist_collapse" / "mnist_montage.png")

    def language(self):
        models = ["base", "spec_a", "spec_b", "merge_soup", "merge_ties", "moe_oracle"]
        rows = self.grid(model=models, metric=["overall", "worst_family", "arith"])
        rows = rows.assign(
            seed=rows["replicate"], accuracy=self.curve(rows["model"], rows["metric"])
        )
        self.save("llm_merge_seeds", rows)
        self.save("llm_moe_hard_hpc", rows[rows["seed"] == 0].drop(columns="seed"))

        columns = ["merge_penalty", "dis_raw", "epi_conf", "grad_cos", "delta_cos", "delta_l2"]
        for name, modes in {"": ["conflict", "duration"], "_compat": ["compat"]}.items():
            rows = self.grid(mode=modes, x=self.shares)
            measures = {column: self.curve(rows["x"], rows["mode"]) for column in columns}
            self.save(
                f"llm_epistasis{name}", rows, cross_perf=self.rng.random(len(rows)), **measures
            )

        metrics = ["ambig_asc", "ambig_desc", "coherence", "mean_private", "strings", "arith"]
        models = ["parent_a", "parent_b", "merge_soup"]
        tables = []
        for mode, x in {"conflict": self.shares, "duration": self.steps}.items():
            rows = self.grid(mode=[mode], x=x, model=models, metric=metrics)
            tables.append(rows.assign(accuracy=self.curve(rows["x"], rows["metric"])))
        self.save("llm_speciation", pd.concat(tables, ignore_index=True))


if __name__ == "__main__":
    write_results(*sys.argv[1:])
