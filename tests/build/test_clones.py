"""Records travel through git: a clone, a pull and a merge cost only the work that they cause."""

import hashlib
import json
import shutil

import pytest

from pgfpress import generated
from pgfpress.build import advice
from pgfpress.build.plan import Plan, require_fresh
from pgfpress.build.runner import Runner, Task

pytestmark = pytest.mark.xdist_group("clones")

NOTEBOOK = {
    "nbformat": 4,
    "nbformat_minor": 4,
    "metadata": {},
    "cells": [
        {"cell_type": "markdown", "metadata": {}, "source": "Prose."},
        {
            "cell_type": "code",
            "metadata": {},
            "execution_count": None,
            "outputs": [],
            "source": ["import pgfpress\n", "pgfpress.value('cell', 7)"],
        },
    ],
}
CONFIG = """
    scripts = ["figsrc", "notes.ipynb"]
    [[run]]
    script = "tools/count.py"
    args = ["one", 1]
    cwd = "tools"
    [[run]]
    script = "tools/count.py"
    args = ["two", "2 "]
    cwd = "tools"
"""


@pytest.fixture(scope="module")
def origin(checkout, tmp_path_factory):
    top = tmp_path_factory.mktemp("clones")
    paper = checkout(top / "origin")
    preamble = r"\input{figs/values.tex}\newcommand\gene{lac}"
    paper.manuscript("fig", body=r"Prose. \input{score}", preamble=preamble)
    paper.write(".gitignore", "build/\nraw/\n")
    paper.write("pgfpress.toml", CONFIG)
    paper.write("notes.ipynb", json.dumps(NOTEBOOK))
    paper.write("tools/step.txt", "10")
    paper.write(
        "tools/count.py",
        "import sys, pgfpress\n"
        "pgfpress.value(sys.argv[1], int(open('step.txt').read()) * len(sys.argv[2]))",
    )
    paper.write("data/n.txt", "1\n")
    paper.write("data/runs/a.csv", "1\n")
    paper.write("data/runs/b.csv", "2\n")
    (top / "beside.txt").write_text("5")
    paper.plot(
        "fig",
        """
        n = int(open("data/n.txt").read())
        ax.set_title(f"n is {n}")
        pgfpress.value("n", n)
        open("tex/score.tex", "w").write("Score 96.")
        """,
    )
    paper.script("runs", "import glob\npgfpress.value('runs', len(glob.glob('data/runs/*.csv')))")
    paper.script("far", f"pgfpress.value('far', int(open({str(top / 'beside.txt')!r}).read()))")
    paper.build()
    paper.git("init", "-q")
    paper.commit()
    return paper


@pytest.fixture
def clone(origin, request):
    """Clones lie beside the origin, as the file outside the project does."""
    made = []

    def make(*options):
        folder = origin.root.with_name(f"{request.node.originalname}-{len(made)}")
        made.append(origin.clone(folder, *options))
        return made[-1]

    yield make
    for paper in made:
        shutil.rmtree(paper.root)


def pull(paper, other):
    paper.git("pull", "-q", "--no-rebase", "--no-edit", other.root, "HEAD")


def test_runs_and_notebooks_each_have_a_record(origin, clone):
    assert origin.values() == {
        "cell": "7",
        "far": "5",
        "n": "1",
        "one": "10",
        "runs": "2",
        "two": "20",
    }
    paper = clone()
    paper.edit("notes.ipynb", "Prose.", "Other prose.")
    paper.edit("notes.ipynb", "null", "12")
    assert paper.stale() == []
    paper.edit("notes.ipynb", "7)", "8)")
    paper.edit("pgfpress.toml", '"2 "', '"222"')
    assert sorted(paper.build().ran) == ["notes.ipynb", "tools/count.py two 222 (in tools)"]
    assert [paper.values()[name] for name in ("cell", "one", "two")] == ["8", "10", "30"]


@pytest.mark.parametrize("options", [(), ("--config", "core.autocrlf=true")], ids=["LF", "CRLF"])
def test_a_fresh_clone_runs_no_script_and_stays_clean(clone, options):
    paper = clone(*options)
    assert (b"\r\n" in (paper.figs / "values.tex").read_bytes()) == bool(options)
    report = paper.build()
    assert (report.ran, report.said, paper.git("status", "--porcelain")) == ([], "", "")
    paper.write("data/n.txt", "2\n")
    assert paper.stale() == ["fig: data/n.txt changed"]


