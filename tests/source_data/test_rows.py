"""What is read back from a figure, for the many ways in which scripts draw the same thing."""

import datetime

import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from pytest import approx

from pgfpress.source_data.rows import source_data

_ = None
TRIALS = pd.DataFrame(
    {
        "dose": ["low", "low", "high", "high"] * 2,
        "sex": ["f"] * 4 + ["m"] * 4,
        "day": [1, 1, 2, 2] * 2,
        "gain": [1.0, 3, 4, 8, 2, 6, 10, 20],
    }
)


@pytest.fixture
def ax():
    return Figure().subplots()


def read(ax):
    return source_data(ax.figure)


def rows(ax):
    """Without the panel."""
    return [row[1:] for row in read(ax).rows]


def test_lines_and_points_keep_every_digit_and_skip_gaps(ax):
    ax.plot([1 / 3, 2, 3], [0.1 + 0.2, np.nan, 1e-300], label="line\none")
    ax.scatter([1, 2, np.inf], np.ma.array([5, 6, 7], mask=[0, 1, 0]), label="dots")
    ax.step([0, 1], [2, 3], label="steps")
    ax.stem([4], [9], label="stems")
    ax.plot([0, 1], [0, 1], label="hidden", visible=False)
    ax.plot([0, 1], [0, 1], transform=ax.transAxes)
    assert sorted(rows(ax)) == [
        ("dots", 1, 5, _, _),
        ("line one", 1 / 3, 0.1 + 0.2, _, _),
        ("line one", 3, 1e-300, _, _),
        ("stems", 4, 9, _, _),
        ("steps", 0, 2, _, _),
        ("steps", 1, 3, _, _),
    ]
    assert read(ax).uncovered == []


def test_error_bars_follow_their_own_points(ax):
    ax.errorbar([1, 1, 2], [5, 6, 7], [[1, 2, np.nan], [3, 4, np.nan]], label="a", capsize=2)
    ax.errorbar([1, 2, 3], [5, 6, 7], 0.5, xerr=0.25, errorevery=(1, 2), label="b")
    assert rows(ax) == [
        ("a", 1, 5, 4, 8),
        ("a", 1, 6, 4, 10),
        ("a", 2, 7, _, _),
        ("b", 1, 5, _, _),
        ("b", 2, 6, 5.5, 6.5),
        ("b", 3, 7, _, _),
        ("b (x range)", _, 6, 1.75, 2.25),
    ]


def test_error_bars_drawn_apart_find_their_series(ax):
    ax.plot([1, 2], [5, 6], label="a")
    ax.plot([1, 2], [5.1, 6.1], label="b")
    ax.errorbar([1, 2], [5.1, 6.1], 2, fmt="none", color="k")
    ax.errorbar([1, 2], [5, 6], 1, fmt="none", color="k")
    assert [row[3:] for row in rows(ax)] == [(4, 6), (5, 7), approx((3.1, 7.1)), approx((4.1, 8.1))]


def test_a_threshold_across_a_curve_is_no_error_bar(ax):
    ax.plot([1, 2, 3], [1, 2, 3], label="curve")
    ax.plot([2, 2], [0, 5], color="C0")
    assert [row[3:] for row in rows(ax)] == [(_, _)] * 5


def test_bands_join_their_lines_in_any_order(ax):
    ax.fill_between([1, 2], [9, 9], [0, 1], color="red", alpha=0.2)
    ax.fill_between([1, 2], [1, 2], [8, 8], color="blue", alpha=0.2)
    ax.plot([1, 2], [4, 5], color="blue", label="blue")
    ax.plot([1, 2], [3, 6], color="red", label="red")
    ax.fill_between([1, 2], [2, 3], [7, 7], color="blue")
    ax.fill_between([1, 2, 3], 0, [1, np.nan, 2], color="green", label="area")
    assert rows(ax) == [
        ("blue", 1, 4, 1, 8),
        ("blue", 2, 5, 2, 8),
        ("red", 1, 3, 0, 9),
        ("red", 2, 6, 1, 9),
        ("blue (band)", 1, _, 2, 7),
        ("blue (band)", 2, _, 3, 7),
        ("area", 1, _, 0, 1),
        ("area", 3, _, 0, 2),
    ]


def test_reference_lines_and_spans(ax):
    ax.axhline(0)
    ax.axhline(0.5, color="k")
    ax.axvline(3, color="r", label="onset")
    ax.axvspan(2, 5, color="r", alpha=0.2)
    assert rows(ax) == [("reference line", _, 0.5, _, _), ("onset", 3, _, 2, 5)]


