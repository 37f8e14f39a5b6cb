"""Figures that pandas and seaborn draw."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns


def pandas_bars(path):
    frame = pd.DataFrame(
        {"Imports": [31, 24, 18, 12], "Exports": [22, 29, 11, 16]},
        index=["Germany", "France", "Italy", "Spain"],
    )
    frame.plot.bar(figsize=(7, 4), rot=0, ylabel="Trade (billion EUR)")
    plt.savefig(path, bbox_inches="tight")


def pandas_series(path):
    months = pd.date_range("2020-01-01", periods=30, freq="MS")
    pd.Series(np.sqrt(np.arange(30)), months).plot(figsize=(8, 3.5), ylabel="Index")
    plt.tight_layout()
    plt.savefig(path)


def seaborn_heat_map(path):
    names = ["Precision", "Coverage", "Latency", "Memory"]
    values = np.corrcoef(np.random.default_rng(4).normal(size=(4, 9)))
    plt.figure(figsize=(7, 4.5))
    sns.heatmap(pd.DataFrame(values, names, names), annot=True, fmt=".2f", cbar=False)
    plt.savefig(path, bbox_inches="tight")


def seaborn_scatter(path):
    sns.set_theme(style="whitegrid", context="talk")
    rng = np.random.default_rng(5)
    frame = pd.DataFrame({"Length": rng.uniform(30, 60, 40), "Island": ["North", "South"] * 20})
    frame["Mass"] = frame["Length"] / 10 + rng.normal(0, 0.3, 40)
    plt.figure(figsize=(8, 6))
    sns.scatterplot(frame, x="Length", y="Mass", hue="Island")
    plt.savefig(path, bbox_inches="tight")


def seaborn_facets(path):
    frame = pd.DataFrame(
        {
            "Week": [1, 2, 3] * 4,
            "Height": [2, 4, 7, 2, 3, 4, 3, 6, 9, 2, 4, 5],
            "Soil": ["Clay"] * 6 + ["Sand"] * 6,
            "Light": (["Sun"] * 3 + ["Shade"] * 3) * 2,
        }
    )
    grid = sns.relplot(frame, x="Week", y="Height", col="Soil", hue="Light", height=3)
    grid.savefig(path)
