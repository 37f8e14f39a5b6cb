"""A script depends on all that it used, and no record or export says more than the paper does."""

import io
import json
import os
import shutil
import tarfile
import zipfile

import pytest
from PIL import Image

from pgfpress import files
from pgfpress.build.plan import Plan
from pgfpress.fingerprints import of_variable
from pgfpress.probe.model import placement_change
from support import Pdf

pytestmark = pytest.mark.xdist_group("other inputs")

SCRIPTS = {
    "download": """
        if not os.path.exists("got.txt"):
            open("got.txt", "w").write("1")
        found = open("got.txt").read()
    """,
    "variable": "found = os.getenv('PATH'), os.environ.get('COHORT'), dict(os.environ)",
    "newest": "found = max(Path('runs').glob('*/n.txt'), key=lambda p: p.stat().st_mtime).exists()",
    "largest": "found = max(entry.stat().st_size for entry in os.scandir('scans'))",
    "walk": "found = [Path(top, 'done').exists() for top, _, _ in os.walk('people')]",
    "shell": "found = os.popen('sh read.sh').read()",
    "threads": "os.environ['OWN'] = '1'; found = os.getenv('OWN'), os.getenv('OMP_NUM_THREADS')",
    "cached": """
        import random
        draws = [lambda: np.random.random(), lambda: np.random.default_rng().random()]
        draws.append(lambda: random.Random().random())
        found = [len({pgfpress.cache(draw)() for _ in range(5)}) for draw in draws]
        assert found == [5, 5, 5]
        for _ in range(5):
            pgfpress.cache(lambda: print("computed"))()
    """,
}
SECRET_FILES = (
    "runs/SECRET1/n.txt",
    "runs/SECRET2/n.txt",
    "scans/SECRET.dcm",
    "people/SECRET/done",
)
FIGURE = """
    import pandas as pd
    ax.plot([1, 2, 3], [1, 987654, 2], "o")
    ax.set(ylim=(0, 3), title=open("title.txt").read())
    fig.savefig("tex/picture.pdf")
    fig.savefig("tex/picture.pgf")
    counts = pd.DataFrame({"n": [876543, 12]}, index=["a", "b"])
    pgfpress.table("counts", counts, {"n": lambda n: ">99" if n > 99 else str(n)})
"""
BODY = r"""
\result{argued} \input{figs/counts.tex} \ifnotes SECRET \fi \input{linked/shown}
\includegraphics[width=3cm]{picture} \includegraphics{photo} \input{picture.pgf}
"""


@pytest.fixture(scope="module")
def built(checkout, tmp_path_factory):
    paper = checkout(tmp_path_factory.mktemp("other") / "paper")
    preamble = r"\usepackage{booktabs}\input{figs/values.tex}\newif\ifnotes"
    paper.manuscript("fig", body=BODY, preamble=preamble)
    for name in (*SECRET_FILES, "SECRET/letter.docx", "store/SECRET.csv", "jobs/SECRET.out"):
        paper.write(name, "A_SECRET")
    paper.write("store/shown.tex", "Shown.")
    (paper.root / "tex/linked").symlink_to("../store")
    exif = Image.Exif()
    exif[315] = "SECRET"
    Image.new("RGB", (9, 9)).save(paper.root / "tex/photo.jpg", exif=exif)
    Image.new("RGB", (9, 9)).save(paper.root / "tex/picture.pdf")
    paper.write("tex/picture.pgf", "")
    paper.write("read.sh", "cat jobs/*.out")
    paper.write("title.txt", "pilot")
    paper.write("pgfpress.toml", '[[run]]\nscript = "argued.py"\nargs = ["ARGUMENT"]')
    paper.write("argued.py", "import pgfpress; pgfpress.value('argued', 1)")
    paper.plot("fig", FIGURE)
    for name, code in SCRIPTS.items():
        path = paper.script(name, code)
        head = "import os\nfrom pathlib import Path\n"
        path.write_text(f"{head}{path.read_text()}\npgfpress.value('{name}', 1)\n")
    paper.edit("figsrc/shell.py", "found =", "pgfpress.depends()\nfound =")
    paper.said = paper.build().said
    return paper


@pytest.fixture(params=["here", "elsewhere"])
def paper(built, tmp_path, request):
    """Elsewhere, only the shared part of each record is known."""
    paper = built.copy(tmp_path / "copy")
    if request.param == "elsewhere":
        shutil.rmtree(paper.project.state / "main/scripts")
    return paper


def stale(paper):
    return {line.partition(":")[0] for line in paper.stale()}


def test_each_input_makes_its_script_stale_and_no_other(paper, monkeypatch):
    expected = set()
    assert stale(paper) == expected and Plan(paper.project).unverified() == []
    monkeypatch.setenv("UNREAD", "1")
    for file, script in {
        "got.txt": "download",
        "runs/SECRET1/n.txt": "newest",
        "scans/SECRET.dcm": "largest",
        "people/SECRET/more": "walk",
        "jobs/SECRET.out": "shell",
    }.items():
        paper.write(file, "other text")
        expected.add(script)
        assert stale(paper) == expected
    monkeypatch.setenv("COHORT", "final")
    assert "variable: the environment variable COHORT changed" in paper.stale()


