"""A plotting script as people write them before they have heard of pgfpress."""

import os
import sys

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.gridspec import GridSpec

matplotlib.use("Agg")
os.chdir(os.path.dirname(os.path.abspath(__file__)))
sys.path.insert(0, "lib")
from palette import COLOURS  # noqa: E402

plt.rcParams.update({"font.family": "Arial", "font.size": 9, "pdf.fonttype": 42})
OUT = "../paper/figures"
os.makedirs(OUT, exist_ok=True)
rng = np.random.default_rng(0)
t = np.linspace(0, 10, 40)


def save(fig, name):
    for ext in ("pdf", "png"):
        path = os.path.join(OUT, f"{name}.{ext}")
        fig.savefig(path, bbox_inches="tight", dpi=300)
        print("saved", path, os.path.getsize(path), "bytes")
    plt.close(fig)


def curves(ax, title):
    for i, colour in enumerate(COLOURS):
        ax.plot(t, 1000 * np.exp(-t / (i + 2)), color=colour, label=f"Group {i + 1}")
    ax.set(xlabel="Time (days)", ylabel="Survivors", title=title)


def row():
    fig, axes = plt.subplots(1, 3, figsize=(11, 3.4))
    for ax, title in zip(axes, ["Control", "Treated", "Recovered"], strict=True):
        curves(ax, title)
    axes[0].legend(frameon=False)
    save(fig, "row")


def grid():
    fig, axes = plt.subplots(2, 3, figsize=(11, 7))
    for ax, letter in zip(axes.flat, "ABCDEF", strict=True):
        curves(ax, f"Site {letter}")
        ax.text(-0.15, 1.08, letter, transform=ax.transAxes, fontsize=12, fontweight="bold")
    fig.suptitle("Survival at six sites", y=0.97)
    fig.legend(*axes[0, 0].get_legend_handles_labels(), loc="lower center", ncol=3)
    save(fig, "grid")


def nested():
    fig = plt.figure(figsize=(11, 6.5))
    spec = GridSpec(2, 3, figure=fig, hspace=0.35, wspace=0.3, width_ratios=[2, 1, 1])
    curves(fig.add_subplot(spec[:, 0]), "Overview")
    for cell in (spec[0, 1], spec[0, 2]):
        curves(fig.add_subplot(cell), "Detail")
    inner = spec[1, 1:].subgridspec(1, 3, wspace=0.4)
    for cell in inner:
        curves(fig.add_subplot(cell), "Replicate")
    save(fig, "nested")


def maps():
    fig, axes = plt.subplots(1, 3, figsize=(11, 3.5))
    for ax in axes:
        image = ax.imshow(rng.random((6, 6)))
        ax.set(xlabel="Column", ylabel="Row", title="Plate")
        fig.colorbar(image, ax=ax, fraction=0.046, pad=0.04, label="Density")
    save(fig, "maps")


def shared_bar():
    fig, axes = plt.subplots(2, 3, figsize=(11, 6))
    for ax in axes.flat:
        mesh = ax.pcolormesh(rng.random((5, 5)))
        ax.set(xlabel="Column", ylabel="Row", title="Plate")
    fig.colorbar(mesh, ax=axes.ravel().tolist(), label="Density", shrink=0.8)
    save(fig, "shared_bar")


def placed_bar():
    fig, axes = plt.subplots(1, 3, figsize=(11, 3.5))
    for ax in axes:
        mesh = ax.pcolormesh(1000 * np.arange(6), 1000 * np.arange(6), rng.random((5, 5)))
        ax.set(xlabel="East (m)", ylabel="North (m)", title="Field")
    fig.subplots_adjust(right=0.88)
    fig.colorbar(mesh, cax=fig.add_axes((0.9, 0.15, 0.015, 0.7)), label="Yield")
    save(fig, "placed_bar")


def twins():
    dose, response = np.loadtxt("../data/doses.csv", delimiter=",", skiprows=1).T
    fig, (left, right) = plt.subplots(1, 2, figsize=(11, 4))
    left.semilogx(dose, response, "o-")
    left.set(xlabel="Dose (mg)", ylabel="Response")
    left.twinx().set(ylabel="Side effects (%)", ylim=(0, 100))
    curves(right, "Follow-up")
    right.legend(loc="upper left", bbox_to_anchor=(1.02, 1))
    fig.suptitle("Dose and survival", y=1.02)
    save(fig, "twins")


if __name__ == "__main__":
    for make in (row, grid, nested, maps, shared_bar, placed_bar, twins):
        make()
