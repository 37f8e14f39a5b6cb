"""The Python commands in a project's Makefiles, shell scripts and READMEs. None of them is run."""

from __future__ import annotations

import glob
import itertools
import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pgfpress import files
from pgfpress.adopt.project_copy import ProjectCopy
from pgfpress.adopt.tree import is_makefile
from pgfpress.decoding import decode
from pgfpress.errors import PressError
from pgfpress.project.model import Run
from pgfpress.tex import process

_PYTHON = re.compile(r"(.*/)?(i?python[\d.]*|py|uv|pypy3?|jupyter.*|papermill)(\.exe)?|\$.*", re.I)
_VARIABLE = re.compile(r"\$\{(\w+)(?::?[-=]([^{}]*))?\}|\$(\w+)")
_OWN_FOLDER = re.compile(
    r"""\$\(\s*cd [^\n]*?dirname[^\n]*?pwd[^()\n]*\)|\$\(dirname [^()\n]*(\([^()]*\))?[^()\n]*\)"""
    r"|`dirname [^`\n]*`|\$\{0%/\*\}"
)
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_ARRAY = re.compile(r"(?m)^\s*(\w+)=\(([^()]*)\)")
_TARGETS = re.compile(r"(?m)^([^\s#:=$%.][^#:=$%\n]*|\.\.?/[^#:=$%\n]*)&?:(?!:?=)")
# In prose: a line of a list of files, and a usage line with its {{name}} or [OPTION].
_NO_COMMAND = re.compile(r"(?m)^[ \t]*(?!\./)\S+\.py[ \t].*|^.*\.py\b[^#\n]*(\{\{|\[[-A-Z]).*")
_SKIPPED_WORDS = {"do", "then", "else", "{", "export", "local", "time", "nohup", "exec", "$", "env"}
_MOST_COMMANDS = 2_000  # of one file, once its loops are unrolled
_MAKE_SECONDS = 20


def find_commands(copy: ProjectCopy, paths: Sequence[Path], pictures: Sequence[Path]) -> list[Run]:
    """Every way in which these files run a script or a notebook, those of Makefiles first."""
    root = copy.original
    found: list[Run] = []
    for path in sorted(paths, key=lambda path: (not is_makefile(path), path.suffix == ".md")):
        if is_makefile(path):
            for line in _recipes(copy, path, pictures).replace("\\\n", " ").splitlines():
                found += shell_commands(line, [path.parent])  # each line has a shell of its own
        elif path.suffix in (".sh", ".bash", ".zsh", ".md"):
            text = decode(path.read_bytes())
            text = _OWN_FOLDER.sub("${OWN_FOLDER}", text)
            if path.suffix == ".md":
                text = _NO_COMMAND.sub("", text.replace("`", "\n"))
            found += shell_commands(text, [path.parent, root])
    return [run for run in dict.fromkeys(found) if run.script.is_relative_to(root)]


def shell_commands(text: str, folders: Sequence[Path]) -> list[Run]:
    """Follow variables, `cd` and `for` loops. The text may be meant for any of `folders`."""
    text = _ARRAY.sub(lambda array: f"{array[1]}={shlex.quote(' '.join(array[2].split()))}", text)
    text = re.sub(r'"?\$\{(\w+)\[[@*]\]\}"?', r"${\1}", text.replace("\\\n", " "))
    statements = [words for line in text.splitlines() for words in _statements(line)]
    shell = _Shell(list(folders), {"OWN_FOLDER": str(folders[0])})
    shell.follow(statements)
    return shell.runs


def _recipes(copy: ProjectCopy, makefile: Path, pictures: Sequence[Path]) -> str:
    """The commands that make would run for each picture and each target that the file names.

    With `true` as its shell, make runs nothing even for $(shell ...) and for recursive lines.
    """
    text = decode(makefile.read_bytes())
    nothing = shutil.which("true")
    if not nothing or not shutil.which("make"):
        return re.sub(r"\$\((\w+)\)", r"${\1}", re.sub(r"(?m)^(\w+)\s*[:?]?=\s*", r"\1=", text))
    targets = [Path(os.path.relpath(picture, makefile.parent)).as_posix() for picture in pictures]
    targets += [name for names in _TARGETS.findall(text) for name in names.split()]
    missing = copy.scratch / "missing.mk"  # lets make go on where a prerequisite has no rule
    files.write(missing, ".DEFAULT:\n\t@:\n")
    command = ["make", "-n", "-B", "-k", "-f", makefile.name, "-f", str(missing)]
    command += [f"SHELL={nothing}", "--", *dict.fromkeys(t for t in targets if "=" not in t)]
    try:
        said = process.run(command, cwd=copy.of(makefile.parent), timeout=_MAKE_SECONDS).output
    except PressError:
        return ""
    return said.replace(str(copy.root), str(copy.original))


