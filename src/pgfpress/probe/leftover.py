"""A probe's TeX has read the whole manuscript, so a build keeps it to measure labels."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pgfpress.probe.tex_session import TexSession
    from pgfpress.project import Document


class LeftoverTex:
    """For each document, the TeX of its latest probe, which waits after the last page."""

    def __init__(self) -> None:
        self._kept: dict[Document, tuple[object, TexSession]] = {}

    def keep(self, document: Document, inputs: object, session: TexSession) -> None:
        self._drop(document)
        self._kept[document] = inputs, session

    def take(self, document: Document, inputs: object) -> TexSession | None:
        """The TeX, if its probe had these inputs. The caller has to close it."""
        if document in self._kept and self._kept[document][0] == inputs:
            return self._kept.pop(document)[1]
        self._drop(document)
        return None

    def close(self) -> None:
        for document in list(self._kept):
            self._drop(document)

    def _drop(self, document: Document) -> None:
        if kept := self._kept.pop(document, None):
            kept[1].close()