@pytest.mark.parametrize("sideways", [False, True])
def test_bars_are_named_by_their_category(ax, sideways):
    draw, error = (ax.barh, "xerr") if sideways else (ax.bar, "yerr")
    draw(["wild\ntype", "2"], [3, -1], label="n", **{error: [1, 0.5]})
    assert rows(ax) == [("n", "wild type", 3, 2, 4), ("n", "2", -1, -1.5, -0.5)]


def test_grouped_bars_stand_at_their_group(ax):
    x = np.arange(2)
    ax.bar(x, [1, 2], 0.3, label="a")
    ax.bar(x + 0.3, [3, 0], 0.3, label="b")
    ax.errorbar([0, 0.3], [1, 3], [0.5, 1], fmt="none")
    ax.hlines(0, 1.15, 1.45)
    ax.set_xticks(x + 0.15, ["10", "100"])
    assert rows(ax) == [
        ("a", "10", 1, 0.5, 1.5),
        ("a", "100", 2, _, _),
        ("b", "10", 3, 2, 4),
        ("b", "100", 0, _, _),
    ]


def test_bars_at_numbers_stay_numbers(ax):
    ax.bar([0.3, 0.7], [1, 2], 0.1)
    ax.set_xticks([0, 1])
    assert [row[1] for row in rows(ax)] == [0.3, 0.7]
    ax.clear()
    ax.bar([2018.8], [1], 0.4, label="a")
    ax.bar([2019.2], [2], 0.4, label="b")
    ax.set_xticks([2019])
    assert [row[1] for row in rows(ax)] == [2019, 2019]


def test_stacked_bars_and_histograms(ax):
    ax.hist([[0.5, 1.5, 1.6], [0.2]], bins=[0, 1, 2], stacked=True, label=["a", "b"])
    assert [row[:3] for row in rows(ax)] == [
        ("a", 0.5, 1),
        ("a", 1.5, 2),
        ("b", 0.5, 1),
        ("b", 1.5, 0),
    ]
    assert "where the bars start" in read(ax).uncovered[0]


def test_relabelled_ticks_leave_a_curve_in_numbers(ax):
    ax.plot([1000, 2000], [1, 2])
    ax.set_xticks([1000, 2000], ["1k", "2k"])
    assert [row[1] for row in rows(ax)] == [1000, 2000]


def test_a_forest_plot_has_its_categories_in_x(ax):
    ax.errorbar([0.5, 2], ["trial 1", "trial 2"], xerr=[0.25, 1], fmt="o")
    ax.set(xlabel="odds", ylabel="study")
    assert rows(ax) == [("", "trial 1", 0.5, 0.25, 0.75), ("", "trial 2", 2, 1, 3)]
    assert (read(ax).frames[0].x, read(ax).frames[0].y) == ("study", "odds")


def test_dates(ax):
    ax.plot([datetime.date(2020, 2, 29), datetime.datetime(2020, 3, 1, 6, 30)], [1, 2])
    assert [row[1] for row in rows(ax)] == ["2020-02-29", "2020-03-01 06:30:00"]
    monthly = Figure().subplots()
    pd.Series([1, 2, 3], pd.date_range("2021-01-01", periods=3, freq="MS")).plot(ax=monthly)
    assert [row[1] for row in rows(monthly)] == ["2021-01", "2021-02", "2021-03"]


def test_the_legend_has_the_last_word(ax):
    (first,) = ax.plot([1], [1], label="column_a")
    (second,) = ax.plot([1], [2])
    ax.bar([1, 2], [3, 4], color=["r", "g"])
    ax.legend([second, first, Patch(color="g"), Patch(color="r")], ["two", "one", "go", "stop"])
    assert {row[0]: row[2] for row in rows(ax)} == {"one": 1, "two": 2, "stop": 3, "go": 4}


def test_series_without_labels_stay_apart(ax):
    ax.plot([1, 2], [[1, 2], [3, 4]])
    ax.scatter([1], [5])
    assert [row[0] for row in rows(ax)] == ["line 1", "line 1", "line 2", "line 2", "points 1"]


def test_panels_twins_insets_and_a_shared_legend():
    figure = Figure()
    left, right = figure.subplots(1, 2)
    left.plot([1], [1], "r--", label="shared")
    right.plot([1], [2], "r--")
    twin = right.twinx()
    twin.plot([1], [300], "b")
    twin.set_ylabel("volts")
    left.inset_axes((0.5, 0.5, 0.4, 0.4)).plot([1], [4], "r--")
    figure.legend()
    assert [(row.panel, row.series, row.y) for row in source_data(figure).rows] == [
        ("A", "shared", 1),
        ("A", "shared (inset)", 4),
        ("B", "shared", 2),
        ("B", "volts", 300),
    ]


