"""Every panel's exported table against values worked out here from the bundles.

Nothing in figsrc/ is imported, and the statistics are written out in plain numpy.
"""

import csv
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image
from scipy.stats import spearmanr

from paper.synthetic import DESIGNS, write_results
from support import Paper

pytestmark = pytest.mark.xdist_group("source-data")
ROOT = Path(__file__).parents[2]
PANELS = {2: "AB", 3: "ABCD", 4: "AB", 5: "ABCD", 6: "ABC", 7: "ABCDEF"}
CI, SE, NONE = 1.96, 1, None  # the half-width of a range, in standard errors


@pytest.fixture(scope="module", params=["shipped", *DESIGNS])
def paper(request, tmp_path_factory):
    paper = Paper(tmp_path_factory.mktemp(request.param))
    ignore = shutil.ignore_patterns("figs", "__pycache__")
    for name in ("figsrc", "templates", "tex"):
        shutil.copytree(ROOT / name, paper.root / name, ignore=ignore, dirs_exist_ok=True)
    if request.param == "shipped":
        shutil.copytree(ROOT / "results", paper.root / "results")
    else:
        write_results(request.param, paper.root / "results")
    paper.run()
    paper.run("export", "data", "--out", "data")
    return paper


def table(paper, bundle, **equal):
    return only(pd.read_parquet(paper.root / "results" / bundle / "results.parquet"), **equal)


def only(rows, **equal):
    for column, value in equal.items():
        rows = rows[rows[column] == value]
    return rows


def settings(paper, bundle):
    paths = sorted((paper.root / "results" / bundle).glob("*config.yaml"))
    found = yaml.safe_load(paths[0].read_text()) if paths else {}
    return found.get("source_config", found)


def point(x, values, width):
    values = np.array(values, float)
    values = values[~np.isnan(values)]
    mean = values.sum() / len(values)
    if width is NONE or len(values) < 2:
        return x, mean, None, None
    half = width * np.sqrt(((values - mean) ** 2).sum() / (len(values) - 1) / len(values))
    return x, mean, mean - half, mean + half


def curve(rows, x, y, width=CI):
    return [point(at, rows[y][rows[x] == at], width) for at in set(rows[x])]


def curves(rows, by, label, x, y, width=CI):
    return {label.format(k): curve(rows[rows[by] == k], x, y, width) for k in set(rows[by])}


def level(y):
    return [(None, y, None, None)]


def first_crossing(g, means, target):
    for index, mean in enumerate(means):
        if mean >= target:
            pair = slice(max(index - 1, 0), index + 1)
            return np.interp(target, means[pair], g[pair])
    return np.inf


def threshold(rows, target):
    g = sorted(set(rows["g"]))
    means = rows.pivot_table("heterozygosity", "replicate", "g").to_numpy()
    estimate = first_crossing(g, means.mean(axis=0), target)
    if estimate == np.inf:
        return {}
    draws = np.random.default_rng(7).integers(len(means), size=(2000, len(means)))
    crossings = [first_crossing(g, means[draw].mean(axis=0), target) for draw in draws]
    interval = np.percentile(crossings, [2.5, 97.5]) if len(means) > 1 else (None, None)
    return {f"95%-retention threshold $g\\approx{estimate:.3f}$": [(estimate, None, *interval)]}


def fig2a(paper):
    run, rows = settings(paper, "E2"), table(paper, "E2")
    rows = rows[rows["generation"] >= int(0.8 * run["generations"])]
    truth, n = run["truth"], run["dynamics"]["n"]
    if (source := truth.get("H_star")) is None:
        weights = [i ** -truth["zipf_s"] for i in range(1, truth["K"] + 1)]
        source = 1 - sum(w * w for w in weights) / sum(weights) ** 2
    return {
        "simulation": curve(rows[rows["g"] > 0], "g", "heterozygosity")
        + curve(only(rows, g=0), "g", "heterozygosity", NONE),
        "exact equilibrium": [
            (m / (n + m), source * m * (2 * n + m - 1) / (n + 2 * n * m + m * m), None, None)
            for m in np.linspace(0, rows["m"].max(), 400)
        ],
        "source diversity $H^*$": level(source),
        **threshold(rows, 0.95 * source),
    }


