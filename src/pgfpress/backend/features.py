"""The features of matplotlib's drawing that we write. Using any other is an error.

matplotlib hands a renderer its features in two ways: as the state of a graphics context, and as
calls. Both are listed here, so that what a later release adds cannot be dropped in silence.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_pdf import RendererPdf
from matplotlib.backends.backend_pgf import RendererPgf
from matplotlib.text import Text

from pgfpress.errors import PressError
from pgfpress.mpl_boundary import mpl_private

_KNOWN_STATE = mpl_private.WRITTEN_STATE | mpl_private.STATE_THAT_PDF_IGNORES
_WRITTEN_CALLS = {
    *("draw_path", "draw_markers", "draw_path_collection", "draw_quad_mesh"),
    *("draw_gouraud_triangles", "draw_image", "draw_text", "draw_tex"),
    *("open_group", "close_group", "start_rasterizing", "stop_rasterizing"),
    *("start_filter", "stop_filter"),
}
_QUESTIONS = ("get_", "option_", "new_gc", "flipy", "points_to_pixels")  # these draw nothing
_REMEDY = "Draw it without that, or save it as a PDF and put that into a panel with pgfpress.place."


def unwritten_state(gc: GraphicsContextBase) -> str:
    """Return a setting that we do not write and that is not at its default, or "" if none is."""
    state = vars(gc)
    if state.keys() <= _KNOWN_STATE:
        return ""
    for name, default in vars(GraphicsContextBase()).items():
        value = state.get(name, default)
        if name not in _KNOWN_STATE and value is not default and not np.array_equal(value, default):
            shown = getattr(value, "value", value)  # an enum is shown as the script spelled it
            return f"{name.lstrip('_')}={shown!r}"
    return ""


def unwritten_calls() -> list[str]:
    """Return the methods of matplotlib's renderers that draw something which we do not write.

    One that both vector renderers merely inherit is no loss: it does nothing there either, or it
    draws through the methods that we have.
    """
    found = []
    for name in dir(RendererPgf):
        if name in _WRITTEN_CALLS or name.startswith(("_", *_QUESTIONS)):
            continue
        inherited = getattr(RendererBase, name, None)
        own = [getattr(renderer, name, None) for renderer in (RendererPgf, RendererPdf)]
        if callable(own[0]) and own != [inherited, inherited]:
            found.append(name)
    return found


def refusal(owners: Sequence[Artist], feature: str, remedy: str = _REMEDY) -> PressError:
    """Return the error for a feature. `owners` lead from the figure to the artist that has it."""
    return PressError(f"{_named(owners)} uses {feature}, which pgfpress cannot draw", remedy)


def _named(owners: Sequence[Artist]) -> str:
    if not owners:
        return "the figure"
    artist = owners[-1]
    name = artist.get_text() if isinstance(artist, Text) else str(artist.get_label() or "")
    kind = type(artist).__name__
    return f"the {kind} {name[:50]!r}" if name and not name.startswith("_") else f"one {kind}"
