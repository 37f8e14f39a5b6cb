"""What each panel plots, on tables small enough to work out on paper."""

import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pytest import approx

import fig2
import fig3
import fig4
import fig5
import fig6
import fig7
from pgfpress import Bundle, PressError

pytestmark = pytest.mark.usefixtures("published")
CROSSES = ["K", "rate", "mean_offspring", "best_parent"]


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.fixture
def run(tmp_path):
    def run(columns, rows, **settings):
        pd.DataFrame(rows, columns=columns.split()).to_parquet(tmp_path / "results.parquet")
        (tmp_path / "config.json").write_text(json.dumps(settings))
        return Bundle(tmp_path)

    return run


def lines(ax):
    return {line.get_label(): line.get_xydata() for line in ax.lines}


def spans(ax):
    """The lower and upper end of every error bar."""
    bars = [bar for each in ax.collections for bar in each.get_segments()]
    return np.array([bar[:, 1] for bar in bars])


def heights(ax):
    return [bar.get_height() for bar in ax.patches]


def grounding(run, final, **settings):
    """Replicates that go from no diversity at g = 0 to `final` at g = 0.5."""
    rows = [(0.5, 10, i, 7, 0.1) for i in range(len(final))]  # not yet stationary
    rows += [row for i, h in enumerate(final) for row in [(0, 0, i, 8, 0), (0.5, 10, i, 8, h)]]
    settings = {"generations": 11, "dynamics": {"n": 10}, "truth": {"H_star": 0.8}} | settings
    return run("g m replicate generation heterozygosity", rows, **settings)


def test_2a_draws_stationary_means_the_equilibrium_and_the_threshold(ax, run, published):
    fig2.diversity(ax, grounding(run, [0.9, 1.0]))
    drawn = lines(ax)
    assert drawn["simulation"] == approx(np.array([[0.5, 0.95]]))
    assert spans(ax) == approx(np.array([[0.852, 1.048]]))
    assert [line.get_xydata().tolist() for line in ax.lines if line.get_mfc() == "white"] == [
        [[0, 0]]
    ]
    assert len(drawn["exact equilibrium"]) == 400
    assert drawn["exact equilibrium"][-1] == approx([0.5, 0.8 * 290 / 310])
    assert drawn["95%-retention threshold\n$g\\approx0.400$"][:, 0] == approx(0.4)
    assert published["gstar.interval"] == approx((0.38, 0.38 / 0.9))


def test_2a_says_so_when_the_threshold_is_never_reached(ax, run, published):
    fig2.diversity(ax, grounding(run, [0.5, 0.6]))
    assert lines(ax)["95%-retention threshold\nnot reached"].size == 0
    assert not ax.patches
    assert published["gstar"] == "not reached up to $g = 0.5$"


def test_2a_runs_an_unbounded_band_to_the_edge(ax, run, published):
    fig2.diversity(ax, grounding(run, [0.7, 0.95]))
    assert ax.patches[0].get_bbox().intervalx == approx([0.4, ax.get_xlim()[1]])
    assert published["gstar.interval"] == "0.400 to beyond 0.500"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"generations": 100}, "generation 80 or later"),
        ({"dynamics": {"n": 0}}, "`dynamics.n` is 0"),
        ({"truth": {"K": 5}}, "zipf_s"),
    ],
)
def test_2a_refuses_settings_that_do_not_fit(ax, run, settings, message):
    with pytest.raises(PressError, match=message):
        fig2.diversity(ax, grounding(run, [1.0], **settings))


@pytest.mark.filterwarnings("ignore:.*so a gap is left")
def test_3a_takes_its_interval_over_seeds_and_not_rows(ax, run):
    rows = [(0, "base", "overall", h) for h in (0.1, 0.2, 0.3)] + [(1, "base", "overall", 0.4)]
    fig3.seeds(ax, run("seed model metric accuracy", rows))
    assert heights(ax) == approx([0.3])
    assert spans(ax) == approx(np.array([[0.104, 0.496]]))


def test_3b_leaves_a_gap_and_a_warning_for_an_absent_value(ax, run):
    models = {"spec_a": 0.3, "spec_b": 0.4, "merge_soup": 0.5, "merge_ties": 0.6, "moe_oracle": 0.7}
    rows = [(model, metric, h) for model, h in models.items() for metric in fig3.METRICS]
    rows.remove(("merge_soup", "overall", 0.5))
    with pytest.warns(UserWarning, match="no 'overall' value for 'merge_soup'"):
        fig3.routing(ax, run("model metric accuracy", rows))
    assert heights(ax) == [0.4, 0.6, 0.7, 0.4, 0.5, 0.6, 0.7]
    assert [round(bar.get_center()[0]) for bar in ax.patches] == [0, 2, 3, 0, 1, 2, 3]
    assert not ax.collections


@pytest.mark.filterwarnings("ignore:.*so a gap is left")
def test_3b_writes_a_zero_above_the_axis_and_its_bars_differ_in_lightness(ax, run):
    rows = [("merge_soup", "overall", 0.5), ("merge_soup", "worst_family", 0)]
    fig3.routing(ax, run("model metric accuracy", rows))
    (zero,) = ax.texts
    assert zero.get_text() == "0"
    assert zero.get_window_extent().y0 >= ax.bbox.y0
    dark, light = (np.mean(bar.get_facecolor()[:3]) for bar in ax.patches)
    assert light - dark > 0.25


def test_3b_refuses_a_table_with_none_of_its_models(ax, run):
    with pytest.raises(PressError, match="no values for best specialist or merge_soup"):
        fig3.routing(ax, run("model metric accuracy", [("soup", "overall", 0.5)]))


