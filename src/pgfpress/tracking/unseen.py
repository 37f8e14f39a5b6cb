"""What a script depends on when another program or compiled code may have read files unseen."""

from __future__ import annotations

import glob
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from types import CodeType

from pgfpress.project import Project
from pgfpress.tracking import places

MOST_FILES, MOST_BYTES = 10_000, 5 * 10**9  # of one folder, beyond which it is not followed
# These programs read nothing but the files and folders on their command lines.
_PLAIN_PROGRAMS = frozenset(
    """bzcat cat convert cp cut date echo epstopdf grep gunzip gzip head ls magick mkdir mv open
    paste pdfcrop pdftops rm sleep sort tail touch tr uniq wc xdg-open xzcat zcat""".split()  # noqa: SIM905
)
# Editing the manuscript must not run a script, and logs and vector pictures differ on every run.
_NOT_DATA = re.compile(
    r"(\.(tex|bib|cls|sty|bst|aux|bbl|blg|bcf|fls|fdb_latexmk|log|out|toc|lof|lot|nav|snm|xdv|dvi"
    r"|run\.xml|synctex(\.gz)?|pdf|eps|ps|svg|pgf|md|ipynb|pyc)|~|^pgfpress\.toml)$",
    re.IGNORECASE,
)
_NOT_DATA_FOLDERS = ("__pycache__", "node_modules")
_ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")
_WORD = re.compile(r"""'([^'\n]+)'|"([^"\n]+)"|([^\s'"=,;|&<>()]+)""")
Dependency = tuple[str, str]  # a kind of fingerprint, and an absolute path or pattern


