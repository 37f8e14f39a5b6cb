import os
import zipfile

import pytest

from pgfpress.errors import PressError
from pgfpress.overleaf.archive import export_zip


def exported(machine, out, generated_only=False):
    export_zip(machine.project, out, generated_only=generated_only, say=print)
    with zipfile.ZipFile(out) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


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
