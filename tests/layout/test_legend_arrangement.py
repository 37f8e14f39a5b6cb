import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import pgfpress
from pgfpress.layout.legend_arrangement import arrange

X = np.linspace(0, 1, 30)
ZIGZAG = np.arange(30) % 2


def panels(columns=1):
    fig = Figure((4 * columns, 3), layout="constrained")
    FigureCanvasAgg(fig)
    return fig, fig.subplots(1, columns)


def ink_under_legend(fig, ax):
    """How many pixels are drawn on where the legend stands."""
    fig.canvas.draw()
    x0, y0, x1, y1 = ax.get_legend().get_window_extent().extents.round().astype(int)
    fig.set_layout_engine("none")
    ax.get_legend().set_visible(False)
    fig.canvas.draw()
    return (np.asarray(fig.canvas.buffer_rgba())[::-1][y0:y1, x0:x1] < 255).sum()


def test_a_free_corner_leaves_the_limits_alone():
    fig, ax = panels()
    ax.plot(X, X, label="rising")
    limits = ax.get_ylim()
    pgfpress.legend(ax)
    arrange(fig)
    assert ax.get_ylim() == limits
    assert ink_under_legend(fig, ax) == 0


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: ax.plot(X, ZIGZAG, label="line"),
        lambda ax: ax.plot(*np.random.default_rng(0).random((2, 400)), "o", label="dots"),
        lambda ax: ax.scatter(*np.random.default_rng(0).random((2, 400)), label="scatter"),
        lambda ax: ax.bar([0, 1], [1, 1], label="bars"),
        lambda ax: ax.fill_between(X, 0, 1, label="band"),
        lambda ax: ax.errorbar(X, 0 * X + 0.5, 0.5, label="error bars"),
    ],
)
def test_a_full_panel_is_stretched_to_make_room(draw):
    fig, ax = panels()
    draw(ax)
    low, high = ax.get_ylim()
    pgfpress.legend(ax)
    arrange(fig)
    assert ax.get_ylim()[0] == low
    assert high < ax.get_ylim()[1] < 1.4
    assert ink_under_legend(fig, ax) == 0


@pytest.mark.parametrize("scale", ["linear", "log"])
@pytest.mark.parametrize("is_inverted", [False, True])
def test_room_is_made_on_any_scale_beside_lines_that_do_not_move(scale, is_inverted):
    fig, ax = panels()
    ax.plot(X, 10.0**ZIGZAG, label="line")
    ax.set_yscale(scale)
    ax.yaxis.set_inverted(is_inverted)
    ax.axvspan(0.8, 0.9)
    ax.axhline(10)
    pgfpress.legend(ax)
    arrange(fig)
    assert fig.get_figheight() == 3
    assert ax.yaxis_inverted() == is_inverted
    assert ink_under_legend(fig, ax) == 0


def test_one_legend_serves_and_avoids_a_twin_axis():
    fig, ax = panels()
    twin = ax.twinx()
    ax.plot(X, X, label="left")
    twin.plot(X, ZIGZAG, label="right")
    pgfpress.legend(ax)
    arrange(fig)
    assert [text.get_text() for text in ax.get_legend().texts] == ["left", "right"]
    assert ink_under_legend(fig, ax) == 0


def test_with_no_room_a_rows_legends_go_above_it():
    fig, (full, free) = panels(2)
    full.plot(X, ZIGZAG, label="full")
    for number in range(3):  # too long for two columns, so it needs a taller strip
        free.plot(X, ZIGZAG, label=f"this one could stretch its axis, {number}")
    limits = free.get_ylim()
    pgfpress.legend(free)
    pgfpress.legend(full, room=(0, 1))
    arrange(fig)
    fig.canvas.draw()
    assert fig.get_figheight() > 3
    for ax in (full, free):
        assert ax.get_ylim() == limits
        assert ax.bbox.y1 < ax.get_legend().get_window_extent().y0 < fig.bbox.y1