class Unseen:
    def __init__(self, project: Project) -> None:
        self.happened = False
        self.declared = False  # the script calls `pgfpress.depends`, and so knows what it reads
        self.too_large: set[str] = set()  # the folders that could not be followed
        self._project = project
        self._anything = False  # whether a read may be of a file that no command line names
        self._named: set[tuple[str, str]] = set()  # a folder, and a word that may be a path in it
        self._strings: set[str] = set()

    def add(self, command: str | None, folder: str) -> None:
        """Note a program's command line, or with None that compiled code was loaded."""
        self.happened = True
        self._anything |= command is None or not _is_plain(command)
        self._named.update((folder, word) for word in _words(command or ""))

    def add_strings(self, constant: object) -> None:
        """Keep the strings in the user's compiled code, since any of them may name a file."""
        if isinstance(constant, str) and len(constant) < 10_000:
            self._strings.add(constant)
        elif isinstance(constant, CodeType | tuple | frozenset):
            for inner in constant.co_consts if isinstance(constant, CodeType) else constant:
                self.add_strings(inner)

    def add_variables(self) -> None:
        """Keep the paths that the user's modules have computed."""
        for module in places.own_modules():
            for name, value in list(places.variables_of(module).items()):
                if issubclass(type(value), str | PurePath) and not str(name).startswith("__"):
                    self.add_strings(str(value))

    def message(self) -> str | None:
        """What to tell the user. It names no script, so that a build says it once."""
        if not self.happened or self.declared:
            return None
        return (
            "what another program or a compiled library reads cannot be seen, so a script that "
            "uses one depends on more files than it may need; pgfpress.depends(...) names them"
        )

    def dependencies(self, own: Callable[[str], str | None]) -> Iterator[Dependency]:
        """`own` returns None for the paths that are not the user's."""
        if not self.happened:
            return
        results = self._project.results
        yield "tree" if results.is_dir() else "exists", str(results)
        if self._anything and not self.declared:
            yield from self._data(self._project.root)
        for path in filter(None, map(own, sorted(self._paths()))):
            if glob.has_magic(path) and not os.path.exists(path):
                yield from self._matches(path)
            elif os.path.isfile(path) and self._may_be_data(path):
                yield "file", path
            elif os.path.isdir(path) and self._is_specific(Path(path)):
                yield from self._data(Path(path))

    def _may_be_data(self, path: str) -> bool:
        """A log that a script names is likely its data, unless it is the manuscript's own."""
        file = Path(path)
        if file.suffix.lower() in (".log", ".out", ".md"):
            return all(file.stem != document.main.stem for document in self._project.documents)
        return not _NOT_DATA.search(file.name)

    def _paths(self) -> set[str]:
        here = os.getcwd()
        named = self._named | {(here, word) for text in self._strings for word in _words(text)}
        # A bare "*" is more often SQL or a product than a pattern.
        usable = ((folder, word) for folder, word in named if re.search(r"\w", word))
        return {os.path.join(folder, os.path.expanduser(word)) for folder, word in usable}

    def _matches(self, pattern: str) -> Iterator[Dependency]:
        fixed = os.path.dirname(re.split(r"[*?[]", pattern)[0])
        if "**" in pattern and not self._is_specific(Path(fixed)):
            return
        matches = glob.glob(pattern, recursive=True)
        if any(map(self._may_be_data, matches)) and len(matches) < MOST_FILES:
            yield "glob", pattern
            yield from (("file", match) for match in matches if os.path.isfile(match))

    def _is_specific(self, folder: Path) -> bool:
        """Strings such as "/" or "~" name folders that hold far more than a script's data."""
        general = (self._project.root, Path.home(), Path(tempfile.gettempdir()))
        return not any(other.is_relative_to(folder) for other in general)

    def _data(self, top: Path) -> Iterator[Dependency]:
        """The data files below a folder, and patterns that notice new files of their kinds."""
        project = self._project
        skipped = {project.build, *project.scripts(), *(d.figs for d in project.documents)}
        if top in skipped:
            return
        if any(folder.is_relative_to(top) for folder in skipped) or top == project.root:
            entries = [path for path in _entries(top) if path not in skipped]
            for folder in filter(Path.is_dir, entries):
                yield from self._data(folder)
            found, pattern = list(filter(Path.is_file, entries)), "*"
        else:
            found, pattern = self._files_below(top), "**/*"
        yield from (("file", str(path)) for path in found)
        for suffix in sorted({path.suffix for path in found} - {"", ".py"}):
            yield "glob", f"{top}/{pattern}{suffix}"

    def _files_below(self, top: Path) -> list[Path]:
        found: list[Path] = []
        waiting, size = [top], 0
        seen = {self._project.root, *self._project.root.parents}  # links may lead in circles
        while waiting:
            folder = waiting.pop()
            if folder.resolve() not in seen:
                seen.add(folder.resolve())
                entries = _entries(folder)
                waiting += filter(Path.is_dir, entries)
                more = list(filter(Path.is_file, entries))
                found += more
                size += sum(path.stat().st_size for path in more)
            if len(found) > MOST_FILES or size > MOST_BYTES:
                self.too_large.add(str(top))
                return []
        return found


def _entries(folder: Path) -> list[Path]:
    """What a folder holds, without hidden entries, environments and files that are not data."""
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    entries = []
    for name in names:
        is_skipped = name[0] == "." or name in _NOT_DATA_FOLDERS or _NOT_DATA.search(name)
        if not is_skipped and not any(
            os.path.exists(folder / name / s) for s in _ENVIRONMENT_SIGNS
        ):
            entries.append(folder / name)
    return entries


def _words(text: str) -> set[str]:
    """The text itself, and each part of it that a shell or SQL could take for a path."""
    words = {text}
    for found in _WORD.finditer(text):
        part = found[found.lastindex or 0]
        words |= _words(part) if len(part) < len(found[0]) else {part}
    return {word for word in words if len(word) < 1000 and word.isprintable()}


def _is_plain(command: str) -> bool:
    programs = (part.split()[:1] for part in re.split(r"[|;&\n]+", command))
    named = all(program[0] in _PLAIN_PROGRAMS for program in programs if program)
    return named and not re.search(r"[$`(]", command)
