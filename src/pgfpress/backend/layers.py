"""Draws sidecars, the PDF and PNG files that hold what would be too much for TeX."""

from __future__ import annotations

import io
import math
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_pdf import Op, PdfFile, RendererPdf
from matplotlib.transforms import Affine2D, TransformedPath
from PIL import Image

from pgfpress.backend.geometry import clip_path
from pgfpress.backend.picture import Rect, Sidecar
from pgfpress.mpl_boundary import mpl_private

_LONGEST_SIDE = 8000  # bp
# For each drawing method, the positions after `gc` of the arguments that transform to the page.
_TRANSFORMS = {
    "draw_path": (1,),
    "draw_markers": (1, 3),
    "draw_path_collection": (0, 4),
    "draw_quad_mesh": (0, 5),
    "draw_gouraud_triangles": (2,),
}


class VectorLayer:
    """A PDF sidecar that is being drawn, by matplotlib's PDF renderer."""

    def __init__(self, page: Rect) -> None:
        self._page = page
        self._data = io.BytesIO()
        self._file = PdfFile(self._data, {"CreationDate": None, "Creator": None, "Producer": None})
        self._file.newPage(page[2] / 72, page[3] / 72)
        # The renderer assumes PDF's initial graphics state, but an included page inherits the
        # figure's, so the line width and colours are reset.
        self._file.output(1, Op.setlinewidth, 0, Op.setgray_stroke, 0, Op.setgray_nonstroke)
        self._renderer = RendererPdf(self._file, 72, page[3] / 72, page[2] / 72)

    def draw(self, method: str, gc: GraphicsContextBase, *args: Any, **kwargs: Any) -> None:
        own = self._renderer.new_gc()
        own.copy_properties(gc)
        getattr(self._renderer, method)(own, *args, **kwargs)

    def finish(self) -> Sidecar:
        self._renderer.finalize()
        self._file.finalize()
        self._file.close()
        return Sidecar("", self._data.getvalue(), ".pdf", self._page)


class RasterLayer:
    """A PNG sidecar that is being drawn, by Agg. It is cropped to its content when finished."""

    def __init__(self, page: Rect, ppi: float) -> None:
        self.ppi = ppi
        self.scale = ppi / 72
        width, height = (math.ceil(length * self.scale) for length in page[2:])
        self.renderer = RendererAgg(width, height, ppi)

    def draw(self, method: str, gc: GraphicsContextBase, *args: Any, **kwargs: Any) -> None:
        zoom = Affine2D().scale(self.scale)
        own = self.renderer.new_gc()
        own.copy_properties(gc)
        if (box := gc.get_clip_rectangle()) is not None:
            own.set_clip_rectangle(box.transformed(zoom))
        if (path := clip_path(gc)) is not None:
            own.set_clip_path(TransformedPath(path, zoom))
        scaled = list(args)
        for index in _TRANSFORMS.get(method, ()):
            scaled[index] = (args[index] + zoom).frozen()
        if method == "draw_image":  # its pixels are at our resolution already
            scaled[:2] = args[0] * self.scale, args[1] * self.scale
        getattr(self.renderer, method)(own, *scaled, **kwargs)

    def finish(self) -> Sidecar | None:
        pixels = np.asarray(self.renderer.buffer_rgba())
        rows, columns = mpl_private.opaque_pixels(pixels[..., 3])
        if not pixels[rows, columns].size:
            return None
        edges = (columns.start, len(pixels) - rows.stop, columns.stop, len(pixels) - rows.start)
        left, bottom, right, top = (edge / self.scale for edge in edges)
        return Sidecar("", png(pixels[rows, columns]), ".png", (left, bottom, right, top))


def png(rgba: Any) -> bytes:
    """Encode pixels as a PNG, with no alpha channel if all are opaque.

    pdfTeX copies such a PNG as it is, but has to decode one with an alpha channel.
    """
    image = Image.fromarray(np.ascontiguousarray(rgba))
    if rgba[..., 3].min() == 255:
        grey = (rgba[..., 0] == rgba[..., 1]).all() and (rgba[..., 1] == rgba[..., 2]).all()
        image = image.getchannel(0) if grey else image.convert("RGB")
    data = io.BytesIO()
    # TeX first takes a pixel for 1 bp, unless the file says otherwise, and its lengths are limited.
    dpi = 72 * math.ceil(max(image.size) / _LONGEST_SIDE)
    image.save(data, format="png", dpi=(dpi, dpi) if dpi > 72 else None)
    return data.getvalue()