def _statements(line: str) -> Iterator[list[str]]:
    """The words of each simple command. A subshell's bracket is a statement of its own."""
    lexer = shlex.shlex(line.replace("$(", "$\0"), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        tokens = list(lexer)
    except ValueError:  # an apostrophe in prose
        return
    words: list[str] = []
    is_redirected = False
    for token in [*tokens, ";"]:
        if token and not token.strip("<>&") and token.strip("&"):
            if words and words[-1] in ("1", "2"):  # as in 2>&1
                words.pop()
            is_redirected = True
        elif token and not token.strip("();|&"):
            yield words
            yield from ([bracket] for bracket in token if bracket in "()")
            words, is_redirected = [], False
        elif not is_redirected:
            words.append(token)


@dataclass
class _Shell:
    folders: list[Path]  # where it may be, the likeliest first
    variables: dict[str, str]
    runs: list[Run] = field(default_factory=list)
    _outer: list[list[Path]] = field(default_factory=list)
    _steps: int = 0

    def follow(self, statements: Sequence[list[str]]) -> None:
        position = 0
        while position < len(statements) and self._steps < _MOST_COMMANDS:
            words = _without_keywords(statements[position])
            position += 1
            if words[:1] == ["for"] and words[2:3] == ["in"]:
                end = _end_of_loop(statements, position)
                for value in self._expanded(words[3:]):
                    self.variables[words[1]] = value
                    self.follow(statements[position:end])
                position = end
            elif words:
                self._steps += 1
                self._command(words)

    def _command(self, words: list[str]) -> None:
        while words and (assignment := _ASSIGNMENT.fullmatch(words[0])):
            self.variables[assignment[1]] = self._substituted(assignment[2])
            words = words[1:]
        match self._expanded(words):
            case ["("]:
                self._outer.append(self.folders)
            case [")" | "popd"] if self._outer:
                self.folders = self._outer.pop()
            case ["cd" | "pushd" as verb, name]:
                if verb == "pushd":
                    self._outer.append(self.folders)
                places = (Path(os.path.normpath(folder / name)) for folder in self.folders)
                self.folders = [place for place in places if os.path.isdir(place)] or self.folders
            case expanded:
                self.runs += self._runs(expanded)

    def _runs(self, words: list[str]) -> Iterator[Run]:
        for index, word in enumerate(words):
            is_module = words[index - 1 : index] == ["-m"]
            stem = word.replace(".", "/")
            names = [f"{stem}.py", f"{stem}/__main__.py"] if is_module else [word]
            if not names[0].endswith((".py", ".ipynb")):
                continue
            # The interpreter's name is lost where a Makefile asks its shell for it.
            if index and not (
                words[0].startswith("-") or any(map(_PYTHON.fullmatch, words[:index]))
            ):
                return
            args = tuple(words[index + 1 :])
            for folder, name in itertools.product(self.folders, names):
                script = Path(os.path.normpath(folder / name))
                if os.path.isfile(script):
                    if script.suffix == ".ipynb":
                        yield Run(script)
                    elif not any("$" in arg for arg in args):
                        yield Run(script, args, folder)
                    return

    def _substituted(self, word: str) -> str:
        def value(found: re.Match[str]) -> str:
            return self.variables.get(found[1] or found[3], found[2] or found[0])

        return _VARIABLE.sub(value, word)

    def _expanded(self, words: list[str]) -> list[str]:
        expanded: list[str] = []
        for word in words:
            value = self._substituted(word)
            if span := re.fullmatch(r"\{(\d{1,3})\.\.(\d{1,3})\}", value):
                expanded += map(str, range(int(span[1]), int(span[2]) + 1))
            elif "*" in value and "**" not in value and "\0" not in value:
                expanded += sorted(glob.glob(value, root_dir=self.folders[0])) or [value]
            elif _VARIABLE.fullmatch(word) and not os.path.exists(self.folders[0] / value):
                expanded += value.split()
            elif word not in ("$@", "${@}", "$*"):
                expanded.append(value)
        return expanded


def _without_keywords(words: list[str]) -> list[str]:
    return _without_keywords(words[1:]) if words and words[0] in _SKIPPED_WORDS else words


def _end_of_loop(statements: Sequence[list[str]], start: int) -> int:
    depth = 1
    for position in range(start, len(statements)):
        first = _without_keywords(statements[position])[:1]
        if first in (["for"], ["while"], ["until"]):
            depth += 1
        elif first == ["done"]:
            depth -= 1
        if not depth:
            return position
    return len(statements)
