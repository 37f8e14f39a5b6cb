"""While adoption runs a script, keeps what plain matplotlib draws for each call of savefig.

As in a build, the file that the call names is only written if the script goes on to read it.
"""

from __future__ import annotations

import contextlib
import weakref
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from pgfpress import files
from pgfpress.adopt.figure_parts import noting_parts
from pgfpress.mpl_boundary import patching
from pgfpress.script import showing
from pgfpress.script.saving import (
    Interceptor,
    Options,
    Save,
    print_with_matplotlib,
)
from pgfpress.tracking import hooking

_RASTERS = ("png", "jpg", "jpeg", "tif", "tiff", "webp")
# The arguments of savefig that change the picture. A build ignores the others too.
_OPTIONS = ("dpi", "facecolor", "edgecolor", "bbox_inches", "pad_inches", "bbox_extra_artists")


class Recorder:
    """A `saving.Receiver` that sends every saved figure to the folder `out`, as a PNG or a PDF."""

    def __init__(self, out: Path, root: Path) -> None:
        self._out = out
        self._root = root
        self._interceptor = Interceptor(self, root, out, keeps_old=True)
        self._saved: dict[tuple[str, int], dict[str, Any]] = {}
        self._figures: weakref.WeakSet[Figure] = weakref.WeakSet()
        self._count = 0

    def start(self, style: str) -> None:
        """`style` is the text of a matplotlibrc. As in a build, the personal one is not read."""
        mpl.rcdefaults()
        files.write(self._out / "matplotlibrc", style)
        for folder in (self._out, self._root, Path.cwd()):
            if (folder / "matplotlibrc").is_file():
                mpl.rc_file(folder / "matplotlibrc", use_default_template=False)
        patching.use_windowless_backends()
        showing.install(self._figures.__contains__)
        self._interceptor.install()
        patching.accept_unknown_maths()

    def finish(self) -> list[dict[str, Any]]:
        """For each path and page, the last figure that was saved there."""
        self._interceptor.finish()
        return [
            {**entry, "path": path, "page": page} for (path, page), entry in self._saved.items()
        ]

    def takes(self, path: str, *, is_temporary: bool) -> bool:
        return True

    def receive(self, save: Save) -> None:
        self._figures.add(save.canvas.figure)
        key = (save.path, save.page)
        self._saved.pop(key, None)  # they are listed in the order of their last saving
        self._saved[key] = self._draw(save.canvas, save.kind, save.options)

    def saved(self, save: Save) -> None:
        """Every save is drawn, so there is no need to recognise the figure later."""

    def copied(self, source: str, copy: str) -> None:
        self._saved[copy, 1] = self._saved[source, 1]

    def _draw(self, canvas: FigureCanvasBase, kind: str, options: Options) -> dict[str, Any]:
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
                    print_with_matplotlib(canvas, file, backend=backend, **kept)
            except Exception as error:
                failures.append(error)
                continue
            entry = {"file": str(file), **parts}
            if kind == "eps":
                with hooking.unwatched(), contextlib.suppress(Exception):
                    print_with_matplotlib(canvas, file.with_suffix(".eps"), **kept)
                    entry["postscript"] = str(file.with_suffix(".eps"))
            return entry
        raise failures[-1]
