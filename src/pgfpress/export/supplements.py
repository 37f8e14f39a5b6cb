"""Which of a project's further documents are submitted with the paper."""

from __future__ import annotations

import re

from pgfpress.export.sources import Sources
from pgfpress.project import Document, Project

_NAMED = re.compile(r"(?i)supp|appendi|(?<![a-z])(?:si|sm|som|esm)(?![a-z])")


def supplements(project: Project, paper: Sources) -> list[Document]:
    """The documents that the paper refers to with xr, or that are named as a supplement is.

    Slides, letters and replies to reviewers are neither.
    """
    referred = {path.stem for path in paper.labels}
    return [
        document
        for document in project.documents[1:]
        if document.main.stem in referred or _NAMED.search(f"{document.name} {document.main.stem}")
    ]
