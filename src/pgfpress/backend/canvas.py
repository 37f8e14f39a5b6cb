"""The module that matplotlib loads as a backend. Its canvas measures text in the manuscript."""

from __future__ import annotations

import functools
import logging
import traceback
from dataclasses import replace
from typing import Any, ClassVar, Protocol

import matplotlib as mpl
from matplotlib import font_manager, style
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pgf import FigureCanvasPgf
from matplotlib.figure import Figure

from pgfpress.backend.text_metrics import FAMILY, TextMetrics
from pgfpress.backend.tracing import MeasuringRenderer
from pgfpress.mpl_boundary import mpl_private, shortcuts

PRINT_PPI = 600  # journals ask for this in line art, and for 300 in photographs


class Host(Protocol):
    """What the canvas needs from the code that runs the script."""

    def metrics_for(self, figure: Figure) -> TextMetrics:
        """Return the metrics with which the script measures this figure's text."""

    def note(self, text: str) -> None: ...


class FigureManager(FigureManagerBase):
    """A figure manager that never opens a window."""

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        pass

    def show(self) -> None:
        pass


class FigureCanvas(FigureCanvasPgf):
    host: ClassVar[Host]
    manager_class = FigureManager
    metrics: TextMetrics | None = None  # replaces the host's while a layout is being tried
    _measuring: MeasuringRenderer | None = None

    def get_renderer(self) -> MeasuringRenderer:
        """Return the measuring renderer.

        matplotlib caches text sizes for each renderer, so the same one is returned until the
        metrics or the dpi change.
        """
        kept, metrics = self._measuring, self.metrics or self.host.metrics_for(self.figure)
        if not kept or kept.metrics is not metrics or kept.dpi != self.figure.dpi:
            kept = self._measuring = MeasuringRenderer(self.figure, metrics)
        return kept

    def draw(self) -> None:
        self.figure.draw_without_rendering()

    def draw_idle(self, *args: Any, **kwargs: Any) -> None:
        pass

    def buffer_rgba(self) -> Any:
        """Return the pixels that Agg draws, for scripts that expect the default backend."""
        with mpl_private.override(self.figure, canvas=self):
            agg = FigureCanvasAgg(self.figure)
            agg.draw()
            return agg.buffer_rgba()

    def print_pgf(self, *args: Any, **kwargs: Any) -> None:
        """Hand the renderer to `figure.draw`, and write nothing.

        matplotlib calls this only to find the renderer, and interrupts it at the call to `draw`.
        """
        self.figure.draw(self.get_renderer())

    def get_default_filetype(self) -> str:  # type: ignore[override]
        return "pgf"


def prepare(host: Host) -> None:
    """Let figures be drawn for `host`. This changes nothing that other backends draw."""
    FigureCanvas.host = host
    adapt_matplotlib()


@functools.cache
def adapt_matplotlib() -> None:
    """The part of `prepare` that is the same for every host."""
    mpl_private.mark_literal_text()
    mpl_private.keep_text_under_path_effects()
    mpl_private.announce_images()
    shortcuts.install()
    # Text that matplotlib outlines itself, such as a TextPath, still needs a font file.
    fonts = font_manager.fontManager.ttflist
    fonts += [replace(font, name=FAMILY) for font in fonts if font.name == "DejaVu Sans"]


def install(host: Host) -> None:
    """Make this the process's only backend, and the manuscript's font the default."""
    prepare(host)
    pinned = "matplotlib.use has no effect: the backend is pgfpress's"
    mpl_private.pin_backend(f"module://{__name__}", lambda: host.note(pinned))
    _keep_font_under_stock_styles()
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    mpl_private.set_defaults({"font.family": [FAMILY]})


def _keep_font_under_stock_styles() -> None:
    """Stop matplotlib's style sheets and seaborn's themes from changing the font family.

    They name one even though the author only asked for colours and lines.
    """
    for sheet in style.library.values():
        if "font.family" in sheet:
            sheet["font.family"] = [FAMILY]
    validate = mpl.rcParams.validate["font.family"]

    def validate_family(value: Any) -> Any:
        modules = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None))
        is_theme = validate(value) == ["sans-serif"] and "seaborn.rcmod" in modules
        return [FAMILY] if is_theme else validate(value)

    mpl.rcParams.validate["font.family"] = validate_family
