"""Decides what each call of savefig means: a figure of the paper, an ordinary picture, or both."""

from __future__ import annotations

import functools
import io
import itertools
import os
import sys
import tempfile
import traceback
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.backends import backend_pgf
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser

from pgfpress import files
from pgfpress.backend.canvas import FigureCanvas
from pgfpress.mpl_boundary import mpl_private
from pgfpress.project.model import Run
from pgfpress.script.names import figure_name, split_name
from pgfpress.script.session import Session
from pgfpress.script.unwritten import UnwrittenFiles
from pgfpress.tracking import hooking

_print_figure: Any = FigureCanvasBase.print_figure
_parse_maths: Any = MathTextParser.parse
_POSITIONAL = ("dpi", "facecolor", "edgecolor", "orientation", "format")
_APPLIED = {*_POSITIONAL, "bbox_inches", "pad_inches", "bbox_extra_artists", "backend", "metadata"}
_NO_FIGURES = ("raw", "rgba")  # these formats are bare pixels


@dataclass
class _Pages:
    """A `PdfPages` whose pages are figures of the paper."""

    path: str
    memory: io.BytesIO | None  # takes the place of its file, unless that is really written
    count: int = 0


class Saver:
    """Takes the place of matplotlib's `print_figure`, in which every savefig ends."""

    def __init__(self, session: Session, *, only_pgf: bool = False) -> None:
        """With `only_pgf`, as under plain Python, every other format is left to matplotlib."""
        self.session = session
        self.names: set[str] = set()  # of the figures that the script has saved so far
        self.unwritten = UnwrittenFiles(self._save_copy, keeps_old=session.job.project.skips_unused)
        self._only_pgf = only_pgf
        self._pages: weakref.WeakKeyDictionary[PdfPages, _Pages] = weakref.WeakKeyDictionary()
        self._last: tuple[Figure, str, Mapping[str, Any]] | None = None

    def install(self) -> None:
        hooking.notice_temporary_files()
        self.unwritten.install()

        def print_figure(canvas: FigureCanvasBase, filename: Any, *args: Any, **named: Any) -> Any:
            return self._print(canvas, filename, dict(zip(_POSITIONAL, args, strict=False)) | named)

        FigureCanvasBase.print_figure = print_figure  # type: ignore[method-assign,assignment]
        if not self._only_pgf:
            self._take_pdf_pages()
            _add_print_methods()

    def uninstall(self) -> None:
        """Give savefig back to matplotlib."""
        FigureCanvasBase.print_figure = _print_figure  # type: ignore[method-assign]
        self.unwritten.forget()

    def _print(self, canvas: FigureCanvasBase, target: Any, options: dict[str, Any]) -> Any:
        figure, path = canvas.figure, _path_of(target)
        suffix = split_name(path)[1] if path else ""
        kind = str(options.get("format") or suffix[1:] or mpl.rcParams["savefig.format"]).lower()
        is_path = isinstance(target, str | os.PathLike)
        if path and is_path and not options.get("format") and not suffix:
            path = f"{path}.{kind}"
        if isinstance(target, PdfPages) and target in self._pages:
            return self._print_page(canvas, target, options)
        if self._only_pgf and not (kind == "pgf" and path and self._is_figure(path)):
            return _print_figure(canvas, target, **options)
        if not path or kind in _NO_FIGURES or _is_animation() or not self._is_figure(path):
            return _write_picture(canvas, path if is_path and path else target, kind, options)
        name = self._save(canvas, path, options)
        output = self.session.result.outputs.get(name or "")
        if kind == "pgf":
            content = output.content if output else b"% pgfpress left this figure out.\n"
            if not is_path:
                target.write(content.decode() if isinstance(target, io.TextIOBase) else content)
            elif self._is_temporary(path):
                files.write(Path(path), content)
            else:
                self.unwritten.add(path, lambda: content, len(content))
        elif not is_path or self._is_temporary(path):
            _write_picture(canvas, path if is_path else target, kind, options)
        else:
            picture = _picture(canvas, kind, options) if self.session.job.keeps_pictures else None
            self.unwritten.add(path, picture, len(output.content) if output else 1)
        self._last = (figure, path, options)
        self.session.remember_state(figure, name or "")
        return None

    def _save(
        self, canvas: FigureCanvasBase, path: str, options: Mapping[str, Any], page: int = 1
    ) -> str | None:
        """Hand the figure to the session, and return its name if it has one."""
        session = self.session
        if (name := self._name(path)) is None:
            return None
        name = name if page == 1 else f"{name}-{page}"
        self.names.add(name)
        for text in _overridden(options):
            session.note(text)
        if split_name(path)[1] != ".pgf" and not self._is_temporary(path):
            figs = files.shown(session.job.document.figs, session.job.project.root)
            session.note(f"savefig writes {figs}/NAME.pgf, whatever folder and format it names")
        with mpl_private.override(canvas.figure, canvas=canvas):
            FigureCanvas(canvas.figure)
            session.save(canvas.figure, name, path, options)
        return name

    def _name(self, path: str) -> str | None:
        """It is None where `saved_as` or `made_by` gives the name to another plot."""
        job = self.session.job
        saved_as, run = job.project.saved_as, Run(job.script, job.args, job.cwd)
        with hooking.unwatched():
            known = (name for name in saved_as if saved_as[name].resolve() == Path(path).resolve())
            name = next(known, None)
        if name is None and (name := figure_name(path)[0]) in saved_as:
            return None
        own_run = run.name(job.project.root)
        return name if job.project.made_by.get(str(name), own_run) == own_run else None

    def _is_figure(self, path: str) -> bool:
        """A temporary file is a figure of the paper only if the manuscript inputs its name."""
        if not self._is_temporary(path):
            return True
        name = split_name(path)[0]
        if name and not hooking.is_temporary(path):  # `tempfile` makes up new names on every run
            self.session.depend_on_slot(name)
        return self.session.is_input(name)

    def _is_temporary(self, path: str) -> bool:
        """A project may itself lie in the temporary folder, and save beside itself."""
        with hooking.unwatched():
            top, file = Path(tempfile.gettempdir()).resolve(), Path(path).resolve()
            root = self.session.job.project.root
            is_apart = file.is_relative_to(top) and root.parts[: len(top.parts) + 1] not in (
                top.parts,
                file.parts[: len(top.parts) + 1],
            )
            is_device = file.exists() and not file.is_file() and not file.is_dir()
        return is_apart or is_device or hooking.is_temporary(path)

    def _save_copy(self, source: str, copy: str) -> bool:
        """Take a copy of a saved file for a further savefig. False means: really copy it."""
        if self._only_pgf or self._is_temporary(copy):
            return False
        if self._last and self._last[1] == source and split_name(copy)[1]:
            figure, _, options = self._last
            if not self.session.has_changed(figure, self._name(source) or ""):
                self._save(figure.canvas, copy, options)
        return True

    def _take_pdf_pages(self) -> None:
        start: Any = PdfPages.__init__
        count = PdfPages.get_pagecount

        def init(pages: PdfPages, filename: Any, *args: Any, **named: Any) -> None:
            if (path := _path_of(filename)) and self._is_figure(path):
                is_real = not isinstance(filename, str | os.PathLike) or self._is_temporary(path)
                self._pages[pages] = _Pages(path, None if is_real else io.BytesIO())
                filename = self._pages[pages].memory or filename
            start(pages, filename, *args, **named)

        def get_pagecount(pages: PdfPages) -> int:
            return self._pages[pages].count if pages in self._pages else count(pages)

        PdfPages.__init__ = init  # type: ignore[method-assign,assignment]
        PdfPages.get_pagecount = get_pagecount  # type: ignore[method-assign]
        backend_pgf.PdfPages = PdfPages  # type: ignore[misc,assignment]  # they have one interface

    def _print_page(self, canvas: FigureCanvasBase, target: Any, options: dict[str, Any]) -> None:
        pages, keeps = self._pages[target], self.session.job.keeps_pictures
        pages.count += 1
        self._save(canvas, pages.path, {**options, "backend": None}, pages.count)
        if keeps or pages.memory is None:
            _write_picture(canvas, target, "pdf", options)
        if pages.memory is not None:
            self.unwritten.add(pages.path, pages.memory.getvalue if keeps else None, 1)