@pytest.mark.parametrize("options", [{}, {"patch_artist": True, "orientation": "horizontal"}])
def test_box_plots(ax, options):
    ax.boxplot([[1, 2, 3, 4, 5], [2, 4, 6, 8, 100]], tick_labels=["a", "b"], **options)
    assert rows(ax) == [
        ("median and quartiles", "a", 3, 2, 4),
        ("median and quartiles", "b", 6, 4, 8),
        ("whiskers", "a", 3, 1, 5),
        ("whiskers", "b", 6, 2, 8),
        ("", "b", 100, _, _),
    ]


@pytest.mark.parametrize(
    ("draw", "options"),
    [
        (sns.barplot, {"x": "dose", "y": "gain"}),
        (sns.barplot, {"y": "dose", "x": "gain", "capsize": 0.1}),
        (sns.pointplot, {"x": "dose", "y": "gain", "dodge": True}),
        (sns.lineplot, {"x": "dose", "y": "gain"}),
    ],
)
def test_seaborn_summaries(ax, draw, options):
    draw(TRIALS, hue="sex", errorbar=("pi", 100), ax=ax, **options)
    assert rows(ax) == [
        ("f", "low", 2, 1, 3),
        ("f", "high", 6, 4, 8),
        ("m", "low", 4, 2, 6),
        ("m", "high", 15, 10, 20),
    ]
    assert read(ax).uncovered == []


@pytest.mark.parametrize(("draw", "x"), [(sns.scatterplot, "day"), (sns.stripplot, "dose")])
def test_seaborn_hues(ax, draw, x):
    draw(TRIALS, x=x, y="gain", hue="sex", ax=ax)
    expected = TRIALS[["sex", x, "gain"]].itertuples(index=False, name=None)
    assert sorted(row[:3] for row in rows(ax)) == sorted(expected)


@pytest.mark.parametrize(
    ("draw", "said"),
    [
        (lambda ax: ax.imshow([[1, 2]], cmap="gray"), "an image"),
        (lambda ax: ax.imshow([[(0.1, 0.2, 0.3)]]), "an image"),
        (lambda ax: ax.pcolormesh([[1, 2], [3, 4]], shading="gouraud"), "a colour mesh"),
        (lambda ax: ax.contour([[1, 2], [3, 4]]), "contours"),
        (lambda ax: ax.quiver([1], [1]), "a field of arrows"),
        (lambda ax: ax.pie([1, 2]), "the wedges of a pie"),
        (lambda ax: ax.hexbin([1, 2], [1, 2], gridsize=2), "polygons"),
        (lambda ax: ax.fill([0, 0, 1, 1], [0, 2, 2, 0]), "polygons"),
        (lambda ax: ax.axline((0, 0), slope=1), "an unbounded sloping line"),
        (lambda ax: ax.figure.add_subplot(projection="3d").plot([1], [2], [3]), "a 3D plot"),
    ],
)
def test_what_has_no_rows_is_named(ax, draw, said):
    draw(ax)
    assert (rows(ax), read(ax).uncovered) == ([], [f"panel A: {said}"])


def test_a_third_variable_is_named(ax):
    ax.scatter([1, 2], [3, 4], c=[5, 6], s=[7, 8])
    ax.figure.draw_without_rendering()
    assert len(rows(ax)) == 2
    assert [what.split()[3] for what in read(ax).uncovered] == ["sizes", "colours"]


@pytest.mark.parametrize(
    ("draw", "axis", "ticks", "labels"),
    [
        ("scatter", "y", [0, 1], ["0%", "100%"]),
        ("scatter", "y", [0, 1], ["disagree", "agree"]),
        ("scatter", "x", [0, 1, 2], ["1", "10", "100"]),
        ("plot", "x", [0, 1, 2], ["Jan", "Feb", "Mar"]),
        ("bar", "x", [0, 0.5, 1], ["0 h", "30 min", "1 h"]),
    ],
)
def test_a_relabelled_tick_never_replaces_a_plotted_number(ax, draw, axis, ticks, labels):
    x, y = [0, 0.3, 1.2, 2], [0.1, 0.2, 0.8, 0.9]
    getattr(ax, draw)(x, y)
    getattr(ax, f"set_{axis}ticks")(ticks, labels)
    assert [row[1:3] for row in rows(ax)] == list(zip(x, y, strict=True))
    assert read(ax).frames[0].ticks == {axis: dict(zip(map(str, ticks), labels, strict=True))}


def test_bars_beside_ticks_with_units_stay_numbers(ax):
    ax.bar([1, 6, 11], [1, 2, 3])
    ax.set_xticks([0, 5, 10], ["0 h", "5 h", "10 h"])
    assert [row[1] for row in rows(ax)] == [1, 6, 11]