def accuracy_bars(seeds, models):
    """`seeds` holds a table for each seed."""
    models = {**models, "merge_soup": "merged (average)"}
    models |= {"merge_ties": "merged (interference-aware)", "best": "best specialist"}
    means = []
    for rows in seeds:
        mean = rows.groupby(["model", "metric"])["accuracy"].mean().to_dict()
        specialists = sorted(model for model in set(rows["model"]) if model.startswith("spec_"))
        best = max(specialists, key=lambda model, mean=mean: round(mean[model, "overall"], 12))
        means.append(mean | {("best", of): x for (model, of), x in mean.items() if model == best})
    return {
        label: [
            point(name, [mean[model, metric] for mean in means], CI)
            for model, name in models.items()
            if (model, metric) in means[0]
        ]
        for metric, label in {"overall": "overall", "worst_family": "worst task family"}.items()
    }


def fig3a(paper):
    seeds = [rows for _, rows in table(paper, "llm_merge_seeds").groupby("seed")]
    return accuracy_bars(seeds, {"base": "base"})


def fig3b(paper):
    rows = table(paper, "llm_moe_hard_hpc")
    return accuracy_bars([rows], {"moe_oracle": "routed (kept separate)"})


def merges(paper):
    return pd.concat([table(paper, "llm_epistasis"), table(paper, "llm_epistasis_compat")])


def fig3c(paper):
    modes = {
        "conflict": "conflicting conventions",
        "duration": "divergence only",
        "compat": "overlap, no conflict",
    }
    return {
        modes[mode]: [(row.epi_conf, row.merge_penalty, None, None) for row in rows.itertuples()]
        for mode, rows in merges(paper).groupby("mode")
    }


def fig3d(paper):
    rows = merges(paper)
    predictors = {
        "dis_raw": "raw disagreement",
        "epi_conf": "conf-weighted conflict",
        "grad_cos": "gradient alignment",
        "delta_cos": "weight cosine",
        "delta_l2": "weight distance",
        "cross_perf": "cross-task accuracy",
    }
    rhos = {name: spearmanr(rows[of], rows["merge_penalty"])[0] for of, name in predictors.items()}
    return {"": [(name, abs(rho), None, None) for name, rho in rhos.items()]}


def fig4a(paper):
    rows = table(paper, "E4", g=0, rho=0)
    return {
        "union operator (strongest source)": curve(rows, "K_T", "surviving_max"),
        "output-mean (blending)": curve(rows, "K_T", "surviving_mean"),
    }


def fig4b(paper):
    rows = table(paper, "E8", rho=0)
    return {
        "best single parent": curve(rows, "K_T", "best_parent"),
        "blended average": curve(rows, "K_T", "average"),
        "recombined offspring": curve(rows, "K_T", "sexual"),
        "optimum": level(settings(paper, "E8")["society"]["L"]),
    }


def fig5a(paper):
    rows = table(paper, "E9")
    rows["gain"] = rows["mean_offspring"] - rows.groupby("K")["best_parent"].transform("mean")
    return curves(rows, "K", "$K$={:g}", "rate", "gain", NONE)


def fig5b(paper):
    rows = table(paper, "E10")
    return {
        "global optimum": curve(rows, "K", "global_opt", NONE),
        "screened recombination (directed)": curve(rows, "K", "directed_sex"),
        "best single parent": curve(rows, "K", "best_parent"),
        "blind recombination": curve(rows, "K", "random_sex"),
    }


def mate_pool(paper, column):
    rows = table(paper, "E14").eval("share = best_fitness / global_opt")
    rows = only(rows, generation=rows["generation"].max())
    return curves(rows, "K", "$K$={:g}", "breadth", column)


def society(paper, column):
    arms = {
        "full": "full system",
        "no_sex": "no recombination",
        "no_diversity": "no diversity preservation",
        "no_grounding": "no grounded evaluation",
    }
    rows = table(paper, "E11")
    return curves(rows.assign(arm=rows["arm"].map(arms)), "arm", "{}", "generation", column)


def fig6a(paper):
    optimum = level(np.mean(table(paper, "E11")["global_opt"]))
    return {**society(paper, "best_fitness"), "global optimum": optimum}


def fig7a(paper):
    rows = table(paper, "E12")
    return {
        "parents": curve(rows, "divergence", "parent_fitness", NONE),
        **curves(rows, "rho", "hybrid, density {:g}", "divergence", "offspring_fitness", SE),
    }


