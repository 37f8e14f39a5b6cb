"""What a typeset page holds. Lengths are bp from its lower left."""

from __future__ import annotations

import ctypes
import math
import re
from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw


def font_names(page: pdfium.PdfPage) -> set[str]:
    texts = (item for item, _ in _objects(page) if item.type == raw.FPDF_PAGEOBJ_TEXT)
    return {_font_name(raw.FPDFTextObj_GetFont(item)) for item in texts}


def mark_scales(page: pdfium.PdfPage) -> dict[int, tuple[float, float]]:
    """How the page scales each of the numbered marks that isolate.tex leaves for figures."""
    scales = {}
    for item, matrix in _objects(page):
        for index in range(raw.FPDFPageObj_CountMarks(item)):
            buffer, length = (ctypes.c_ushort * 64)(), ctypes.c_ulong()
            mark = raw.FPDFPageObj_GetMark(item, index)
            raw.FPDFPageObjMark_GetName(mark, buffer, ctypes.sizeof(buffer), length)
            if found := re.match(r"pgfpress(\d+)", bytes(buffer).decode("utf-16-le", "replace")):
                a, b, c, d, _, _ = matrix.get()
                scales[int(found[1])] = (math.hypot(a, b), math.hypot(c, d))
    return scales


def _objects(page: pdfium.PdfPage) -> Iterator[tuple[Any, pdfium.PdfMatrix]]:
    """Every object, inside forms too, with the matrix that takes it to the page."""
    outer = {0: pdfium.PdfMatrix()}
    for item in page.get_objects():
        if item.type != raw.FPDF_PAGEOBJ_SHADING:
            matrix = outer[item.level + 1] = item.get_matrix().multiply(outer[item.level])
            yield item, matrix


def _font_name(font: Any) -> str:
    buffer = ctypes.create_string_buffer(256)
    raw.FPDFFont_GetBaseFontName(font, buffer, len(buffer))
    return re.sub(r"^[A-Z]{6}\+|-Identity-H$", "", buffer.value.decode(errors="replace"))