def test_jittered_and_dodged_points_keep_their_category(ax):
    ax.scatter([-0.1, 0.05, 0.9, 1.1], [1, 2, 3, 4], label="jittered")
    ax.errorbar([0.2, 1.2], [5, 6], 1, fmt="o", label="dodged")
    ax.set_xticks([0, 1], ["WT", "KO"])
    assert [row[1] for row in rows(ax)] == ["WT", "KO", "WT", "WT", "KO", "KO"]


def test_categories_outlast_their_tick_labels(ax):
    ax.bar(["alpha beta", "gamma", "delta"], [1, 2, 3])
    ax.set_xticks([0, 2], ["al-\npha", ""])
    assert [row[1] for row in rows(ax)] == ["alpha beta", "gamma", "delta"]


@pytest.mark.parametrize("axes", [{"x": "dose", "y": "gain"}, {"y": "dose", "x": "gain"}])
@pytest.mark.parametrize("split", [False, True])
def test_a_violin_gives_its_box_and_not_its_outline(ax, axes, split):
    sns.violinplot(TRIALS, hue="sex", split=split, ax=ax, **axes)
    assert [row for row in rows(ax) if row[0].startswith("m (median")] == [
        ("m (median and quartiles)", "low", 4, 3, 5),
        ("m (median and quartiles)", "high", 15, 12.5, 17.5),
    ]
    assert len(rows(ax)) == 8
    assert "the outline of a violin" in read(ax).uncovered[0]


def test_other_violins(ax):
    ax.violinplot([[1, 2, 3, 7]], showmedians=True)
    assert {row[1:3] for row in rows(ax)} == {(1, 1), (1, 2.5), (1, 7), (1, _)}
    ax.clear()
    sns.violinplot(TRIALS, x="dose", y="gain", inner="quart", ax=ax)
    assert [row[1:3] for row in rows(ax)[:3]] == [("low", 1.75), ("low", 2.5), ("low", 3.75)]


def test_the_limits_of_a_funnel_plot_are_no_violin(ax):
    error = np.linspace(0, 1, 50)
    ax.fill_betweenx(error, 0.5 - 2 * error, 0.5 + 2 * error)
    assert (len(rows(ax)), read(ax).uncovered) == (50, [])


@pytest.mark.parametrize("orientation", ["vertical", "horizontal"])
@pytest.mark.parametrize(
    ("kind", "stacked"), [("step", False), ("stepfilled", False), ("stepfilled", True)]
)
def test_a_step_histogram_has_the_rows_of_its_bars(ax, kind, stacked, orientation):
    samples = {"a": [1, 1, 2, 5, 5, 5], "b": [1, 3, 3]}
    options = {"bins": [0, 2, 3, 4, 6], "stacked": stacked, "orientation": orientation}
    ax.hist(list(samples.values()), label=list(samples), histtype=kind, **options)
    counts = {"a": [2, 1, 0, 3], "b": [1, 0, 2, 0]}
    assert sorted(rows(ax)) == [
        (name, x, y, _, _)
        for name in samples
        for x, y in zip([1, 2.5, 3.5, 5], counts[name], strict=True)
    ]


def test_a_heat_map_has_a_series_for_each_row(ax):
    frame = pd.DataFrame([[7, np.nan], [3, 9.5]], index=["f", "m"], columns=["low", "high"])
    notes = np.array([["7", ""], ["<5", "9.5"]])
    sns.heatmap(frame, ax=ax, annot=notes, fmt="", cbar_kws={"label": "Cases"})
    assert rows(ax) == [("f", "low", 7, _, _), ("m", "low", "<5", _, _), ("m", "high", 9.5, _, _)]
    assert (read(ax).frames[0].y, read(ax).uncovered) == ("Cases", [])


@pytest.mark.parametrize(("origin", "first", "last"), [("upper", "3", "1"), ("lower", "1", "3")])
def test_an_image_of_numbers_follows_its_extent_and_its_limits(ax, origin, first, last):
    ax.imshow([[1, 2], [3, 4]], extent=(0, 20, 0, 4), origin=origin)
    ax.set_xlim(0, 10)
    assert rows(ax) == [(first, 5, 1, _, _), (last, 5, 3, _, _)]


def test_what_the_limits_cut_off_is_left_out_unless_asked_for(ax):
    ax.errorbar([1, 2, 3, 9], [1, 50, 2, 1], [0.5, 1, 1.5, 1], fmt="o", label="a")
    ax.set(xlim=(4, 0), ylim=(0, 3))
    assert len(source_data(ax.figure, with_hidden=True).rows) == 4
    assert rows(ax) == [("a", 1, 1, 0.5, 1.5), ("a", 3, 2, 0.5, _)]
    assert "outside the axes" in read(ax).uncovered[0]
