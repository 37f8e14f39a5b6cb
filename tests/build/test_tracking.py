"""A figure is rebuilt when something that it depends on changed in content."""

import contextlib
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from pgfpress import build
from pgfpress.tex import process
from support import Paper

pytestmark = pytest.mark.xdist_group("tracking")


def frame(x):
    return pd.DataFrame({"x": [x]})


def database(path, x):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        frame(x).to_sql("t", connection, if_exists="replace")


def text(path, x):
    path.write_text(f"x = {x}")


def parquet(path, x):
    frame(x).to_parquet(path)


# By script: the file that it reads, how that is written, and the expression that reads it.
READERS = {
    "plain": ("a.txt", text, "open(P).read()"),
    "csv": ("a.csv", lambda p, x: frame(x).to_csv(p), "pd.read_csv(P)"),
    "parquet": ("a.parquet", parquet, "pd.read_parquet(P)"),
    "partitions": ("parts/k=1/0.parquet", parquet, "pd.read_parquet('data/parts')"),
    "arrow": ("b.parquet", parquet, "pq.ParquetFile(P).read()"),
    "dataset": ("c.parquet", parquet, "import pyarrow.dataset as ds; ds.dataset([P]).to_table()"),
    "mapped": ("b.txt", text, "import pyarrow as pa; pa.OSFile(P).read(); pa.memory_map(P)"),
    "feather": ("a.feather", lambda p, x: frame(x).to_feather(p), "pd.read_feather(P)"),
    "npy": ("a.npy", lambda p, x: np.save(p, x), "np.load(P, mmap_mode='r')"),
    "pillow": ("a.png", lambda p, x: Image.new("L", (2, 2), x).save(p), "plt.imread(P)"),
    "sqlite": ("a.db", database, "sqlite3.connect(P).execute('select * from t')"),
    "style": ("a.mplstyle", lambda p, x: p.write_text(f"font.size: {x}"), "plt.style.use(P)"),
    "helper": ("../figsrc/_helper.py", text, "import _helper"),
    "declared": ("c.txt", text, "pgfpress.depends(P)"),
    "argument": ("d.txt", text, "subprocess.run(['cat', P], capture_output=True)"),
    "forked": (
        "f.npy",
        lambda p, x: np.save(p, x),
        "from multiprocessing import get_context\n"
        "get_context('fork').Pool(2).map(np.load, ['data/' + chr(102) + '.npy'])",
    ),
    "moved": ("e.txt", text, "os.chdir('data'); open('e.txt').read()"),
}
OTHERS = {
    "globbed": "import glob; glob.glob('data/run*.dat')",
    "pathglob": "from pathlib import Path; list(Path('data').glob('trial*.dat'))",
    "listed": "os.listdir('data/parts')",
    "optional": "os.path.exists('data/optional.txt')",
    "hidden": "subprocess.run('cat results/*/* > /dev/null', shell=True)",
    "scratch": "os.makedirs('out', exist_ok=True); open('out/t', 'w').close(); open('out/t')",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    paper = Paper(tmp_path_factory.mktemp("tracking") / "pápér one")
    paper.manuscript("fig", body="Prose.", preamble=r"\input{figs/values.tex}")
    paper.write("results/run/raw.bin", b"1")
    paper.plot(
        "fig", r"ax.imshow([[1, 2]]); ax.set_xlabel(r'a \later'); ax.plot(list({'p', 'q', 'r'}))"
    )
    head = "import os, sqlite3, subprocess, pandas as pd, pyarrow.parquet as pq\n"
    for name, (file, write, code) in READERS.items():
        (paper.root / "data" / file).parent.mkdir(parents=True, exist_ok=True)
        write(paper.root / "data" / file, 1)
        OTHERS[name] = f"P = 'data/{file}'; {code}"
    for name, code in OTHERS.items():
        paper.script(f"uses_{name}", f"{head}{code}\npgfpress.value('{name}', 1)")
    assert "warning" not in paper.run()
    return paper


@pytest.fixture
def paper(built, tmp_path):
    """A copy in another folder, where everything is still fresh."""
    shutil.copytree(built.root, tmp_path / "copy")
    return Paper(tmp_path / "copy")


def stale(paper):
    found = build.stale(paper.project)
    return {entry.figures[0].removeprefix("uses_"): "; ".join(entry.reasons) for entry in found}


def contents(paper):
    return {path.name: path.read_bytes() for path in paper.figs.iterdir()}


@pytest.mark.parametrize("name", READERS)
def test_a_changed_input_makes_its_reader_stale_and_no_other(paper, name):
    file, write, _ = READERS[name]
    path = paper.root / "data" / file
    before = path.stat()
    write(path, 2)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert stale(paper) == {name: f"{os.path.normpath('data/' + file)} changed"}


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("data/run2.dat", {"globbed"}),
        ("data/trial1.dat", {"pathglob"}),
        ("data/parts/k=2/0.parquet", {"listed", "partitions"}),
        ("data/optional.txt", {"optional"}),
        ("results/run/raw.bin", {"hidden", "argument"}),  # they start other programs
        ("matplotlibrc", {"fig", *OTHERS, *READERS}),
        ("data/notes.txt", set()),
        ("figsrc/_unused.py", set()),
        ("out/t", set()),
    ],
)
def test_a_new_file(paper, file, expected):
    paper.write(file, "new")
    assert stale(paper).keys() == expected


