"""A new paper, from the package as users install it."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from pgfpress.adopt.init import init
from support import Paper, Pdf

CHECKOUT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def contents(folder):
    paths = (p for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def repository(folder):
    """The package and some of the paper, as a repository of their own."""
    for name in ("src", "figsrc", "templates", "results/E2"):
        shutil.copytree(CHECKOUT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "All"]):
        subprocess.run([*git, *words], cwd=folder, check=True)
    return folder


def test_wheel_and_git_url_both_give_a_paper(tmp_path, latexmk):
    source = repository(tmp_path / "source")
    subprocess.run([*PIP, "wheel", *OFFLINE, "-w", tmp_path, source], check=True)
    wheel = next(tmp_path.glob("*.whl"))
    names = zipfile.ZipFile(wheel).namelist()
    assert "pgfpress/py.typed" in names
    assert any(name.endswith("/LICENSE") for name in names)
    assert all(name.startswith("pgfpress") and ".parquet" not in name for name in names)
    for target, origin in (("wheel", wheel), ("git", f"git+{source.as_uri()}")):
        install = [*PIP, "install", *OFFLINE, "--no-compile", "--target", tmp_path / target]
        subprocess.run([*install, origin], check=True)
        assert contents(tmp_path / target / "pgfpress") == contents(source / "src" / "pgfpress")

    env = {"PYTHONPATH": str(tmp_path / "wheel")}
    paper = Paper(tmp_path / "new")
    assert "cd new && pgfpress build" in paper.run("init", "new", cwd=tmp_path, env=env)
    assert "warning" not in paper.run("build", env=env)
    assert "stale" not in latexmk(paper.root)
    pdf = Pdf(paper.root / "build" / "main.pdf")
    for words in ("doublesevery2.0hours", "Densityρ(cellspernl)", "growthrate&doublingtime"):
        assert words in pdf.text()
    assert all("+LM" in font for font in pdf.fonts())
    assert "Overfull" not in (paper.root / "build" / "main.log").read_text(errors="replace")

    paper.edit("results/growth/results.csv", "15.7", "31")
    assert "results/growth/results.csv changed" in latexmk(paper.root).strip().splitlines()[-1]


def test_the_starter_keeps_what_is_there(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    init(tmp_path, None, print)
    first = contents(tmp_path)
    assert first[".gitignore"] == b"mine"
    assert {".gitattributes", "latexmkrc", "tex/main.tex"} < first.keys()
    init(tmp_path, None, print)
    assert contents(tmp_path) == first


def test_our_latexmkrc_is_the_starters_but_for_the_command_and_the_documents(tmp_path):
    own = ("my ", "# A bare", "@default_files")
    init(tmp_path, None, print)
    ours, theirs = (
        [x for x in (root / "latexmkrc").read_text().splitlines() if not x.startswith(own)]
        for root in (CHECKOUT, tmp_path)
    )
    assert ours == theirs
