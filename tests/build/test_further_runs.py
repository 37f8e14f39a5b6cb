"""A script that has to run more than once in a build."""

import contextlib

import pytest

from pgfpress import files
from pgfpress.build.plan import Plan
from pgfpress.build.runner import Runner, Task

# The figure "small" is input at two widths, and the second gets a run of its own.
BODY = r"\result{n} \par\input{figs/small.pgf}\par\parbox{2in}{\input{figs/small.pgf}}"
DRAW = """
    import os, warnings
    n = {number}
    print("analysing")
    warnings.warn("look out")
    pgfpress.value("n", str(n))
    for name in {names}:
        plt.figure(figsize=(3, 1)).text(0.1, 0.5, f"is{{n}}.")
        plt.savefig(name + ".pgf")
"""


@pytest.fixture
def paper(checkout, tmp_path):
    paper = checkout(tmp_path / "paper")
    paper.write("pgfpress.toml", 'fit = "exact"\n[figures.small]\nfit = "scale"')
    values = r"\input{figs/values.tex}"
    paper.manuscript("fig", body=BODY, preamble=values, documentclass="[12pt]{article}")
    return paper


def test_an_unseeded_script_draws_the_same_data_in_every_run(paper):
    number = "np.random.default_rng().integers(10**9) + np.random.randint(10**9)"
    paper.script("fig", DRAW.format(number=number, names=["fig", "small"]))
    said = paper.build().said
    assert (said.count("analysing"), said.count("look out")) == (1, 1)
    assert paper.typeset().text().count(f"is{paper.values()['n']}.") == 3


def test_figures_from_runs_with_different_numbers_are_refused(paper):
    paper.script("fig", DRAW.format(number="os.getpid()", names=["fig", "small"]))
    assert "gave another value of n when it was run again" in paper.build(ok=False).said
    assert not list(paper.figs.glob("*.pgf"))


def test_a_script_runs_once_whatever_size_of_text_its_figures_get(paper):
    sizes = r"\input{figs/small.pgf}\par{\footnotesize\parbox{1in}{\input{figs/fig.pgf}}}"
    paper.manuscript(body=sizes, documentclass="[12pt]{article}")
    paper.write("pgfpress.toml", "")
    logging = "    open('log.txt', 'a').write('x')\n"
    paper.script("fig", DRAW.format(number=1, names=["fig", "small"]) + logging)
    paper.build()
    assert (paper.root / "log.txt").read_text() == "x"


def test_siblings_agree_within_one_build_and_in_an_export(checkout, tmp_path):
    paper = checkout(tmp_path)
    box = r"\begin{minipage}{2.2in}\input{figs/%s.pgf}\end{minipage}"
    paper.manuscript(body=rf"\begin{{figure}}{box % 'a'}{box % 'b'}\caption{{C.}}\end{{figure}}")
    for name, label in (("a", "y"), ("b", "two\\nlines")):
        draw = f"plt.figure(figsize=(8, 6)); plt.plot([1, 2]); plt.ylabel('{label}')"
        paper.script(name, f"{draw}\nprint('said')\nplt.savefig('{name}.pgf')")
    report = paper.build()
    assert len(report.ran) > 2 and report.said.count("printed: said") == 2
    plan = Plan(paper.project)
    assert plan.stale() == []
    script = report.ran[-1]
    (name,) = plan.states[0].records[script].agreed
    with contextlib.closing(Runner(plan.project)) as runner:
        ((_, result, _),) = runner.run(plan, [Task(plan.project.paper, script)])
    assert result.outputs[name].content == (paper.figs / f"{name}.pgf").read_bytes()


def test_a_bad_name_costs_no_other_script_its_figure(paper):
    names = {"a": "图" * 75, "b": "fig", "c": "Fig", "d": "e\u0301", "e": "\u00e9"}
    for script, name in names.items():
        paper.script(script, f"plt.figure().savefig('{name}.pgf')")
    said = paper.build(ok=False).said
    assert "图图" in said and said.count("for one file") == 2
    assert sorted(files.folded(path.stem) for path in paper.figs.glob("*.pgf")) == ["fig", "\u00e9"]


def test_a_script_that_adds_to_its_own_log_in_every_run_comes_to_rest(paper):
    log = paper.write("log.txt", "")
    keeping = "    old = open('log.txt').read(); open('log.txt', 'w').write(old + 'x')\n"
    paper.script("fig", DRAW.format(number=1, names=["fig", "small"]) + keeping)
    paper.build()
    assert len(log.read_text()) > 1
    assert "up to date" in paper.run("build")
    log.write_text("edited")
    assert "log.txt" in paper.run("status", code=1)