def test_another_machines_variables_run_no_script(built, tmp_path, monkeypatch):
    paper = built.copy(tmp_path / "copy")
    shutil.rmtree(paper.project.state / "main/scripts")
    monkeypatch.setenv("COHORT", "final")
    assert paper.stale() == []
    (record,) = paper.root.glob(".pgfpress/records/main/*variable*")
    variables = {k: v for k, v in json.loads(record.read_text())["versions"].items() if "$" in k}
    assert variables == {"$COHORT": "absent", "$PATH": of_variable("PATH")}


def test_another_name_for_the_font_file_or_the_language_is_no_change(built):
    state = Plan(built.project).states[0]
    old = state.maker("fig").slots[0]["fig"]
    renamed, larger = old.font._replace(context="cmr10 normal nil"), old.font._replace(size=12.0)
    changes = [
        placement_change(old._replace(font=font), "fig", state.probe, state.elsewhere)
        for font in (renamed, larger)
    ]
    assert changes == ["", "the font at its slot changed from 12.0 to 10.0"]


def test_a_library_that_is_installed_again(built, tmp_path, monkeypatch):
    files.write(tmp_path / f"numpy-{Plan(built.project).versions['numpy']}.dist-info/RECORD", "new")
    monkeypatch.syspath_prepend(tmp_path)
    assert "was installed again, with other files" in built.stale()[0]


def test_an_included_picture_follows_its_data_and_force_computes_again(built, tmp_path):
    assert built.said.count("computed") == 2
    assert "tex/picture.pdf is replaced by what its script now saves; it is backed up" in built.said
    assert "tex/picture.pgf may be stale" in built.said
    paper = built.copy(tmp_path / "copy")
    paper.write("title.txt", "final")
    (paper.root / "tex/picture.pdf").chmod(0o640)
    said = paper.build("fig", "cached", force=True).said
    assert said.count("computed") == 2 and "backed up" not in said
    assert "final" in Pdf(paper.root / "tex/picture.pdf").text()
    assert (paper.root / "tex/picture.pdf").stat().st_mode & 0o777 == 0o640


def test_data_on_another_disk_is_looked_for(checkout, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "pgfpress.build.inputs.portable", lambda path, root: f"<outside the project>/{path.name}"
    )
    paper, data = checkout(tmp_path / "paper"), tmp_path / "x.txt"
    paper.manuscript(body=r"\input{figs/t.tex}", preamble=r"\usepackage{booktabs}")
    table = "import pandas as pd; pgfpress.table('t', pd.DataFrame({'x': [1]}))"
    paper.script("a", f"pgfpress.value('n', open({str(data)!r}).read()); {table}")
    data.write_text("1")
    paper.build()
    shutil.rmtree(paper.project.state / "main/scripts")
    data.unlink()
    assert paper.build().lines == [
        "could not verify t: its script did not find x.txt on this machine"
    ]
    assert paper.stale() == []
    paper.run("export", "data", "--out", "out")
    assert not json.loads((paper.root / "out/provenance.json").read_text())["tables"]["t"][
        "verified"
    ]
    data.write_text("2")
    paper.build()
    assert paper.values() == {"n": "2"}


def unpacked(path):
    """A file's bytes, or the names and contents of all that it holds."""
    if path.name.endswith(".tar.gz"):
        with tarfile.open(path) as archive:
            return b"".join(
                each.name.encode() + archive.extractfile(each).read() for each in archive
            )
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
            return b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    return path.read_bytes()


def test_no_planted_secret_leaves(built, tmp_path):
    built.run("export", "data", "--out", tmp_path / "data")
    built.run("export", "arxiv", "--strip-comments", "--out", tmp_path / "a.tar.gz")
    built.run("export", "overleaf", "--out", tmp_path / "a.zip")
    assert not [name for name in zipfile.ZipFile(tmp_path / "a.zip").namelist() if "SECRET" in name]
    committed = [*built.root.glob(".pgfpress/records/*/*"), *built.figs.iterdir()]
    exported = [*tmp_path.glob("data/*"), tmp_path / "a.tar.gz"]
    assert len(committed) > 10 and len(exported) > 4
    for path in (*committed, *exported):
        for secret in (b"SECRET", b"987654", b"876543", os.environ["PATH"].encode()):
            assert secret not in unpacked(path), path
    assert b"ARGUMENT" not in unpacked(tmp_path / "a.tar.gz")
    assert (tmp_path / "data/counts.csv").read_text().split()[1:] == ["a,>99", "b,12"]
    assert json.loads((tmp_path / "data/provenance.json").read_text())["figures"]["fig"]["verified"]
