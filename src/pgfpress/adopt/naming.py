"""Gives each adopted drawing a figure name that nothing else in the project has."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pgfpress.adopt.drawing import Drawing
from pgfpress.project.model import Run
from pgfpress.script.names import split_name


@dataclass(frozen=True)
class FigureName:
    """A figure's name, with the settings that say which savefig call makes it, where needed."""

    name: str
    saved_as: Path | None = None
    made_by: Run | None = None
    page: int = 1

    @property
    def paged(self) -> str:
        """The name of the file in figs/. The later pages of a PdfPages carry their number."""
        return self.name if self.page == 1 else f"{self.name}-{self.page}"


def figure_names(
    adopted: Sequence[Drawing],
    everything: Sequence[Drawing],
    taken: Collection[str],
    saved_as: Mapping[str, Path],
) -> dict[Drawing, FigureName]:
    """`everything` holds all drawings of the enrolled runs, and `taken` the names of others.

    `saved_as` is the project's setting so far, whose names stay with their paths.
    """
    known = {path: name for name, path in saved_as.items()}
    used = {name.lower() for name in (*taken, *saved_as)}  # macOS and Windows ignore case
    calls = list(dict.fromkeys((drawing.run, drawing.path) for drawing in adopted))
    stems = [split_name(path.name)[0].lower() for _, path in calls]
    chosen = {}
    for run, path in calls:
        stem = split_name(path.name)[0]
        options = itertools.islice(_options(path), stems.count(stem.lower()) > 1, None)
        name = known.pop(path, "") or next(
            option for option in options if option.lower() not in used
        )
        used.add(name.lower())
        rivals = [d for d in everything if split_name(d.path.name)[0].lower() == name.lower()]
        own = next(d for d in adopted if (d.run, d.path) == (run, path))
        is_ambiguous = name != stem or not all(_is_same_call(d, own) for d in rivals)
        is_contested = any(d.path == path and d.run != run for d in everything)
        chosen[run, path] = name, path if is_ambiguous else None, run if is_contested else None
    return {d: FigureName(*chosen[d.run, d.path], d.page) for d in adopted}


def _is_same_call(other: Drawing, own: Drawing) -> bool:
    """Whether it is saved to the same file, or is the same figure in a second format."""
    beside = (other.run, other.path.parent, other.words) == (own.run, own.path.parent, own.words)
    return other.path == own.path or beside


def _options(path: Path) -> Iterator[str]:
    """The file's own name, then that name after more and more of its folders, then numbered."""
    parts = [*path.parts[1:-1][-2:], split_name(path.name)[0]]
    for count in range(1, len(parts) + 1):
        yield _safe("-".join(parts[-count:]))
    yield from (_safe(f"{parts[-1]}-v{number}") for number in itertools.count(2))


def _safe(name: str) -> str:
    """A name that TeX, Overleaf and arXiv all accept."""
    return re.sub(r"[^A-Za-z0-9_+,=.-]+", "-", name).strip("-.") or "figure"
