import os
import zipfile

import pytest

from overleaf.machine import MAIN
from pgfpress import files
from pgfpress.errors import PressError
from pgfpress.overleaf import archive
from pgfpress.overleaf.archive import export_zip


def exported(machine, out, generated_only=False):
    export_zip(machine.project, out, generated_only=generated_only, say=print)
    with zipfile.ZipFile(out) as held:
        return {name: held.read(name) for name in held.namelist()}


def test_the_zip_holds_the_manuscript_and_has_the_same_bytes_each_time(new):
    new.figure("fig2", "Two", image=b"\x89PNG1")
    new.write("latexmkrc", "$pdf_mode = 1;")
    wanted, out = new.snapshot(), new.folder / "paper.zip"
    new.write("main.log", "litter")
    assert exported(new, out) == wanted
    first = out.read_bytes()
    os.utime(new.folder / "main.tex", (1e9, 1e9))
    exported(new, out)
    assert out.read_bytes() == first


def test_generated_files_alone(new, tmp_path):
    sidecars = new.figure("fig2", "Two", image=b"\x89PNG1")
    new.write("figs/photo.png", b"\x89PNG2")
    names = exported(new, tmp_path / "figs.zip", generated_only=True)
    assert set(names) == {"figs/fig1.pgf", "figs/fig2.pgf", *sidecars}


@pytest.mark.parametrize("out", ["folder.zip", "main.tex"])
def test_it_replaces_nothing_but_a_zip(new, out):
    new.write("folder.zip/keep.txt", "mine")
    before = new.snapshot()
    with pytest.raises(PressError, match=r"--out paper\.zip"):
        exported(new, new.folder / out)
    assert new.snapshot() == before


def test_it_says_what_the_import_skips_and_takes_for_the_main_file(new, tmp_path):
    new.write("paper.tex", MAIN.replace("First", r"\input{terms.gls}"))
    new.write("main.tex", "A part with no class.")
    new.write("letter.tex", r"\documentclass{letter}")
    new.write("terms.gls", "Terms")
    files.write(new.root / "pgfpress.toml", 'main = "tex/paper.tex"')
    export_zip(new.project, tmp_path / "a.zip", generated_only=False, say=new.said.append)
    assert "import skips terms.gls" in new.output
    assert "would not compile on Overleaf: File `terms.gls' not found" in new.output
    assert "will take letter.tex for the main document: choose paper.tex" in new.output


def test_a_zip_over_the_limit_is_refused(new, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "ZIP_BYTES", 2**20)
    new.write("scan.png", os.urandom(2**20))
    with pytest.raises(PressError, match=r"no upload over 1 MiB\n.*scan\.png \(1\.0 MiB\)"):
        exported(new, tmp_path / "a.zip")
    assert not (tmp_path / "a.zip").exists()


def test_behind_a_link_only_what_the_paper_reads_is_shared(new, tmp_path):
    sources = {"summary.tex": r"\input{data/row}", "row.tex": "Row.", "people.csv": "secret"}
    for name, text in (sources | {"notes.tex": "See {data/people.csv}."}).items():
        files.write(tmp_path / "data" / name, text)
    (new.folder / "data").symlink_to(tmp_path / "data")
    new.write("main.tex", MAIN.replace("First", r"\input{data/summary.tex}"))
    linked = {name for name in exported(new, tmp_path / "a.zip") if name.startswith("data/")}
    assert linked == {"data/summary.tex", "data/row.tex"}