@pytest.mark.parametrize(("grad_cos", "rho"), [([4, 1, 3, 2], -0.4), ([4, 3, 2, 1], -1)])
def test_3d_draws_magnitudes_and_grows_only_if_a_bar_needs_it(ax, published, grad_cos, rho):
    merges = pd.DataFrame(dict.fromkeys(fig3.PREDICTORS, (1, 4, 2, 3)))
    merges = merges.assign(merge_penalty=[1, 2, 3, 4], grad_cos=grad_cos, cross_perf=0)
    with pytest.warns(UserWarning, match="cross_perf or merge_penalty never varies"):
        fig3.predictors(ax, merges)
    assert heights(ax) == approx([0.4, 0.4, -rho, 0.4, 0.4])
    assert ax.get_ylim() == approx((0, max(0.8, -rho)), abs=0.02)
    assert (published["rho.grad_cos"], published["rho.cross_perf"]) == (f"{rho:.2f}", "undefined")


def test_4a_uses_only_ungrounded_uncorrelated_rows(ax, run):
    rows = [(0, 0, 7, 4, 2), (0, 0, 2, 3, 1), (0.1, 0, 2, 9, 9), (0, 1, 3, 9, 9)]
    fig4.survival(ax, run("g rho K_T surviving_max surviving_mean", rows))
    assert lines(ax)["union operator (strongest source)"].tolist() == [[2, 3], [7, 4]]
    assert lines(ax)["output-mean (blending)"].tolist() == [[2, 1], [7, 2]]
    assert ax.get_xticks().tolist() == [2, 7]


def test_5a_subtracts_each_ruggedness_overall_best_parent(ax, run):
    rows = [(2, 0, 5, 6), (2, 0.5, 3, 8), (10, 0, 1, 1)]
    fig5.outbreeding(ax, pd.DataFrame(rows, columns=CROSSES), ())
    assert lines(ax)["$K$=2"].tolist() == [[0, -2], [0.5, -4]]
    assert lines(ax)["$K$=10"].tolist() == [[0, 0]]


def test_5_gives_each_ruggedness_one_marker_in_all_panels(ax):
    all_k = {0, 1, 2, 5}
    fig5.outbreeding(ax, pd.DataFrame([(k, 0, 1, 1) for k in (0, 1, 2)], columns=CROSSES), all_k)
    final = pd.DataFrame({"K": [0, 2, 5], "breadth": 1, "diversity": 1})
    fig5.mate_pool(ax, final, "diversity", all_k)
    marked = {(x.get_label(), x.get_marker()) for x in ax.lines if "K" in x.get_label()}
    assert len(marked) == len({marker for _, marker in marked}) == len(all_k)


def test_5c_divides_row_by_row_in_the_last_generation(ax, run):
    rows = [(1, 0.5, 9, 1, 2, 0), (1, 0.5, 9, 8, 8, 0), (1, 0.5, 8, 0, 1, 0), (1, 0, 9, 1, 1, 0)]
    with pytest.warns(UserWarning, match="off the log axis"):
        final = fig5.last_generation(
            run("K breadth generation best_fitness global_opt diversity", rows)
        )
    fig5.mate_pool(ax, final, "relative_fitness", ())
    assert lines(ax)["$K$=1"].tolist() == [[0.5, 0.75]]
    assert ax.get_xscale() == "log"


def test_6_draws_a_ci_band_for_each_arm_present(ax):
    rows = pd.DataFrame({"arm": "no_sex", "generation": [0, 0, 1, 1], "diversity": [1, 3, 1, 3]})
    fig6.history(ax, rows, "diversity")
    assert list(lines(ax)) == ["no recombination"]
    assert ax.collections[0].get_paths()[0].get_extents().intervaly == approx([0.04, 3.96])


def test_7a_pools_the_parents_and_bands_one_standard_error(ax, run):
    rows = [(0.1, x, 1, y, 0) for x in (0, 5) for y in (1, 3)] + [(0.2, 5, 4, 0, 1)]
    inviable = Figure().subplots()
    fig7.hybrids(
        ax, inviable, run("rho divergence parent_fitness offspring_fitness isolation", rows)
    )
    assert lines(ax)["parents"].tolist() == [[0, 1], [5, 2]]
    assert ax.collections[0].get_paths()[0].get_extents().intervaly == approx([1, 3])
    assert lines(inviable)["0.2"].tolist() == [[5, 1]]
    assert inviable.get_ylim() == (-0.02, 1.02)


def test_7c_draws_the_conditions_present_and_names_the_others(ax, run):
    rows = [("conflict", 4, 3), ("shared", 1, -1), ("shared", 3, 0), ("pilot", 9, 9)]
    with pytest.warns(UserWarning, match="condition 'pilot' is left out"):
        fig7.barriers(ax, run("condition barrier_naive residual_scale", rows))
    assert heights(ax) == [2, 4, -0.5, 3]
    with pytest.raises(PressError, match="`condition` holds only 'pilot'"):
        fig7.barriers(ax, run("condition barrier_naive residual_scale", rows[-1:]))


def test_7f_picks_each_models_own_metric(ax, run):
    rows = [
        ("duration", 1, "parent_a", "strings", 0.9),
        ("duration", 1, "parent_a", "arith", 0.1),
        ("duration", 1, "parent_b", "arith", 0.8),
        ("conflict", 1, "parent_b", "arith", 0.2),
    ]
    with pytest.warns(UserWarning, match="no values for 'merged model'"):
        fig7.accuracies(ax, run("mode x model metric accuracy", rows), "duration", fig7.DURATION)
    drawn = {label: points.tolist() for label, points in lines(ax).items()}
    assert drawn == {"parent A, own task": [[1, 0.9]], "parent B, own task": [[1, 0.8]]}
