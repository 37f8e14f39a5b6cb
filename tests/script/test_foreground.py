"""A figure script under plain Python, and under `pgfpress run`."""

import os
import subprocess
import sys

import pytest

from pgfpress import build
from support import Paper

pytestmark = pytest.mark.xdist_group("foreground")

DRAW = """
import matplotlib.pyplot as plt
figure, axes = plt.subplots(figsize=(3.3, 2.4), layout="constrained")
axes.plot([1, 3, 2], label="Curve")
axes.set(title="Title", xlabel="Hours")
axes.legend()
"""
PLAIN = f"""
import pgfpress
{DRAW}
figure.savefig("a.pgf")
figure.savefig("a.png")
other, axes = plt.subplots(figsize=(3.3, 2.4))
axes.set_xlabel(r"$\\gene$")
other.tight_layout()
other.savefig("b.pgf")
pgfpress.template("box.j2", "box")
pgfpress.value("answer", 42)
"""


def python(paper, *args, cwd="", code=0, stdin=""):
    done = subprocess.run(
        [sys.executable, *args],
        cwd=paper.root / cwd,
        env={**os.environ, "MPLBACKEND": "agg"},
        input=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    assert done.returncode == code, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    paper = Paper(tmp_path_factory.mktemp("foreground"))
    preamble = r"\usepackage{times}\newcommand\gene{\mathrm{lacZ}}\input{figs/values.tex}"
    body = r"\footnotesize\result{answer}\input{figs/box.tikz}\newpage"
    paper.manuscript("a", "b", body=body, preamble=preamble)
    paper.write("templates/box.j2", r"\fbox{Box}")
    paper.write("figsrc/a.py", PLAIN)
    paper.said = python(paper, "a.py", cwd="figsrc")
    paper.pdf = paper.typeset()
    return paper


def test_plain_python_fills_figs_in_the_papers_font(paper):
    assert paper.pdf.text(0) == "42Box"
    assert "lacZ" in paper.pdf.text(2)
    letters = [glyph for glyph in paper.pdf.glyphs(1) if glyph.text.isalpha()]
    assert len(letters) == len("CurveTitleHours")
    assert {(round(g.size), "NimbusRom" in g.font) for g in letters} == {(8, True)}
    assert sorted(os.listdir(paper.root / "figsrc")) == ["a.png", "a.py"]
    assert "figsrc/a.py" in {entry.script for entry in build.stale(paper.project)}


def test_other_scripts_and_formats_stay_matplotlibs(paper):
    paper.write(
        "other/experiment.py",
        "import pgfpress\nfrom matplotlib.backend_bases import FigureCanvasBase as Canvas\n"
        f"pgfpress.value('other', 1)\n{DRAW}\nfigure.savefig('a.png')\n"
        "assert Canvas.print_figure.__module__ == Canvas.__module__",
    )
    assert python(paper, "experiment.py", cwd="other") == ""
    assert (paper.root / "other/a.png").read_bytes() == (paper.root / "figsrc/a.png").read_bytes()


def test_run_has_arguments_input_and_a_debugger(paper):
    paper.write(
        "figsrc/c.py",
        f"import sys{DRAW}axes.set_title(input() + sys.argv[1])\nbreakpoint()\n"
        "figure.savefig('c.png')\nassert open('c.png', 'rb').read(4) == b'\\x89PNG'",
    )
    command = ("-P", "-m", "pgfpress", "run", "c", "--", "--pdb")
    said = python(paper, *command, stdin="Typed\np 6 * 7007\nc\n")
    assert "42042" in said
    assert "Typed" in (paper.figs / "c.pgf").read_text()
    assert "wrote tex/figs/c.pgf" in said


def test_run_shows_the_whole_traceback_and_can_stop_there(paper):
    paper.write("figsrc/d.py", "import json\ndef load(text):\n    json.loads(text)\nload('{' * 2)")
    command = ("-P", "-m", "pgfpress", "run", "figsrc/d.py", "--pdb")
    said = python(paper, *command, stdin="p s + 'seen'\nq\n", code=1)
    assert 'Traceback (most recent call last):\n  File "' + str(paper.root / "figsrc/d.py") in said
    assert "in raw_decode" in said
    assert "{{seen" in said


def test_run_suggests_the_nearest_script(paper):
    paper.write("figsrc/growth.py", "")
    assert "Did you mean 'growth'?" in paper.run("run", "grwoth", code=1)


def test_plain_python_reads_the_runs_of_the_scripts_own_project(paper):
    paper.write("results/seed1/results.csv", "score\n11\n")
    paper.write("elsewhere/pgfpress.toml", "")
    paper.write("elsewhere/tex/main.tex", (paper.root / "tex/main.tex").read_text())
    paper.write("elsewhere/results/seed1/results.csv", "score\n99\n")
    paper.write("figsrc/e.py", "import pgfpress\nprint(pgfpress.runs('seed*')['score'].sum())")
    assert python(paper, "../figsrc/e.py", cwd="elsewhere").strip() == "11"
