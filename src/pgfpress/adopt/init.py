"""`pgfpress init`: starts a new paper, or writes the configuration for an existing one."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from pgfpress import files
from pgfpress.adopt import graphics, start
from pgfpress.adopt.graphics import Graphic
from pgfpress.adopt.manuscript import main_files, sources
from pgfpress.adopt.scripts import Script, find_scripts, obstacle
from pgfpress.adopt.settings import Settings
from pgfpress.adopt.start import Say
from pgfpress.adopt.tree import is_tex, looks_spare, own_files
from pgfpress.errors import PressError
from pgfpress.project import CONFIG, load_project
from pgfpress.project.engine import detect_engine
from pgfpress.project.model import Run


def init(root: Path, main: Path | None, say: Say) -> None:
    """`main` names the main file, where the likeliest one is not the paper."""
    if root.exists() and not root.is_dir():
        raise PressError("is a file", "Name the paper's folder, or a new one.", file=root)
    paths = own_files(root)
    is_configured = (root / CONFIG).exists()
    if main is None and not is_configured and not any(map(is_tex, paths)):
        start.start_new(root, say)
        return
    if is_configured:
        if main not in (None, configured := load_project(root).paper.main):
            remedy = "Change its `main` line, or run `pgfpress adopt --main FILE`."
            raise PressError("names another main file", remedy, file=root / CONFIG)
        main = configured
    else:
        main = start.main_file(root, main, main_files(root, paths), say)
    scripts, found = find_scripts(paths), graphics.graphics(sources(main))
    chosen, left_out = _choose_scripts(root, found, scripts)
    _configure(root, main, chosen, say)
    enrolled = load_project(root).scripts()
    reasons = {script.path: why for script, why in left_out.items() if script.path not in enrolled}
    for path in paths:
        if reason := reasons.get(path) or obstacle(path):
            say(f"left out {files.shown(path, root)}: {reason}")
    start.write(root, start.latexmkrc(root, main, say), say)
    if found:
        say("The manuscript is unchanged. `pgfpress adopt` replaces its pictures by figures.")


def _choose_scripts(
    root: Path, found: Sequence[Graphic], scripts: Sequence[Script]
) -> tuple[list[Script], dict[Script, str]]:
    """The scripts to enrol, and why each other one is left out. A build runs all that are."""
    names = {graphic.name for graphic in found}
    chosen: list[Script] = []
    left_out = {}

    def rank(script: Script) -> tuple[bool, bool, float]:
        return looks_spare(script.path, root), script.is_experiment, -script.path.stat().st_mtime

    for script in sorted(scripts, key=rank):
        own = set(filter(script.may_save, names))
        is_dispensable = script.exact or any(rank(script)[:2])
        rivals = (s for s in chosen if is_dispensable and all(map(s.may_save, own)))
        if not own:
            left_out[script] = "the manuscript includes no picture that it names"
        elif rival := next(rivals, None):
            left_out[script] = f"{files.shown(rival.path, root)} saves the same figures"
        elif script.is_experiment:
            left_out[script] = "it looks like an experiment; `pgfpress adopt` tries it safely"
        else:
            chosen.append(script)
    return sorted(chosen, key=lambda script: script.path), left_out


def _configure(root: Path, main: Path, chosen: Sequence[Script], say: Say) -> None:
    """Write the configuration, or add new scripts to it. The standard layout needs none."""
    settings = Settings(root)
    is_standard = main == root / "tex" / "main.tex" and any((root / "figsrc").glob("*.py"))
    is_new = not (root / CONFIG).exists() and not is_standard
    enrolled = [] if is_new else load_project(root).scripts()
    # A line that the author has made a comment is a script that was left out on purpose.
    new = [s.path for s in chosen if s.path not in enrolled]
    new = [path for path in new if f'"{settings.shown(path)}"' not in settings.text()]
    wanted = {}
    if is_new:
        settings.values["main"] = settings.shown(main)
        if (engine := start.engine_of(root, main)) != detect_engine(root, main, is_paper=True):
            settings.values["engine"] = engine
        if new or (root / "figsrc").is_dir():
            settings.values["scripts"] = settings.empty_list()
        else:
            say("enrolled no script; put yours in figsrc/, or run `pgfpress adopt`")
            wanted[root / "figsrc" / ".gitkeep"] = ""
        wanted |= {} if os.path.lexists(root / ".gitignore") else {root / ".gitignore": "/build/\n"}
    for path in new:
        say(f"found the script {settings.shown(path)}")
    settings.enrol([Run(path) for path in new], ())
    if is_new or new:
        start.write(root, {root / CONFIG: settings.text(), **wanted}, say)
    elif (root / CONFIG).exists():
        say(f"kept your {CONFIG}")