def fig7c(paper):
    conditions = {
        "shared": "same task, shared start",
        "independent": "same task, different start",
        "conflict": "conflicting tasks",
    }
    rows = table(paper, "speciation_real")
    rows = rows.assign(condition=rows["condition"].map(conditions)).dropna(subset="condition")
    return {
        "before alignment": curve(rows, "condition", "barrier_naive", NONE),
        "after alignment (residual)": curve(rows, "condition", "residual_scale", NONE),
    }


def fig7d(paper):
    rows = table(paper, "speciation_real_cliff")
    return {
        "residual barrier": curve(rows, "conflict_frac", "residual_scale", NONE),
        "merged-model accuracy": curve(rows, "conflict_frac", "acc_merge_scale", NONE),
    }


def accuracies(paper, mode, series):
    rows = table(paper, "llm_speciation", mode=mode)
    return {
        label: curve(only(rows, model=model, metric=metric), "x", "accuracy", NONE)
        for label, (model, metric) in series.items()
    }


CONFLICT = {
    "parent A, own convention": ("parent_a", "ambig_asc"),
    "parent B, own convention": ("parent_b", "ambig_desc"),
    "merge, best convention": ("merge_soup", "coherence"),
}
DURATION = {
    "merged model": ("merge_soup", "mean_private"),
    "parent A, own task": ("parent_a", "strings"),
    "parent B, own task": ("parent_b", "arith"),
}
EXPECTED = {
    "2A": fig2a,
    "2B": lambda paper: {},  # a picture: see test_the_montage
    "3A": fig3a,
    "3B": fig3b,
    "3C": fig3c,
    "3D": fig3d,
    "4A": fig4a,
    "4B": fig4b,
    "5A": fig5a,
    "5B": fig5b,
    "5C": lambda paper: mate_pool(paper, "share"),
    "5D": lambda paper: mate_pool(paper, "diversity"),
    "6A": fig6a,
    "6B": lambda paper: society(paper, "diversity"),
    "6C": lambda paper: society(paper, "conformity_true_gap"),
    "7A": fig7a,
    "7B": lambda paper: curves(table(paper, "E12"), "rho", "{:g}", "divergence", "isolation", NONE),
    "7C": fig7c,
    "7D": fig7d,
    "7E": lambda paper: accuracies(paper, "conflict", CONFLICT),
    "7F": lambda paper: accuracies(paper, "duration", DURATION),
}


def exported(paper, number, letter):
    series = {}
    with open(paper.root / "data" / f"fig{number}.csv", encoding="utf-8") as stream:
        for panel, name, *cells in csv.reader(stream):
            if panel == letter:
                values = (float(x) if re.match(r"-?\d", x) else x or None for x in cells)
                series.setdefault(name, []).append(tuple(values))
    return series


def near(cell):
    is_exact = cell is None or isinstance(cell, str)
    return cell if is_exact else pytest.approx(cell, rel=1e-11, abs=1e-12)


@pytest.mark.parametrize("panel", [f"{n}{letter}" for n in PANELS for letter in PANELS[n]])
def test_panel(paper, panel):
    found, expected = exported(paper, *panel), EXPECTED[panel](paper)
    assert found.keys() == expected.keys()
    for name, rows in expected.items():
        assert sorted(found[name]) == [tuple(map(near, row)) for row in sorted(rows)], name


def test_the_montage(paper):
    """It has no rows, so the export says so, and its pixels are compared with the bundle's."""
    figure = json.loads((paper.root / "data" / "provenance.json").read_text())["figures"]["fig2"]
    assert figure["not_covered"] == ["panel B: an image"]
    source = "results/mnist_collapse/mnist_montage.png"
    assert source in figure["inputs"]
    crop = {"top": 60, "left": 68} | settings(paper, "mnist_collapse").get("crop", {})
    whole = Image.open(paper.root / source).convert("L")
    (sidecar,) = paper.figs.glob("fig2-*.png")
    cropped = whole.crop((crop["left"], crop["top"], *whole.size))
    shown, wanted = (
        np.array(each.resize((200, 100), Image.Resampling.BOX), float)
        for each in (Image.open(sidecar).convert("L"), cropped)
    )
    assert np.abs(shown - wanted).mean() < 2