def parse_any_maths(parser: MathTextParser[Any], text: str, *args: Any, **named: Any) -> Any:
    """Takes the place of mathtext's `parse`, which does not know the manuscript's macros."""
    try:
        return _parse_maths(parser, text, *args, **named)
    except ValueError:
        return _parse_maths(parser, text.replace("$", "").replace("\\", ""), *args, **named)


def _write_picture(
    canvas: FigureCanvasBase, target: Any, kind: str, options: Mapping[str, Any]
) -> Any:
    """Write what matplotlib itself would."""
    figure = canvas.figure
    with (
        mpl_private.override(figure, canvas=canvas),
        mpl_private.override(MathTextParser, parse=parse_any_maths),
    ):
        return _print_figure(FigureCanvasBase(figure), target, **{**options, "format": kind})


def _picture(
    canvas: FigureCanvasBase, kind: str, options: Mapping[str, Any]
) -> Callable[[], bytes]:
    """Make matplotlib's own picture now. A failure only counts if the script asks for the file."""
    memory, failures = io.BytesIO(), []
    try:
        _write_picture(canvas, memory, kind, options)
    except Exception as error:
        failures.append(error)

    def content() -> bytes:
        if failures:
            raise failures[0]
        return memory.getvalue()

    return content


def _path_of(target: Any) -> str | None:
    """The absolute path of a file or an open file. Buffers, pipes and terminals have none."""
    name = target if isinstance(target, str | os.PathLike) else getattr(target, "name", None)
    if not isinstance(name, str | os.PathLike) or os.fspath(name).startswith("<"):
        return None
    if split_name(os.fsdecode(name))[0] in ("", ".."):
        figure_name(os.fsdecode(name))  # refuses it, before a folder's name could stand in
    return hooking.absolute(name)


