"""Find the generated figures, tables and included pictures that are new, changed or gone.

Those that are still in the paper are marked where they stand. Their earlier versions are shown on
pages after the paper's last, so that no float grows and the pages break as usual.
"""

from __future__ import annotations

import io
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image, ImageChops

from pgfpress import generated
from pgfpress.errors import PressError
from pgfpress.export.diff.past import Past
from pgfpress.export.diff.tables import marked_table
from pgfpress.export.sources import Sources
from pgfpress.isolation.isolate import FIGURE_SUFFIXES, typeset_figures
from pgfpress.pdf import (
    PdfError,
    page_size,
    render_first_page,
    viewing_ppi,
)
from pgfpress.tex import source as tex_source

_SHOWN = (".pdf", ".png", ".jpg", ".jpeg")
_PICTURES = (*_SHOWN, ".eps")
_COMPARED_PPI = 150
_VISIBLE = 24  # the least difference in a pixel's colour that counts, out of 255


@dataclass
class Marks:
    """What marks the pictures and tables of one document."""

    staged: dict[str, bytes] = field(default_factory=dict)  # files for TeX to find first
    preamble: list[str] = field(default_factory=list)
    earlier: list[str] = field(default_factory=list)  # the TeX for the last pages
    listed: dict[str, list[str]] = field(default_factory=dict)  # names, under "new" and so on

    def note(self, verdict: str, name: str) -> None:
        self.listed.setdefault(verdict, []).append(name)

    def show_earlier(self, verdict: str, name: str, suffix: str, content: bytes | None) -> None:
        """Add a picture, or a table's file, to the last pages."""
        file = f"pgfpress-earlier-{len(self.earlier)}{suffix}"
        command = "input" if suffix == ".tex" else "PGFPRESSpicture"
        tex = "" if content is None else f"\\{command}{{{file}}}"
        self.staged[file] = content or b""
        label = re.sub(r"[^A-Za-z0-9./ -]", lambda x: "\\_" if x[0] == "_" else "?", name)
        self.earlier.append(f"\\PGFPRESSearlier{{{label} ({verdict})}}{{{tex}}}")


def find_marks(
    sources: Sources, past: Past, old_text: str, new_text: str, warn: Callable[[str], None]
) -> Marks:
    """`old_text` and `new_text` are the two manuscripts, whole."""
    marks = Marks()
    _mark_generated(marks, sources, past, old_text, new_text, warn)
    _mark_included(marks, sources, past, old_text, new_text)
    return marks


def _mark_generated(
    marks: Marks,
    sources: Sources,
    past: Past,
    old_text: str,
    new_text: str,
    warn: Callable[[str], None],
) -> None:
    document = sources.document
    old = {p.name: past.read(p) or b"" for p in sorted(past.paths) if p.parent == document.figs}
    now = {path.name: path.read_bytes() for path in sources.read if path.parent == document.figs}
    then = {name: data for name, data in old.items() if generated.read_stamp(data)}
    now = {name: data for name, data in now.items() if generated.read_stamp(data)}
    values = {generated.VALUES: then.pop(generated.VALUES)} if generated.VALUES in then else {}
    has_new_values = now.pop(generated.VALUES, None) != values.get(generated.VALUES)

    def is_named(name: str, text: str) -> bool:
        return bool(re.search(rf"[/{{]{re.escape(Path(name).stem)}(?:\.\w+)?\s*[}} \n]", text))

    gone = [n for n in then if n not in now and is_named(n, old_text) and not is_named(n, new_text)]
    doubtful = [
        name
        for name in then
        if (
            name.endswith(FIGURE_SUFFIXES)
            and (name in gone or (name in now and now[name] != then[name]))
        )
        or (name in now and has_new_values and b"\\result" in now[name])
    ]
    before, after = {}, {}
    if doubtful:
        sidecars = {
            name: data for name, data in old.items() if generated.sidecar_intact(name, data)
        }
        replacements = sidecars | values | {name: then[name] for name in doubtful}
        before = typeset_figures(
            document, replacements, spares={Path(n).stem for n in gone}
        ).figures
        after = typeset_figures(document, {}, spares=()).figures
    for name in [*now, *gone]:
        stem, path = Path(name).stem, f"{document.figs_prefix}/{name}"
        is_table = not name.endswith(FIGURE_SUFFIXES)
        earlier = before[stem].pdf if stem in before and not before[stem].error else None
        is_new = name not in then or (is_named(name, new_text) and not is_named(name, old_text))
        if name in gone:
            marks.note("removed", stem)
            suffix, content = (".tex", then[name]) if is_table else (".pdf", earlier)
            marks.show_earlier("removed", stem, suffix, content)
        elif name not in then and f"{document.figs_prefix}/{stem}" in old_text and not then:
            warn(f"git does not have {path} at {past.name}, so changes in it are not marked")
        elif is_table:
            was = "" if is_new else then[name].decode(errors="replace")
            if table := marked_table(was, now[name].decode(errors="replace")):
                marks.note("new" if is_new else "changed", stem)
                marks.staged[path] = table.tex.encode()
                if table.lost_columns:
                    marks.show_earlier("changed", stem, ".tex", then[name])
        elif is_new or (name in doubtful and not _look_alike(earlier, after[stem].pdf, ".pdf")):
            verdict, copy = "new" if is_new else "changed", f"pgfpress-now-{len(marks.staged)}.tex"
            marks.note(verdict, stem)
            marks.staged[copy] = now[name]
            marks.staged[path] = f"\\PGFPRESSframed{{{verdict}}}{{\\input{{{copy}}}}}%\n".encode()
            if not is_new:
                marks.show_earlier(verdict, stem, ".pdf", earlier)


