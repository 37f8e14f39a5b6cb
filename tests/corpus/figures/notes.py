"""Text among the data: notes, arrows, brackets, labelled bars and tables."""

import matplotlib.pyplot as plt
import numpy as np


def peaks(path):
    x = np.linspace(400, 700, 120)
    fig, ax = plt.subplots(figsize=(8, 4.5))
    ax.plot(x, np.exp(-(((x - 450) / 14) ** 2)) + 0.7 * np.exp(-(((x - 660) / 12) ** 2)))
    arrow = {"arrowstyle": "->"}
    ax.annotate("Soret band", (455, 0.9), (490, 0.9), arrowprops=arrow)
    ax.annotate("Red absorption band", (655, 0.6), (545, 0.5), arrowprops=arrow)
    ax.set(xlabel="Wavelength (nm)", ylabel="Absorbance")
    fig.savefig(path, bbox_inches="tight")


def labelled_bars(path):
    fig, ax = plt.subplots(figsize=(8, 4))
    for shift, scores in ((-0.2, [71.25, 80.5, 64.75, 90.1]), (0.2, [72.5, 79.25, 66.0, 91.3])):
        ax.bar_label(ax.bar(np.arange(4) + shift, scores, 0.4), fmt="%.2f")
    ax.set_xticks(range(4), ["Birds", "Cars", "Food", "Pets"])
    ax.set(ylabel="Accuracy (%)", ylim=(0, 100))
    fig.savefig(path, bbox_inches="tight")


def significance(path):
    rng = np.random.default_rng(2)
    fig, ax = plt.subplots(figsize=(5, 5))
    ax.boxplot(rng.normal([4, 5, 7], 0.7, (15, 3)))
    ax.set_xticks([1, 2, 3], ["Wild type", "Heterozygous", "Knockout"])
    for end, level, words in ((2, 7.6, "n.s."), (3, 9.2, "$p < 0.001$")):
        ax.plot([1, 1, end, end], [level, level + 0.15, level + 0.15, level], color="black", lw=1)
        ax.text((1 + end) / 2, level + 0.2, words, ha="center", va="bottom")
    ax.set(ylabel="Body mass (g)", ylim=(2, 10.2))
    fig.savefig(path, bbox_inches="tight")


def named_points(path):
    fig, ax = plt.subplots(figsize=(8, 5))
    places = {"Oslo": (1, 6), "Lyon": (3, 4), "Porto": (4, 4.1), "Turin": (6, 2), "Graz": (7, 5)}
    ax.scatter(*np.transpose(list(places.values())), s=160)
    for name, (x, y) in places.items():
        ax.text(x + 0.17, y, name, va="center")
    ax.set(xlim=(0, 8), xlabel="Density", ylabel="Green space")
    fig.savefig(path, bbox_inches="tight")


def boxed_statistics(path):
    rng = np.random.default_rng(3)
    fig, ax = plt.subplots(figsize=(7, 4.5))
    ax.hist(rng.normal(50, 8, 400), bins=14, edgecolor="black")
    words = "mean = 50.3 ms\ndeviation = 8.1 ms\n$n = 400$"
    box = {"boxstyle": "round", "facecolor": "wheat"}
    ax.text(0.03, 0.95, words, transform=ax.transAxes, va="top", bbox=box)
    ax.set(xlabel="Latency (ms)", ylabel="Requests")
    fig.savefig(path)


def table_under_bars(path):
    fig, ax = plt.subplots(figsize=(7, 4))
    ax.bar(range(3), [66, 174, 75])
    cells = [["66", "174", "75"], ["12%", "31%", "14%"]]
    ax.table(cells, rowLabels=["Cases", "Share"], colLabels=["Frost", "Wind", "Flood"])
    ax.set(xticks=[], xlim=(-0.5, 2.5), ylabel="Cases")
    fig.savefig(path, bbox_inches="tight")


def pie(path):
    fig, ax = plt.subplots(figsize=(6, 6))
    ax.pie([52, 27, 13, 8], labels=["Transport", "Heating", "Industry", "Other"], autopct="%.1f%%")
    fig.savefig(path, bbox_inches="tight")
