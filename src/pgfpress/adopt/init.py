"""`pgfpress init`: start a paper or adopt one, and see to its \\includegraphics lines."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from pgfpress import files, generated
from pgfpress.adopt import graphics, start
from pgfpress.adopt.manuscript import main_files, sources
from pgfpress.adopt.scripts import Script, find_scripts, obstacle
from pgfpress.adopt.start import Say
from pgfpress.adopt.tree import is_tex, own_files
from pgfpress.errors import PressError, did_you_mean
from pgfpress.project import CONFIG, Project, load_project


def init(root: Path, main: Path | None, say: Say, *, rewrite: bool) -> None:
    """`main` names the main file, where the likeliest one is not the paper."""
    if root.exists() and not root.is_dir():
        raise PressError("is a file", "Name the paper's folder, or a new one.", file=root)
    paths = own_files(root)
    if main is None and not (root / CONFIG).exists() and not any(map(is_tex, paths)):
        start.start_new(root, say)
        return
    scripts = find_scripts(paths)
    if (root / CONFIG).exists():
        say(f"kept your {CONFIG}")
    else:
        main = _main_file(root, main, paths, say)
        if main != root / "tex" / "main.tex" or not _is_standard(root, scripts):
            start.configure(root, main, scripts, say)
    project = load_project(root)
    if main and main != project.paper.main:
        raise PressError("names another main file", "Change its `main` line.", file=root / CONFIG)
    start.add_latexmkrc(root, project.paper.main, say)
    for path in paths:
        if reason := obstacle(path):
            say(f"left out {files.shown(path, root)}: {reason}")
    _see_to_graphics(project, _maker(project, scripts), say, rewrite=rewrite)


def _main_file(root: Path, named: Path | None, paths: list[Path], say: Say) -> Path:
    found = main_files(root, paths)
    names = [files.shown(path, root) for path in found]
    if named and not (named.is_file() and root in named.parents):
        remedy = f"{did_you_mean(files.shown(named, root), names)}Give `--main` a file inside it."
        raise PressError("is no file in the paper's folder", remedy, file=named)
    if not named and not found:
        remedy = "Name the main file with `--main FILE`, or give `init` a new folder."
        raise PressError("no .tex file here has \\documentclass", remedy, file=root)
    if not named:
        others = f" (if it is {' or '.join(names[1:4])}, change `main` in {CONFIG})"
        say(f"found the main file {names[0]}{others if names[1:] else ''}")
    return named or found[0]


def _is_standard(root: Path, scripts: list[Script]) -> bool:
    """Scripts in figsrc/ need no configuration."""
    return any(script.path.parent == root / "figsrc" for script in scripts)


def _maker(project: Project, scripts: list[Script]) -> Callable[[str], bool]:
    """A script that has been built is known to save what it did. The others are guessed at."""
    stamps = generated.stamps(project.paper.figs)
    made = {path.stem for path in stamps if path.suffix == ".pgf"}
    built = {project.root / stamp.source for stamp in stamps.values()}
    pending = [script for script in scripts if script.path in set(project.scripts()) - built]
    return lambda name: name in made or any(script.may_save(name) for script in pending)


def _see_to_graphics(
    project: Project, is_made: Callable[[str], bool], say: Say, *, rewrite: bool
) -> None:
    edits = graphics.edits(sources(project.paper.main), project.paper.figs_prefix, is_made)
    backups = graphics.apply(project, edits) if rewrite else []
    if changes := [edit for edit in edits if edit.new]:
        say("\nChanged:" if rewrite else "\nTo change, by hand or with `pgfpress init --rewrite`:")
    for edit in changes:
        remark = f"   ({edit.remark})" if edit.remark else ""
        say(f"{_place(edit, project.root)}\n      {edit.new.strip()}{remark}")
    if backups:
        say(f"The old files are in {files.shown(backups[0].parent, project.root)}/.")
    if kept := [edit for edit in edits if not edit.new]:
        say("\nLeft as they are (after a build, `init` knows exactly what the scripts save):")
    for edit in kept:
        say(f"{_place(edit, project.root)}   ({edit.remark})")


def _place(edit: graphics.Edit, root: Path) -> str:
    file = Path(os.path.relpath(edit.source.path, root)).as_posix()
    old = " ".join(edit.source.live[edit.start : edit.end].split())
    return f"  {file}:{edit.source.line(edit.start)}: {old or 'add to the preamble'}"
