"""The shortcuts change nothing that matplotlib lays out or draws.

Run as a script, this draws each figure before and after they are installed, since that is for good.
"""

import hashlib
import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Circle, PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.ticker import FuncFormatter, ScalarFormatter

from pgfpress.mpl_boundary import shortcuts

X = np.linspace(1, 9, 12)


def shared_and_aligned(figure):
    figure.set_layout_engine("constrained")
    grid = figure.subplots(2, 2, sharex=True, width_ratios=[1, 3])
    for index, axes in enumerate(grid.flat):
        axes.plot(X * 1e5, X ** (3 * index), marker=MarkerStyle("o", "left"), label="one\ntwo")
        axes.set(title="Title", xlabel="x", ylabel="y")
    grid[0, 1].legend()
    grid[1, 1].legend(loc="lower left", mode="expand", bbox_to_anchor=(0, 1.3, 1, 0.1), title="t")
    figure.align_ylabels()


def logarithmic_and_twinned(figure):
    figure.set_layout_engine("tight")
    axes = figure.subplots()
    axes.loglog(X, X**2)
    axes.grid(which="both")
    axes.tick_params(labeltop=True, labelrotation=30, direction="inout")
    axes.twinx().set(ylim=(5, -5), ylabel="other")
    axes.spines["left"].set_position(("data", 2))


def ticks_styled_one_by_one(figure):
    figure.set_layout_engine("constrained")
    axes = figure.subplots()
    axes.bar(list("abcdefg"), range(7))
    axes.get_xticklabels()[3].set(fontsize=20, color="red", ha="right", rotation=45)
    axes.get_xticklabels()[4].set_visible(False)
    axes.yaxis.get_major_ticks()[3].tick1line.set(marker="s", markersize=9)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{y * axes.bbox.height:.0f}"))
    axes.annotate("note", (1, 1), (8, 3), bbox={"boxstyle": "round"}, arrowprops={})


def one_formatter_for_two_scales(figure):
    figure.set_layout_engine("constrained")
    formatter = ScalarFormatter(useMathText=True)
    formatter.set_powerlimits((0, 0))
    for axes, scale in zip(figure.subplots(1, 3), (1e3, 1e5, 1e7), strict=True):
        axes.plot(X, X * scale)
        axes.set_ylim(0, 10 * scale)
        axes.yaxis.set_major_formatter(formatter)


def dates_and_polar(figure):
    figure.set_layout_engine("constrained")
    dates = np.datetime64("2020-01-01") + 30 * np.arange(12)
    figure.add_subplot(121).plot(dates, X)
    figure.add_subplot(122, projection="polar").plot(X, X)
    for bulge in (0.5, 1.8):  # the second's control point lies far outside its ends
        curve = Path([(0, 0), (0.5, bulge), (1, 1.1)], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        axes = figure.axes[0]
        axes.add_artist(PathPatch(curve, transform=axes.transAxes, clip_on=False, fill=False))
    figure.suptitle("A title that is long enough to be wrapped at the figure's edge", wrap=True)


def ticks_under_changing_settings(figure):
    figure.set_layout_engine("constrained")
    halves = figure.subfigures(1, 2)
    for index, size in enumerate((2, 8, 2)):
        with rc_context({"xtick.major.size": size, "ytick.labelsize": 4 + size, "xtick.top": True}):
            axes = halves[0].add_subplot(3, 1, index + 1)
            axes.plot(X, X)
            axes.get_xticklabels()
    upper, lower = halves[1].subplots(2)
    upper.tick_params(length=9, color=(1, 0, 0), pad=1, right=True)
    upper.spines["bottom"].set_position(("outward", 6))
    lower.minorticks_on()
    lower.yaxis.tick_right()
    lower.xaxis.get_major_ticks()[1].tick1line.set_markeredgecolor(np.array([0, 0.5, 0]))


def rectangles_and_limits(figure):
    figure.set_layout_engine("constrained")
    bars, shapes, gaps, shared = figure.subplots(2, 2).flat
    bars.barh([1, 2, 3], [4, -2, 0], left=1)
    bars.axvspan(2, 3, alpha=0.3)
    shapes.add_patch(Rectangle((1, 1), 2, -1, angle=30, rotation_point="center"))
    shapes.add_patch(Circle((5, 5), 1))
    shapes.add_collection(PolyCollection([[(7, 7), (8, 9), (9, 7)]]))
    shapes.autoscale()
    gaps.plot([-1, 0, 1e-3, 5], [2, -3, 1e-2, 7], "o", clip_on=False, markersize=30)
    gaps.plot([1, np.nan, 3, np.inf], [1, 2, np.nan, 4], clip_on=False)
    gaps.set(xscale="log", yscale="log")
    shared.sharey(bars)
    shared.plot([0, 1], [-20, 20])


FIGURES = (
    ticks_under_changing_settings,
    rectangles_and_limits,
    shared_and_aligned,
    logarithmic_and_twinned,
    ticks_styled_one_by_one,
    one_formatter_for_two_scales,
    dates_and_polar,
)


def drawn(make):
    figure = Figure((4, 3), dpi=72)
    canvas = FigureCanvasAgg(figure)
    make(figure)
    canvas.draw()
    boxes = [axes.get_tightbbox(canvas.get_renderer()) for axes in figure.axes]
    pixels = hashlib.sha256(canvas.buffer_rgba()).hexdigest()
    return [pixels, *(box.extents.round(8).tolist() for box in boxes)]


@pytest.fixture(scope="module")
def outcome():
    return json.loads(subprocess.check_output([sys.executable, __file__]))


@pytest.mark.xdist_group("mpl_shortcuts")
@pytest.mark.parametrize("name", [make.__name__ for make in FIGURES])
def test_a_figure_is_the_same_with_the_shortcuts(outcome, name):
    assert outcome["after"][name] == outcome["before"][name]


@pytest.mark.xdist_group("mpl_shortcuts")
def test_the_shortcuts_are_taken_under_this_release_of_matplotlib(outcome):
    assert outcome["layouts"] > 0


if __name__ == "__main__":
    before = {make.__name__: drawn(make) for make in FIGURES}
    shortcuts.install()
    RendererAgg.metrics = SimpleNamespace(layouts={})
    after = {make.__name__: drawn(make) for make in FIGURES}
    layouts = len(RendererAgg.metrics.layouts)
    print(json.dumps({"before": before, "after": after, "layouts": layouts}))