def _mark_included(
    marks: Marks, sources: Sources, past: Past, old_text: str, new_text: str
) -> None:
    """Pictures that pgfpress did not make are compared file by file."""
    folder = sources.document.folder
    read = [
        p for p in sources.read if p.suffix.lower() in _PICTURES and not generated.is_sidecar(p)
    ]
    read = [path for path in read if "-converted-to" not in path.stem]
    differing = past.differing(read)
    old_names, new_names = _included(old_text), _included(new_text)

    def is_among(path: Path, names: set[str]) -> bool:
        spellings = (path.as_posix(), path.with_suffix("").as_posix())
        return any(each.endswith(f"/{name}") for each in spellings for name in names)

    for path in read:
        name, suffix = Path(os.path.relpath(path, folder)).as_posix(), path.suffix.lower()
        if is_among(path, new_names) and not is_among(path, old_names):
            verdict = "new"
        elif path in differing and not _look_alike(past.read(path), path.read_bytes(), suffix):
            verdict = "changed"
            marks.show_earlier(verdict, name, suffix, _showable(past.read(path), suffix))
        else:
            continue
        marks.note(verdict, name)
        if not re.search(r"[%#{}\\]", name):
            marks.preamble.append(f"\\PGFPRESSmark{{{name[: -len(suffix)]}}}{{{verdict}}}")
    kept = {path.with_suffix("") for path in read}
    candidates = [p for p in past.paths if p.suffix.lower() in _PICTURES]
    candidates.sort(key=lambda p: (len(p.parts), _PICTURES.index(p.suffix.lower()), p))
    for name in sorted(old_names - new_names):
        found = next((path for path in candidates if is_among(path, {name})), None)
        if found and found.with_suffix("") not in kept:
            marks.note("removed", name)
            suffix = found.suffix.lower()
            marks.show_earlier("removed", name, suffix, _showable(past.read(found), suffix))


def _included(text: str) -> set[str]:
    uses = tex_source.commands(tex_source.code(text), {"includegraphics": "*[[{"})
    return {re.sub(r'^(?:\.\.?/)+|[{}"]', "", use.last.text.strip()) for use in uses}


def _image(content: bytes | None, suffix: str) -> Image.Image | None:
    """None stands for what cannot be drawn here, such as EPS or a pointer of Git LFS."""
    if content is None or suffix not in _SHOWN:
        return None
    try:
        if suffix == ".pdf":
            ppi = min(_COMPARED_PPI, viewing_ppi(*page_size(content)))
            return render_first_page(content, ppi)
        return Image.open(io.BytesIO(content)).convert("RGBA")
    except (OSError, Image.DecompressionBombError, PdfError, PressError):
        return None


def _showable(content: bytes | None, suffix: str) -> bytes | None:
    return content if _image(content, suffix) else None


def _look_alike(old: bytes | None, new: bytes, suffix: str) -> bool:
    """A file that is made anew often differs only in its date, or in how it is encoded."""
    one, other = _image(old, suffix), _image(new, suffix)
    if one is None or other is None or one.size != other.size:
        return False
    visible = ImageChops.difference(one, other).point(lambda level: level > _VISIBLE)
    return visible.getbbox(alpha_only=False) is None
