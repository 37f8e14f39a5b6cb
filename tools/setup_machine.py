"""Install what this checkout lacks for one goal: system packages, then .venv. `make` runs this.

It needs only the standard library, and looks for programs and files rather than for packages,
so that a TeX Live from tug.org counts.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)
EXTRAS = {"paper": "", "test": "[dev]", "bench": "[bench]", "gallery": "[gallery]"}


@dataclass(frozen=True)
class Need:
    sign: str  # a program, or with a suffix a file that kpsewhich finds
    apt: str
    tlmgr: str = ""
    brew: str = ""


PAPER = (
    Need("pdflatex", "texlive-latex-base", "latex-bin"),
    Need("latexmk", "latexmk", "latexmk"),
    Need("xcolor.sty", "texlive-latex-recommended", "collection-latexrecommended"),
    Need("tikz.sty", "texlive-pictures", "pgf"),
    Need("uhvr8a.pfb", "texlive-fonts-recommended", "collection-fontsrecommended"),
    Need("lmodern.sty", "lmodern", "lm"),
    Need("pdftops", "poppler-utils", brew="poppler"),
)
TEST = (
    Need("cleveref.sty", "texlive-latex-extra", "collection-latexextra"),
    Need("luaotfload.sty", "texlive-luatex", "collection-luatex"),
    Need("xelatex", "texlive-xetex", "collection-xetex"),
    Need("revtex4-2.cls", "texlive-publishers", "collection-publishers"),
    Need("siunitx.sty", "texlive-science", "collection-mathscience"),
    Need("ngerman.ldf", "texlive-lang-german", "collection-langgerman"),
    Need("spanish.ldf", "texlive-lang-spanish", "collection-langspanish"),
    Need("french.ldf", "texlive-lang-french", "collection-langfrench"),
    Need("greek.ldf", "texlive-lang-greek", "collection-langgreek"),
    Need("russianb.ldf", "texlive-lang-cyrillic", "collection-langcyrillic"),
    Need("binhex.tex", "texlive-plain-generic", "collection-plaingeneric"),
    Need("tgheros.sty", "tex-gyre", "tex-gyre"),
    Need("texgyreheros-regular.otf", "fonts-texgyre", "tex-gyre"),
    Need("lmroman10-regular.otf", "fonts-lmodern", "lm"),
    Need("sfrm0900.pfb", "cm-super", "cm-super"),
    Need("gs", "ghostscript", brew="ghostscript"),
    Need("chromium", "chromium", brew="chromium"),
    Need("pandoc", "pandoc", brew="pandoc"),
    Need("git", "git", brew="git"),
    Need("git-lfs", "git-lfs", brew="git-lfs"),
    Need("latexdiff", "latexdiff", "latexdiff"),
    Need("biblatex.sty", "texlive-bibtex-extra", "biblatex"),
    Need("biber", "biber", "biber"),
    Need("hebrew.ldf", "texlive-lang-other", "collection-langother"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("goal", choices=EXTRAS)
    goal = parser.parse_args().goal
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("error: this needs Python 3.11 or later.\n  Name one: `make PYTHON=python3.11`.")
    set_up_system(PAPER if goal == "paper" else PAPER + TEST)
    set_up_venv(EXTRAS[goal])


def set_up_system(needs: tuple[Need, ...]) -> None:
    if shutil.which("apt-get"):
        # Debian's TeX packages are invisible to a TeX Live from elsewhere.
        own_tex = has_own_tex()
        wanted = [need.apt for need in missing(needs) if not (own_tex and need.tlmgr)]
        if wanted := wanted + debian_python_packages():
            apt_install(wanted)
    if left := missing(needs):
        names = ", ".join(need.sign for need in left)
        steps = "".join(f"\n  {step}" for step in steps_by_hand(left))
        sys.exit(f"error: missing {names}. Do this, then run make again:{steps}")


def missing(needs: tuple[Need, ...]) -> list[Need]:
    found = set()
    if shutil.which("kpsewhich"):
        names = [need.sign for need in needs if "." in need.sign]
        listing = subprocess.run(["kpsewhich", *names], capture_output=True, text=True).stdout
        found = {Path(line).name for line in listing.splitlines()}
    return [need for need in needs if need.sign not in found and not shutil.which(need.sign)]


def has_own_tex() -> bool:
    path = shutil.which("kpsewhich")
    return path is not None and not succeeds("dpkg-query", "--search", os.path.realpath(path))


def debian_python_packages() -> list[str]:
    """Debian splits venv from Python, and has no `python` for `python build.py`."""
    packages = []
    if not venv_works() and not succeeds(sys.executable, "-c", "import ensurepip, venv"):
        packages.append(f"python3.{sys.version_info.minor}-venv")
    if not shutil.which("python"):
        packages.append("python-is-python3")
    return packages


def apt_install(packages: list[str]) -> None:
    print(f"Installing with apt: {' '.join(packages)}", flush=True)
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
    install = ["install", "-y", "--no-install-recommends", *packages]
    if os.geteuid() != 0:
        if not shutil.which("sudo"):
            command = f"apt-get update && apt-get {' '.join(install)}"
            sys.exit(f"error: that needs root, and there is no sudo. As root, run:\n  {command}")
        apt.insert(0, "sudo")
    subprocess.run([*apt, "update"])  # one dead source fails this, and need not stop the install
    run(*apt, *install)


def steps_by_hand(needs: list[Need]) -> list[str]:
    brew = shutil.which("brew")
    steps = []
    if not shutil.which("kpsewhich"):
        steps.append(
            "brew install --cask basictex" if brew else "install TeX Live: tug.org/texlive"
        )
    if tex := dict.fromkeys(need.tlmgr for need in needs if need.tlmgr):
        steps.append(f"tlmgr install {' '.join(tex)}")
    if others := [need for need in needs if not need.tlmgr]:
        steps.append(install_command(others))
    return steps


def install_command(needs: list[Need]) -> str:
    debian_names = " ".join(need.apt for need in needs)  # Fedora's too; Arch's are Homebrew's
    plain_names = " ".join(need.brew for need in needs)
    commands = {
        "brew": f"brew install {plain_names}",
        "dnf": f"sudo dnf install {debian_names}",
        "pacman": f"sudo pacman -S {plain_names}",
    }
    fallback = f"install {plain_names} and put them on PATH"
    return next((command for tool, command in commands.items() if shutil.which(tool)), fallback)


def set_up_venv(extra: str) -> None:
    """The stamp is written last, so an install that was cut short is done again."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    digest = hashlib.sha256(recipe + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed{extra}.sha256"
    if stamp.is_file() and stamp.read_text() == digest and PYTHON.exists():
        return
    if not venv_works():
        print("Creating .venv", flush=True)
        run(sys.executable, "-m", "venv", "--clear", str(VENV))
    print(f"Installing pgfpress{extra} into .venv, at the versions in requirements.txt", flush=True)
    pip = (str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    run(*pip, "--constraint", "requirements.txt", "--editable", f".{extra}")
    # Where PYTHONDONTWRITEBYTECODE is set, every run would otherwise compile the engine again.
    run(str(PYTHON), "-m", "compileall", "-q", "-x", "starter", "src")
    for done in (stamp, VENV / "installed.sha256"):  # every extra includes the core
        done.write_text(digest)


def venv_works() -> bool:
    """A moved .venv does not count, since its scripts still name the old folder."""
    pip = PYTHON.with_name("pip")
    return succeeds(str(pip), "--version") and (os.name == "nt" or bytes(VENV) in pip.read_bytes())


def succeeds(*command: str) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def run(*command: str) -> None:
    if subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(f"error: this failed, for the reason above:\n  {shlex.join(command)}")


if __name__ == "__main__":
    main()