def _is_animation() -> bool:
    frames = itertools.islice(traceback.walk_stack(sys._getframe()), 8)
    return any(frame.f_globals.get("__name__") == "matplotlib.animation" for frame, _ in frames)


def _overridden(options: Mapping[str, Any]) -> Iterator[str]:
    """A note for each of savefig's arguments that means nothing to a figure of the paper."""
    for name, value in options.items():
        if name not in _APPLIED and value is not None:
            yield f"savefig's {name} has no effect on a .pgf file"
    if options.get("orientation") not in (None, "portrait"):
        yield "savefig's orientation has no effect: turn the figure in the manuscript"
    if options.get("backend") not in (None, "pgf"):
        yield "savefig's backend has no effect: the backend is pgfpress's"
    metadata = {key for key, value in (options.get("metadata") or {}).items() if value is not None}
    if metadata - {"Description", "Subject"}:
        yield "of savefig's metadata only Description or Subject is kept, as the alt text"


def _add_print_methods() -> None:
    """Scripts that were written for the default backend call `canvas.print_png` and the like."""
    draw_only = FigureCanvas.print_pgf

    def print_as(canvas: FigureCanvas, target: Any, *, kind: str, **options: Any) -> Any:
        if kind == "pgf" and not _path_of(target):
            return draw_only(canvas, target, **options)
        return canvas.print_figure(target, format=kind, **{"dpi": "figure", **options})

    for kind in ("png", "jpg", "jpeg", "tif", "tiff", "webp", "raw", "rgba", "pdf", "svg", "pgf"):
        setattr(FigureCanvas, f"print_{kind}", functools.partialmethod(print_as, kind=kind))