def test_a_touch_or_an_edit_to_the_prose_runs_no_script(paper, monkeypatch):
    for path in paper.root.rglob("*"):
        path.touch()
    paper.edit("tex/main.tex", "Prose.", r"More prose. \section{New} \newcommand\other{x}")
    started, start = [], process.start
    monkeypatch.setattr(process, "start", lambda c, **kw: (started.append(c[0]), start(c, **kw))[1])
    assert stale(paper) == stale(paper) == {}
    assert started.count("pdflatex") == 1
    assert paper.run() == "everything is up to date\n"


def test_another_tex_installation_is_asked_again(paper, tmp_path):
    other = tmp_path / "bin" / "pdflatex"
    other.parent.mkdir()
    other.write_text(f'#!/bin/sh\ntouch "$0.ran"\nexec {shutil.which("pdflatex")} "$@"\n')
    other.chmod(0o755)
    env = {"PATH": f"{other.parent}{os.pathsep}{os.environ['PATH']}"}
    assert paper.run("status", env=env) == "everything is up to date\n"
    assert other.with_suffix(".ran").exists()


def test_a_macro_that_a_label_names_comes_to_life(paper):
    paper.edit("tex/main.tex", "Prose.", r"\newcommand\later{now}")
    assert stale(paper) == {"fig": r"the manuscript now defines \later"}
    paper.run()
    assert "anow" in paper.typeset().text()
    paper.edit("tex/main.tex", "{now}", "{much later}")
    assert re.fullmatch(r"a label now sets differently .*: .*\\later.*", stale(paper)["fig"])


def test_a_library_upgrade(paper, tmp_path):
    (tmp_path / "site" / "numpy-99.0.dist-info").mkdir(parents=True)
    said = paper.run("status", code=1, env={"PYTHONPATH": str(tmp_path / "site")})
    assert f"stale fig: numpy changed from {np.__version__} to 99.0" in said


def test_edited_and_deleted_outputs_come_back_and_edits_are_kept(paper):
    good = contents(paper)
    paper.edit("tex/figs/fig.pgf", "\\endgroup", "% mine\n\\endgroup")
    (paper.figs / "values.tex").unlink()
    next(paper.figs.glob("*.png")).unlink()
    assert "tex/figs/fig.pgf was edited" in stale(paper)["fig"]
    backup = re.search(r"was edited by hand; it is backed up as (.*)", paper.run())[1]
    assert "% mine" in (paper.root / backup).read_text()
    assert contents(paper) == good


def test_outputs_of_a_removed_script_go_and_others_stay(paper):
    paper.write("tex/figs/photo-0123456789.png", b"mine")
    paper.write("tex/figs/drawn.pgf", "% mine")
    for name in ("fig", "uses_csv"):
        (paper.root / f"figsrc/{name}.py").unlink()
    assert "inputs figs/fig.pgf, which no script makes" in paper.run()
    assert contents(paper).keys() == {"photo-0123456789.png", "drawn.pgf", "values.tex"}
    assert b"{csv}" not in contents(paper)["values.tex"]
    assert "removed 1 generated" in paper.run("clean")
    assert contents(paper).keys() == {"photo-0123456789.png", "drawn.pgf"}


@pytest.mark.parametrize(
    "env",
    [{"PYTHONHASHSEED": "5", "LC_ALL": "POSIX", "TZ": "Asia/Tokyo"}, {"PGFPRESS_START": "spawn"}],
)
def test_the_same_bytes_anywhere(paper, env):
    good = contents(paper)
    for folder in ("build", ".pgfpress"):
        shutil.rmtree(paper.root / folder)
    (paper.figs / "fig.pgf").unlink()
    said = paper.run("fig", "uses_csv.py", "-j", "1", env=env, cwd=paper.figs)
    assert said.count("building") == 2
    assert contents(paper) == good  # the values of the scripts that did not run included


def test_a_bare_latexmk_warns_of_stale_figures(paper):
    for name in ("latexmkrc", "build.py"):
        shutil.copy(Path(__file__).parents[2] / name, paper.root)
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def latexmk():
        return subprocess.run(["latexmk"], cwd=paper.root, env=env, capture_output=True, check=True)

    assert b"stale" not in latexmk().stderr
    paper.write("data/a.txt", "other")
    assert b"stale uses_plain: data/a.txt changed" in latexmk().stderr