def test_a_forced_build_elsewhere_changes_no_committed_byte(origin, clone):
    paper = clone()
    assert len(paper.build(force=True).ran) == 6
    assert paper.git("status", "--porcelain") == ""
    records = "".join(path.read_text() for path in paper.root.glob(".pgfpress/records/*/*"))
    assert '"file:../beside.txt"' in records
    assert ":/" not in records and str(origin.root.parent) not in records


def test_versions_only_advise_in_a_record_from_elsewhere(clone, tmp_path, monkeypatch):
    paper = clone()
    paper.build("runs", force=True)
    (tmp_path / "matplotlib-99.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    (only,) = paper.stale()
    assert only.startswith("runs: matplotlib changed from")
    assert "other versions (matplotlib" in advice.other_versions(Plan(paper.project))


def test_a_package_counts_only_if_it_changes_a_label(clone):
    paper = clone()
    paper.edit("tex/main.tex", "{pgf}", r"{pgf}\usepackage{booktabs,url}")
    assert paper.stale() == []
    paper.edit("tex/main.tex", "{pgf}", r"{pgf}\usepackage{mathptmx}")
    assert paper.stale()[0].startswith("fig: the font at its slot changed")


def test_the_fit_and_the_journal_are_inputs_of_figures_alone(clone):
    paper = clone()
    paper.write("pgfpress.toml", CONFIG + '[figures.fig]\nfit = "scale"')
    assert paper.stale() == ["fig: the fit setting changed"]
    paper.write("pgfpress.toml", f'journal = "nature"{CONFIG}[figures.other]\nfit = "scale"')
    assert paper.stale() == ["fig: the journal setting changed"]


def test_values_of_different_scripts_merge_and_nothing_runs(clone):
    ours, theirs = clone(), clone()
    ours.write("data/n.txt", "4\n")
    ours.script("new1", "pgfpress.value('new1', 'text')")
    said = ours.build().lines
    assert [line for line in said if line.startswith("value")] == ["value n changed from 1 to 4"]
    theirs.write("tools/step.txt", "11")
    theirs.script("new2", "pgfpress.value('new2', -1)")
    theirs.build()
    for paper in (ours, theirs):
        paper.commit()
    pull(ours, theirs)
    assert generated.read_stamp((ours.figs / "values.tex").read_bytes()).intact
    assert (ours.build().ran, ours.git("status", "--porcelain")) == ([], "")
    assert [ours.values()[name] for name in ("n", "one", "new1", "new2")] == [
        "4",
        "11",
        "text",
        "−1",
    ]


def test_a_record_that_two_people_changed_merges_and_is_not_trusted(clone):
    ours, theirs = clone(), clone()
    ours.edit("figsrc/runs.py", "len(", "len(sorted(")
    ours.edit("figsrc/runs.py", "')))", "'))[:2]))")
    theirs.git("mv", "data/runs/b.csv", "data/runs/c.csv")
    for paper in (ours, theirs):
        paper.build()
        paper.commit()
    pull(ours, theirs)
    assert ours.stale() == ["runs: not built yet"]


def test_a_pulled_label_is_measured_in_this_manuscript(clone):
    ours, theirs = clone(), clone()
    ours.edit("tex/main.tex", "{lac}", "{a much longer name}")
    assert ours.stale() == []
    theirs.edit("figsrc/fig.py", "n is {n}", "n is {n} \\\\gene")
    theirs.build()
    for paper in (ours, theirs):
        paper.commit()
    pull(ours, theirs)
    (only,) = ours.stale()
    assert only.startswith("fig: a label now sets differently in the manuscript")


def test_a_pulled_value_stays_with_its_figure_even_without_records(clone):
    ours, theirs = clone(), clone()
    theirs.write("data/n.txt", "222\n")
    theirs.build()
    theirs.git("checkout", ".pgfpress")
    theirs.commit()
    pull(ours, theirs)
    ours.write("data/runs/c.csv", "3\n")
    assert ours.build("runs").ran == ["figsrc/runs.py"]
    assert (ours.values()["n"], ours.values()["runs"]) == ("222", "3")


def test_a_clone_without_the_raw_data(clone):
    author = clone()
    author.write("raw/a.dat", "1")
    author.script("raw", "import glob\npgfpress.value('raw', len(glob.glob('raw/*.dat')))")
    author.build()
    author.commit()
    paper = clone()
    pull(paper, author)
    report = paper.build()
    assert (report.ran, report.lines) == ([], ["could not verify raw: raw/*.dat is not here"])
    plan = require_fresh(paper.project)
    runner = Runner(paper.project)
    ((_, result, _),) = runner.run(plan, [Task(paper.project.paper, "figsrc/raw.py")])
    runner.close()
    assert "raw/*.dat is not here" in str(result.errors[0])

    paper.edit("figsrc/raw.py", "import glob", "import glob  # an edit")
    assert "cannot be built here, since raw/*.dat is missing" in paper.build(ok=False).said
    assert paper.values()["raw"] == "1"  # and not the count of an empty folder
    paper.git("checkout", "figsrc")

    paper.write("raw/b.dat", "1")
    assert len(paper.stale()) == 1
    (paper.root / "raw/b.dat").rename(paper.root / "raw/a.dat")
    assert paper.build().lines == []
    (paper.root / "raw/a.dat").unlink()
    assert paper.stale() == ["raw: a file was removed from raw/*.dat"]


def test_a_script_may_make_again_an_ignored_file_that_it_read(clone):
    author = clone()
    author.write("raw/sum.txt", "3")
    make = "import os\nos.makedirs('raw', exist_ok=True)\nif not os.path.exists('raw/sum.txt'):\n"
    make += "    open('raw/sum.txt', 'w').write('3')\n"
    author.script("sum", make + "pgfpress.value('sum', open('raw/sum.txt').read())")
    author.build()
    author.commit()
    paper = clone()
    pull(paper, author)
    paper.edit("figsrc/sum.py", "'sum'", "'total'")
    paper.build()
    assert paper.values()["total"] == "3"


def test_data_that_git_deleted_is_a_change_and_an_lfs_pointer_is_not(clone):
    paper = clone()
    paper.git("rm", "-q", "data/runs/b.csv")
    paper.commit()
    digest = hashlib.sha256(b"1\n").hexdigest()
    paper.write("data/n.txt", f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\n")
    plan = Plan(paper.project)
    assert [entry.script for entry in plan.stale()] == ["figsrc/runs.py"]
    assert [str(entry) for entry in plan.unverified()] == ["fig: data/n.txt is not here"]


def test_data_that_git_deleted_behind_a_link_is_a_change(clone):
    author, paper = clone(), clone()
    (author.root / "data/latest").symlink_to("runs")
    author.script("linked", "import glob\npgfpress.value('k', len(glob.glob('data/latest/*')))")
    author.build()
    author.commit()
    pull(paper, author)
    paper.git("rm", "-q", "data/runs/b.csv")
    assert "linked: a file was removed from data/latest/*" in paper.stale()


def test_a_file_that_a_script_writes_and_the_paper_inputs_is_an_output(clone):
    paper = clone()
    paper.write("tex/score.tex", "Score 99.")
    assert paper.stale() == ["fig: tex/score.tex was edited"]
    paper.build()
    (backup,) = paper.root.glob(".pgfpress/backups/score-*")
    assert (backup.read_text(), (paper.root / "tex/score.tex").read_text()) == (
        "Score 99.",
        "Score 96.",
    )
    (paper.root / "tex/score.tex").unlink()
    assert paper.stale() == ["fig: tex/score.tex was deleted"]
    paper.edit("figsrc/fig.py", 'open("tex/score.tex", "w")', 'open("unread.txt", "w")')
    assert "inputs tex/score.tex, which figsrc/fig.py no longer writes" in paper.build().said


def test_a_copy_of_a_figure_is_backed_up_before_it_goes(clone):
    paper = clone()
    content = (paper.figs / "fig.pgf").read_bytes()
    for command in (paper.build, lambda: paper.run("clean")):
        paper.write("tex/figs/submitted.pgf", content)
        command()
        (backup,) = paper.root.glob(".pgfpress/backups/*.pgf")
        assert (backup.name.partition("-")[0], backup.read_bytes()) == ("submitted", content)
        backup.unlink()
