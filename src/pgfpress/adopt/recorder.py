"""While adoption runs a script, keeps what plain matplotlib draws for each call of savefig.

As in a build, the file that the call names is only written if the script goes on to read it.
"""

from __future__ import annotations

import contextlib
import io
import os
import tempfile
import weakref
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.backends import backend_pgf
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.backends.registry import BackendFilter, backend_registry
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser

from pgfpress import files
from pgfpress.adopt.figure_parts import noting_parts
from pgfpress.script import showing
from pgfpress.script.saving import parse_any_maths
from pgfpress.script.unwritten import UnwrittenFiles
from pgfpress.tracking import hooking

_RASTERS = ("png", "jpg", "jpeg", "tif", "tiff", "webp")
# The arguments of savefig that change the picture. A build ignores the others too.
_OPTIONS = ("dpi", "facecolor", "edgecolor", "bbox_inches", "pad_inches", "bbox_extra_artists")


class Recorder:
    """Sends every saved figure to the folder `out`, as a PNG or a PDF."""

    def __init__(self, out: Path, root: Path) -> None:
        self._out = out
        self._root = root
        self._print_figure = FigureCanvasBase.print_figure
        self._unwritten = UnwrittenFiles(self._note_copy, keeps_old=True)
        self._saved: dict[tuple[str, int], dict[str, Any]] = {}
        self._figures: weakref.WeakSet[Figure] = weakref.WeakSet()
        self._pages: dict[PdfPages, tuple[str, int]] = {}
        self._count = 0

    def start(self, style: str) -> None:
        """`style` is the text of a matplotlibrc. As in a build, the personal one is not read."""
        mpl.rcdefaults()
        files.write(self._out / "matplotlibrc", style)
        for folder in (self._out, self._root, Path.cwd()):
            if (folder / "matplotlibrc").is_file():
                mpl.rc_file(folder / "matplotlibrc", use_default_template=False)
        switch = plt.switch_backend
        windowless = backend_registry.list_builtin(BackendFilter.NON_INTERACTIVE)
        plt.switch_backend = lambda newbackend: switch(
            newbackend if str(newbackend).lower() in windowless else "agg"
        )
        plt.switch_backend("agg")
        showing.install(self._figures.__contains__)
        self._unwritten.install()
        open_pages: Any = PdfPages.__init__

        def print_figure(canvas: FigureCanvasBase, filename: Any, **options: Any) -> None:
            self._save(canvas, filename, options)

        def init(pages: PdfPages, filename: Any, *args: Any, **named: Any) -> None:
            if path := hooking.absolute(filename):
                self._pages[pages] = path, 0
            open_pages(pages, io.BytesIO() if path else filename, *args, **named)

        FigureCanvasBase.print_figure = print_figure  # type: ignore[method-assign,assignment]
        PdfPages.__init__ = init  # type: ignore[method-assign,assignment]
        backend_pgf.PdfPages = PdfPages  # type: ignore[misc,assignment]
        MathTextParser.parse = parse_any_maths  # type: ignore[method-assign,assignment]

    def finish(self) -> list[dict[str, Any]]:
        """For each path and page, the last figure that was saved there."""
        self._unwritten.forget()
        return [
            {**entry, "path": path, "page": page} for (path, page), entry in self._saved.items()
        ]

    def _save(self, canvas: FigureCanvasBase, target: Any, options: dict[str, Any]) -> None:
        path, page = hooking.absolute(target), 1
        if isinstance(target, PdfPages) and target in self._pages:
            path, page = self._pages[target] = self._pages[target][0], self._pages[target][1] + 1
        elif not path or Path(path).is_relative_to(tempfile.gettempdir()):
            self._print_figure(canvas, target, **options)
            path = path or hooking.absolute(getattr(target, "name", None))
        if not path:
            return
        kind = (options.get("format") or os.path.splitext(path)[1][1:]).lower()
        if not kind:
            kind = mpl.rcParams["savefig.format"]
            path = f"{path}.{kind}"
        self._figures.add(canvas.figure)
        self._saved.pop((path, page), None)  # they are listed in the order of their last saving
        entry = self._saved[path, page] = self._draw(canvas, kind, options)
        file = Path(entry.get("postscript") or entry["file"])
        self._unwritten.add(path, file.read_bytes, file.stat().st_size)

    def _note_copy(self, source: str, copy: str) -> bool:
        """A copy of a saved figure counts as a further call of savefig."""
        if Path(copy).is_relative_to(tempfile.gettempdir()):
            return False
        self._saved[copy, 1] = self._saved[source, 1]
        return True

    def _draw(self, canvas: FigureCanvasBase, kind: str, options: dict[str, Any]) -> dict[str, Any]:
        """Draw pixels for a script that asks for pixels, and otherwise a PDF.

        The later attempts are for a machine that lacks the programs of the script's backend.
        EPS is drawn as well if the script asks for it, since it shows nothing as transparent.
        """
        first = [("png", None)] if kind in _RASTERS else [("pdf", "pgf")] if kind == "pgf" else []
        attempts = dict.fromkeys([*first, ("pdf", options.get("backend")), ("pdf", "pdf")])
        kept = {key: value for key, value in options.items() if key in _OPTIONS}
        self._count += 1
        failures = []
        for suffix, backend in attempts:
            file = self._out / f"{self._count}.{suffix}"
            try:
                with hooking.unwatched(), noting_parts(canvas.figure) as parts:
                    self._print_figure(canvas, file, backend=backend, **kept)
            except Exception as error:
                failures.append(error)
                continue
            entry = {"file": str(file), **parts}
            if kind == "eps":
                with hooking.unwatched(), contextlib.suppress(Exception):
                    self._print_figure(canvas, file.with_suffix(".eps"), **kept)
                    entry["postscript"] = str(file.with_suffix(".eps"))
            return entry
        raise failures[-1]
