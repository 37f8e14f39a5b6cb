"""Write the files that a folder lacks to be a project. None that exists is touched."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import jinja2

from pgfpress import files
from pgfpress.adopt.graphics import graphics
from pgfpress.adopt.manuscript import packages, sources
from pgfpress.adopt.scripts import Script
from pgfpress.adopt.tree import looks_spare
from pgfpress.project import CONFIG
from pgfpress.project.engine import detect_engine, rc_file

Say = Callable[[str], None]
_HERE = Path(__file__).parent
_STARTER = _HERE / "starter"
_PDF_MODES = {"pdflatex": 1, "lualatex": 4, "xelatex": 5}
_NEED_UNICODE = {"fontspec.sty", "unicode-math.sty", "polyglossia.sty", "xeCJK.sty"}


def start_new(root: Path, say: Say) -> None:
    """The starter's dotfiles are stored as dot.NAME, so that they do not act on this package."""
    paths = (p for p in _STARTER.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    wanted = {
        path.relative_to(_STARTER).as_posix().removeprefix("dot"): path.read_text("utf-8")
        for path in sorted(paths)
    }
    _write_missing(root, wanted, say)
    add_latexmkrc(root, root / "tex" / "main.tex", say)


def configure(root: Path, main: Path, scripts: Sequence[Script], say: Say) -> None:
    chosen, left_out = _choose(root, main, scripts)
    for script in chosen:
        say(f"found the script {files.shown(script.path, root)}")
    for script, reason in left_out.items():
        say(f"left out {files.shown(script.path, root)}: {reason}")
    wanted = {CONFIG: _config(root, main, chosen, left_out), ".gitignore": "/build/\n"}
    if not chosen:
        say("found no script that calls savefig; put yours in figsrc/")
        wanted["figsrc/.gitkeep"] = ""
    _write_missing(root, wanted, say)


def add_latexmkrc(root: Path, main: Path, say: Say) -> None:
    if own := rc_file(root):
        if b"PGFPRESS_FRESH" not in own.read_bytes():
            say(f"kept your {own.name}, so latexmk will not warn of stale figures")
        return
    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
    environment.filters["perl"] = _perl_string
    beside = rc_file(main.parent)
    text = environment.from_string((_HERE / "latexmkrc.j2").read_text("utf-8")).render(
        main=files.shown(main, root),
        pdf=f"build/{main.stem}.pdf",
        out=Path(os.path.relpath(root / "build", main.parent)).as_posix(),
        mode=_PDF_MODES[_engine(root, main)],
        own_rc=beside and f"./{files.shown(beside, root)}",
    )
    _write_missing(root, {"latexmkrc": text}, say)


def _choose(
    root: Path, main: Path, scripts: Sequence[Script]
) -> tuple[list[Script], dict[Script, str]]:
    """A build runs every script, so leave out a training run that plots its loss, or a copy."""
    names = {graphic.name for graphic in graphics(sources(main))}
    unclaimed = {name for name in names if not any(s.may_save(name) for s in scripts)}
    chosen: list[Script] = []
    left_out = {}
    for script in sorted(scripts, key=lambda s: (looks_spare(s.path, root), -_changed(s))):
        own = set(filter(script.may_save, names))
        certain = script.exact or looks_spare(script.path, root)
        rivals = (s for s in chosen if certain and own and all(map(s.may_save, own)))
        if rival := next(rivals, None):
            left_out[script] = f"{files.shown(rival.path, root)} saves the same figures"
        elif unclaimed != names and not own and (script.exact or not unclaimed):
            left_out[script] = "the manuscript includes none of its figures"
        else:
            chosen.append(script)
    return sorted(chosen, key=lambda script: script.path), left_out


def _changed(script: Script) -> float:
    return script.path.stat().st_mtime


def _config(root: Path, main: Path, chosen: list[Script], left_out: dict[Script, str]) -> str:
    def quoted(path: Path) -> str:
        return json.dumps(files.shown(path, root), ensure_ascii=False)

    lines = [f"main = {quoted(main)}"]
    if (engine := _engine(root, main)) != detect_engine(root, main, is_paper=True):
        lines.append(f'engine = "{engine}"')
    if chosen:
        lines += ["scripts = [", *(f"    {quoted(script.path)}," for script in chosen)]
        lines += [*(f"    # {quoted(s.path)},  # {why}" for s, why in left_out.items()), "]"]
    return "\n".join(lines) + "\n"


def _engine(root: Path, main: Path) -> str:
    """A paper that names no engine may still be one that pdfLaTeX cannot set."""
    engine = detect_engine(root, main, is_paper=True)
    texts = sources(main)
    loaded = set(packages(texts))
    adapts = any(test in s.live.lower() for s in texts for test in ("\\ifpdftex", "\\ifxetex"))
    if engine != "pdflatex" or adapts or _NEED_UNICODE.isdisjoint(loaded):
        return engine
    return "xelatex" if "xeCJK.sty" in loaded else "lualatex"


def _perl_string(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _write_missing(root: Path, contents: Mapping[str, str], say: Say) -> None:
    for name, content in contents.items():
        if not os.path.lexists(root / name):
            files.write(root / name, content)
            say(f"wrote {name}")
