"""Cut pages out of a PDF, so that the same page always gives the same bytes."""

from __future__ import annotations

import hashlib
import io
import re
from collections.abc import Sequence

import pypdfium2 as pdfium
import pypdfium2.raw as raw

_DATE = re.compile(rb"/CreationDate ?\(D:[^)]*\)")
_IDENTIFIER = re.compile(rb"/ID ?\[<[0-9A-Fa-f]+><[0-9A-Fa-f]+>\]")


def extract(document: pdfium.PdfDocument, indices: Sequence[int]) -> bytes:
    """A PDF of these pages, without their links, which would lead nowhere."""
    for index in indices:
        page = document[index]
        for annotation in reversed(range(raw.FPDFPage_GetAnnotCount(page))):
            raw.FPDFPage_RemoveAnnot(page, annotation)
    with pdfium.PdfDocument.new() as cut:
        cut.import_pages(document, list(indices))
        stream = io.BytesIO()
        cut.save(stream, version=document.get_version())
    return _reproducible(stream.getvalue())


def _reproducible(data: bytes) -> bytes:
    """PDFium stamps the time and a random identifier. Blanks keep the objects' offsets."""
    data = _DATE.sub(lambda found: b" " * len(found[0]), data)
    body, keyword, trailer = data.rpartition(b"trailer")
    digest = hashlib.sha256(body).hexdigest()[:32].encode()
    return body + keyword + _IDENTIFIER.sub(b"/ID[<%s><%s>]" % (digest, digest), trailer)
