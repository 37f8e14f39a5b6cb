import hashlib
import json

import openpyxl
import pytest

pytestmark = pytest.mark.xdist_group("submission")


@pytest.fixture(scope="module")
def exported(built, tmp_path_factory):
    out = tmp_path_factory.mktemp("data")
    return out, built.run("export", "data", "--out", out)


def test_tables_hold_what_was_drawn(exported):
    out, _ = exported
    assert (out / "lines.csv").read_text().splitlines() == [
        "panel,series,x,y,low,high",
        r"A,see \ref{fig:map},1,4,2,6",
        r"A,see \ref{fig:map},2,4.5,2.5,6.5",
        r"A,see \ref{fig:map},3,5,3,7",
        f"B,,'=1+1,{1 / 3},{1 / 3 - 0.25},{1 / 3 + 0.25}",
        "B,,b,2,1.75,2.25",
    ]
    book = openpyxl.load_workbook(out / "source-data.xlsx")
    assert book.sheetnames == ["Figure 1A", "Figure 1B", "Figure 2", "extra"]
    assert list(book["Figure 1B"].values)[:2] == [
        ("series", "Group", "Mass (g)", "low", "high"),
        (None, "=1+1", 1 / 3, 1 / 3 - 0.25, 1 / 3 + 0.25),
    ]


def test_a_table_that_the_script_gives_keeps_its_columns(exported):
    out, _ = exported
    assert (out / "map.panel-A.csv").read_text() == "site,depth\nnorth,1.5\nsouth,\n"
    book = openpyxl.load_workbook(out / "source-data.xlsx")
    assert list(book["Figure 2"].values)[:2] == [("site", "depth"), ("north", 1.5)]


def test_a_supplements_figure_is_there_and_the_rest_is_named(exported):
    out, said = exported
    assert (out / "extra.csv").read_text().endswith("A,,7,8,,\n")
    assert not (out / "spare.csv").exists()
    for line in ("spare: left out", "scheme: not covered"):
        assert line in said


def test_provenance(exported, built):
    figures = json.loads((exported[0] / "provenance.json").read_text())["figures"]
    assert {name: entry["document"] for name, entry in figures.items()} == {
        **dict.fromkeys(("lines", "map", "scheme"), "tex/paper.tex"),
        "extra": "si/si.tex",
    }
    assert figures["lines"]["script"] == "figsrc/all.py"
    assert figures["lines"]["inputs"] == {
        name: hashlib.sha256((built.root / name).read_bytes()).hexdigest()
        for name in ("figsrc/all.py", "results/table.txt", "templates/scheme.j2")
    }


def test_a_second_export_has_the_same_bytes(exported, built, tmp_path):
    built.run("export", "data", "--out", tmp_path)
    one, other = ({p.name: p.read_bytes() for p in d.iterdir()} for d in (exported[0], tmp_path))
    assert one == other


def test_a_random_or_a_stale_figure_is_refused(paper):
    paper.manuscript("noise")
    paper.plot("noise", "ax.plot(np.random.default_rng().random(9))")
    paper.run()
    assert "Seed its random numbers" in paper.run("export", "data", "--out", "out", code=1)
    paper.plot("noise")
    outs = {"data": "out", "journal": "out", "arxiv": "out.tar.gz", "overleaf": "out.zip"}
    for kind, out in outs.items():
        assert "stale" in paper.run("export", kind, "--out", out, code=1)
    assert not list(paper.root.glob("out*"))
