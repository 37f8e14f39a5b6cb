"""Compile an archive as arXiv would, and compare its pages with the paper's."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from pgfpress import files
from pgfpress.errors import PressError
from pgfpress.export.arxiv_files import MAIN
from pgfpress.export.sources import beyond_distribution
from pgfpress.pdf import open_pdf, page_digests, page_text
from pgfpress.tex import process
from pgfpress.tex.typeset import recorded_inputs, typeset

_COMPARED_PPI = 100


class ArchiveTrial:
    """Holds the pages of the paper, as the author's latexmk typeset it."""

    def __init__(self, paper: Path, engine: str, remedy: str) -> None:
        self.pages = _pages(paper)
        self._engine = engine
        self._remedy = remedy

    def objection(self, members: Mapping[str, bytes]) -> PressError | None:
        """Why these files do not give the paper's pages, or None if they do.

        They are compiled from the archive's root, with no rc file and no shell escape, and TeX
        finds nothing that only this machine has.
        """
        with files.scratch() as scratch:
            root = scratch / "root"
            for name, content in members.items():
                files.write(root / name, content)
            try:
                done = typeset(root / MAIN, self._engine, root, process.bare(scratch / "none"))
            except PressError as error:
                cause = f"the archive does not compile on its own: {error.cause}"
                file = error.file and files.shown(error.file, root)
                return PressError(cause, self._remedy, file=file, line=error.line)
            for path in beyond_distribution(recorded_inputs(done.recorder, root)):
                if not path.is_relative_to(root):
                    return PressError("is read from outside the archive", self._remedy, file=path)
            pages = _pages(done.pdf)
        if len(pages) != len(self.pages):
            cause = (
                f"the archive compiles to {len(pages)} pages, but the paper has {len(self.pages)}"
            )
            return PressError(cause, self._remedy)
        for number, (ours, theirs) in enumerate(zip(pages, self.pages, strict=True), 1):
            if ours != theirs:
                cause = f"page {number} of the archive differs from the paper's"
                return PressError(cause + _first_difference(ours[0], theirs[0]), self._remedy)
        return None


def _pages(pdf: Path) -> list[tuple[str, str]]:
    """Each page's text, and a hash of its pixels."""
    with open_pdf(pdf) as document:
        texts = [page_text(page) for page in document]
    return list(zip(texts, page_digests(pdf, _COMPARED_PPI), strict=True))


def _first_difference(archive: str, paper: str) -> str:
    ours, theirs = archive.split(), paper.split()
    if ours == theirs:
        return ", though its text is the same"
    pairs = enumerate(zip(ours, theirs, strict=False))
    at = next((n for n, (one, other) in pairs if one != other), min(len(ours), len(theirs)))
    one, other = (" ".join(words[max(at - 2, 0) : at + 3]) for words in (ours, theirs))
    return f': it has "{one}" where the paper has "{other}"'
