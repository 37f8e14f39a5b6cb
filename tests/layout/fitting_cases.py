"""Figures as authors draw them: large, to be shrunk by LaTeX. It is also a figure script."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Rectangle

METHODS = ["Logistic regression", "Random forest", "Gradient boosting", "Neural network"]
CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


@case
def right():
    figure, axes = plt.subplots(figsize=(4, 3))
    axes.plot([1, 3, 2], label="Series")
    axes.set(xlabel="Hours", ylabel="Level")
    axes.legend()
    return figure


@case
def large_text():
    with plt.rc_context({"font.size": 24, "lines.linewidth": 4}):
        figure, axes = plt.subplots(figsize=(12, 8))
        axes.plot([1, 3, 2], color="red")
        axes.set(xlabel="Hours", ylabel="Level")
        figure.draw_without_rendering()  # ticks take their size when they are first drawn
    return figure


@case
def categories():
    figure, axes = plt.subplots(figsize=(10, 5))
    axes.bar(METHODS, [3, 4, 5, 6])
    return figure


@case
def codes():
    figure, axes = plt.subplots(figsize=(10, 5))
    axes.bar([f"Sample{letter}" for letter in "ABCDEFGHIJ"], range(1, 11))
    return figure


@case
def years():
    figure, axes = plt.subplots(figsize=(10, 5))
    axes.bar([str(year) for year in range(2001, 2015)], 1)
    return figure


@case
def numbers():
    figure, axes = plt.subplots(figsize=(10, 5))
    axes.plot([0, 2000], [0, 1])
    axes.set_xticks(range(0, 2001, 100))
    return figure


@case
def one_row():
    figure, axes = plt.subplots(figsize=(8, 4), layout="constrained")
    for rank, name in enumerate(METHODS):
        axes.plot([1, 2], [rank, 1], label=name)
    figure.legend(loc="outside upper center", ncols=4)
    return figure


@case
def boxes():
    figure = plt.figure(figsize=(7, 1.5))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 3), ylim=(0, 1))
    axes.axis("off")
    axes.add_patch(Rectangle((1.05, 0.1), 0.9, 0.8, color="#ff0000"))
    axes.text(1.5, 0.5, "Words that only just fit their box", ha="center", size=9)
    return figure


@case
def cloud():
    figure, axes = plt.subplots(figsize=(10, 8))
    axes.plot(*np.mgrid[:40, :30].reshape(2, -1), "o", color="red")
    return figure


@case
def dense():
    figure, axes = plt.subplots(layout="constrained")
    axes.scatter(*np.random.default_rng(0).normal(size=(2, 1000)))
    return figure


@case
def overprinted():
    figure, axes = plt.subplots()
    axes.set_xticks(range(0, 40_001, 1000))
    return figure


@case
def small_panels():
    figure, grid = plt.subplots(1, 2, figsize=(16, 5))
    for axes in grid:
        for rank, name in enumerate("ABCD"):
            axes.plot(np.sin(np.arange(0, 9, 0.1) + rank), label=f"Series {name}")
        axes.set_ylim(-1, 1.8)
        axes.legend()
    return figure


@case
def crowded():
    figure, grid = plt.subplots(1, 5, figsize=(20, 3))
    for axes in grid:
        axes.plot([1000, 3000, 2000])
        axes.set(title="Panel", ylabel="Level")
    return figure


@case
def host():
    from mpl_toolkits.axes_grid1 import host_subplot

    figure = plt.figure()
    axes = host_subplot(111)
    axes.twinx().plot([5, 4, 6])
    axes.set_xlabel("Hours")
    return figure


@case
def narrow_font():
    """The margin holds this label in matplotlib's font, but not in the paper's typewriter font."""
    figure, axes = plt.subplots(figsize=(3.4, 2))
    axes.set_yticks([0.5], ["illicit illitil"], family=["Missing Mono", "DejaVu Sans"], size=8)
    figure.subplots_adjust(left=0.21, bottom=0.2)
    return figure


@case
def narrow_legend():
    """This legend clears the line in matplotlib's font, but not in the paper's typewriter font."""
    figure, axes = plt.subplots(figsize=(3.4, 2), layout="constrained")
    axes.plot([0.47, 0.47], [0, 1], color="red", label="illicit illitil illicit")
    axes.set(xlim=(0, 1), ylim=(0, 1))
    font = {"family": ["Missing Mono", "DejaVu Sans"], "size": 8}
    axes.legend(loc="center left", prop=font, framealpha=1, handlelength=0)
    return figure


@case
def narrow_note():
    """This note clears the line in matplotlib's font, but not in the paper's typewriter font."""
    figure, axes = plt.subplots(figsize=(3.4, 2), layout="constrained")
    axes.plot([0.53, 0.53], [0, 1], color="red")
    axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[])
    axes.text(
        0.04, 0.5, "this little list is its title", family=["Missing Mono", "DejaVu Sans"], size=9
    )
    return figure


@case
def close_lines():
    """Only lines that are as close as matplotlib set them before 3.11 clear the red one."""
    figure, axes = plt.subplots(figsize=(3.4, 2))
    axes.set_position((0, 0, 1, 1))
    axes.plot([0, 1], [47 / 144] * 2, color="red", lw=0.5)
    axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[])
    axes.text(0.1, 2 / 144, "\n".join(["Hours of light"] * 5), size=8, va="bottom")
    return figure


@case
def nearly_full_ticks():
    """The labels are legible as they are, and would have to be turned to grow a little."""
    figure, axes = plt.subplots(figsize=(3.8, 2))
    axes.set_position((0.01, 0.3, 0.98, 0.6))
    axes.bar(range(6), range(1, 7), tick_label=["Hummmm"] * 6)
    axes.set(xlim=(-0.5, 5.5), yticks=[])
    axes.tick_params(labelsize=8)
    return figure


@case
def tall():
    figure, axes = plt.subplots(figsize=(3, 12))
    axes.set_xlabel("Hours")
    return figure


@case
def styled():
    import seaborn

    with plt.style.context("seaborn-v0_8-whitegrid"), seaborn.axes_style("ticks"):
        figure, axes = plt.subplots(figsize=(3.4, 2), layout="constrained")
        axes.set_xlabel("Hours")
        figure.draw_without_rendering()
    return figure


@case
def error_bars():
    figure, axes = plt.subplots()
    axes.errorbar(range(8), range(8), 0.2, fmt="o", color="blue", ecolor="red")
    return figure


@case
def neighbours():
    figure, axes = plt.subplots()
    for level in range(6):
        axes.plot([0, 1], [level, level], color="red", lw=3)
    axes.set_ylim(-20, 30)
    return figure


@case
def hatched():
    figure, axes = plt.subplots()
    axes.bar(range(12), 1, hatch="|", fc="white", ec="red", lw=0)
    axes.set_ylim(0, 4)
    return figure


@case
def table():
    figure, axes = plt.subplots()
    axes.table([["Row"] * 3] * 4, cellColours=[["red"] * 3] * 4, loc="center")
    return figure


@case
def inset():
    from mpl_toolkits.axes_grid1.inset_locator import inset_axes

    figure, axes = plt.subplots()
    inset_axes(axes, 2, 1.5).set(facecolor="red", xticks=[], yticks=[])
    return figure


@case
def field():
    figure, axes = plt.subplots()
    axes.imshow(np.eye(9), aspect="auto", cmap="gray")
    for name in METHODS[:3]:
        axes.plot([], "--", color="blue", label=name)
    axes.legend(loc="upper right", facecolor="red", framealpha=1)
    return figure


@case
def own_cut():
    figure, axes = plt.subplots(figsize=(3.4, 1.5))
    axes.set_xlabel("Hours")
    figure.subplots_adjust(bottom=0.2)
    return figure


@case
def watermark():
    figure, axes = plt.subplots()
    axes.text(0.2, 0.4, "Draft", size=50)
    return figure


@case
def own_latex_size():
    figure, axes = plt.subplots(figsize=(8, 4))
    axes.text(0.05, 0.5, r"\LARGE A line of words that names a size of its own", usetex=True)
    return figure


if __name__ == "__main__":
    for name, make in CASES.items():
        make().savefig(f"{name}.pdf")
        plt.close("all")
