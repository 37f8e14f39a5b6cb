"""Which files in the manuscript's folder are shared with Overleaf, and which never are."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pgfpress import generated
from pgfpress.overleaf.content import marker_line
from pgfpress.project import CONFIG, Project

MANIFEST = "pgfpress-manifest.json"  # Overleaf's import would skip a dotfile
CONFLICT = ".overleaf-conflict"  # in the name of Overleaf's side of a file that cannot be merged
_RC_FILES = ("latexmkrc", ".latexmkrc")
_SOURCES = (
    *(".tex", ".ltx", ".tikz", ".pgf", ".pdf_tex", ".bib", ".bbl", ".bst", ".cls", ".sty"),
    *(".clo", ".def", ".fd", ".ldf", ".bbx", ".cbx", ".lbx", ".dbx", ".ist"),
)
_ASSETS = (".pdf", ".png", ".jpg", ".jpeg", ".eps", ".svg", ".otf", ".ttf", ".pfb", ".tfm")
_CODE = (".py", ".pyc", ".pyd", ".pth", ".so", ".sh", ".toml", ".ini", ".lock", "makefile")
_LITTER = re.compile(
    r"\.(?:aux|log|out|blg|fls|fdb_latexmk|synctex.*|toc|lof|lot|bcf|run\.xml|nav|snm|vrb|xdv|dvi"
    r"|idx|ilg|ind|bak|swp|orig|pyc)$|~$|-eps-converted-to\.pdf$|(?:^|/)(?:#.*#|Thumbs\.db)$"
)


def is_safe(name: str) -> bool:
    """Whether a name from the remote stays below the folder that it is joined to."""
    odd = r"[\\\x00-\x1f\x7f" + (r':*?"<>|]|~\d' if os.name == "nt" else "]")
    return not re.search(odd, name) and all(
        part.rstrip(". ") and len(os.fsencode(part)) <= 255 for part in name.split("/")
    )


def is_rc(name: str) -> bool:
    return PurePosixPath(name).name.casefold().rstrip(". ") in _RC_FILES


def conflict_copy(name: str) -> str:
    path = PurePosixPath(name)
    return str(path.with_name(f"{path.stem}{CONFLICT}{path.suffix}"))


@dataclass(frozen=True)
class Scope:
    """The rules for one project. A name is a POSIX path from the manuscript's folder."""

    project: Project
    private: tuple[str, ...]  # scripts, data and the build folder, where they lie inside
    mixed: bool  # the manuscript shares its folder with code and data
    prose: bytes  # in a mixed folder, the sources, which name the data files that TeX reads

    def objection(self, name: str) -> str | None:
        """Why a file of this name travels in neither direction."""
        path = PurePosixPath(name.casefold())
        if not is_safe(name):
            return "its name is not safe on every system"
        if self.is_closed(str(PurePosixPath(name).parent)) or self._is_private(name):
            return "it is in a hidden folder, or among the scripts, data or build files"
        if path.name.startswith(".") and not is_rc(name):
            return "it is a hidden file"
        if path.name == CONFIG or (path.suffix == ".py" and "figsrc" in path.parts):
            return "pgfpress could take it for its own settings or scripts"
        if self.mixed and not self._is_manuscript(name):
            return "it is not part of the manuscript, whose folder also holds code and data"
        return None

    def is_closed(self, folder: str) -> bool:
        """Whether nothing below this folder is shared."""
        path = PurePosixPath(folder)
        if any(part.startswith(".") or part == "__pycache__" for part in path.parts):
            return True
        above = [self.project.paper.folder / each for each in (path, *path.parents)[:-1]]
        marks = (each / mark for each in above for mark in ("pyvenv.cfg", "conda-meta"))
        return self._is_private(folder) or any(map(os.path.exists, marks))

    def _is_private(self, name: str) -> bool:
        return any(f"{name.casefold()}/".startswith(f"{each}/") for each in self.private)

    def _is_manuscript(self, name: str) -> bool:
        if name.casefold().endswith(_CODE) or is_rc(name):
            return False
        return name.casefold().endswith(_SOURCES + _ASSETS) or (
            os.fsencode(f"{{{name}}}") in self.prose.replace(b"{./", b"{")
        )


@dataclass(frozen=True)
class Local:
    """The manuscript's folder as it is now."""

    scope: Scope
    figs: tuple[str, ...]  # the folders of generated files
    generated: Mapping[str, bytes]
    authored: Mapping[str, bytes]

    def conflicts(self) -> dict[str, int | None]:
        """The files that a pull left to be resolved, with the line of the first marker."""
        lines = {name: marker_line(data) for name, data in self.authored.items()}
        return {name: line for name, line in lines.items() if line or CONFLICT in name}


def read_local(project: Project, remote: Mapping[str, bytes]) -> Local:
    """Read the shared files. What TeX leaves behind counts only if the remote has it too."""
    folder = project.paper.folder
    figs = [each.figs for each in project.documents if each.figs.is_relative_to(folder)]
    made = {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for each in figs
        for path in generated.generated_files(each)
    }
    names = [name for name in _walk(_scope(project, b""), folder, ()) if name not in made]
    prose = [(folder / name).read_bytes() for name in names if name.endswith(".tex")]
    prose += [data for name, data in remote.items() if name.endswith(".tex")]
    scope = _scope(project, b"\n".join(prose))
    authored = {
        name: (folder / name).read_bytes()
        for name in names
        if name != MANIFEST
        and (name in remote or CONFLICT in name or not _is_litter(project, name, names))
        and scope.objection(name.replace(CONFLICT, "")) is None
    }
    return Local(scope, tuple(each.relative_to(folder).as_posix() for each in figs), made, authored)


def _scope(project: Project, prose: bytes) -> Scope:
    folder = project.paper.folder
    own = (*project.script_sources, project.templates, project.results, project.build)
    private = [path.relative_to(folder) for path in own if folder in path.parents]
    mixed = folder in own or project.root.is_relative_to(folder)
    return Scope(project, tuple(path.as_posix().casefold() for path in private), mixed, prose)


def _walk(scope: Scope, folder: Path, above: tuple[Path, ...]) -> Iterator[str]:
    """Names of files, through symbolic links but never round a loop of them."""
    real = folder.resolve()
    if any(each.is_relative_to(real) for each in above):
        return
    for path in sorted(folder.iterdir()):
        name = path.relative_to(scope.project.paper.folder).as_posix()
        if path.is_file():
            yield name
        elif path.is_dir() and not scope.is_closed(name):
            yield from _walk(scope, path, (*above, real))


def _is_litter(project: Project, name: str, names: list[str]) -> bool:
    path = project.paper.folder / name
    if path.suffix == ".bbl":
        return any(other.endswith(".bib") for other in names)
    typeset = [each.main.with_suffix(".pdf") for each in project.documents]
    return path in typeset or name == "output.pdf" or _LITTER.search(name) is not None
