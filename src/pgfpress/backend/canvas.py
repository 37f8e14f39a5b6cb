"""The module that matplotlib loads as a backend. Its canvas measures text in the manuscript."""

from __future__ import annotations

import functools
import logging
from typing import Any, ClassVar, Protocol

from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pgf import FigureCanvasPgf
from matplotlib.figure import Figure

from pgfpress.backend.text_metrics import FAMILY, TextMetrics
from pgfpress.backend.tracing import MeasuringRenderer
from pgfpress.mpl_boundary import mpl_private, patching, required, shortcuts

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
    required.check()
    patching.mark_literal_text()
    patching.keep_text_under_path_effects()
    patching.announce_images()
    shortcuts.install()
    patching.add_font_family(FAMILY)


def install(host: Host) -> None:
    """Make this the process's only backend, and the manuscript's font the default."""
    prepare(host)
    pinned = "matplotlib.use has no effect: the backend is pgfpress's"
    patching.pin_backend(f"module://{__name__}", lambda: host.note(pinned))
    patching.keep_font_under_stock_styles(FAMILY)
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    patching.set_defaults({"font.family": [FAMILY]})
