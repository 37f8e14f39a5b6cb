"""Errors in TeX's output, as written under -file-line-error."""

from __future__ import annotations

import re
from dataclasses import dataclass

_ERROR = re.compile(r"(?m)^(?:! |(?P<file>[^\n:(]*?\.\w+):(?P<line>\d+): )(?P<message>.+)$")
_LAST_WORDS = ("Emergency stop", "==> Fatal error")


@dataclass(frozen=True)
class TexError:
    message: str
    file: str | None  # relative to the folder where TeX ran
    line: int | None


def errors(output: str) -> list[TexError]:
    found: list[TexError] = []
    for match in _ERROR.finditer(output):
        message = match["message"].strip().removeprefix("LaTeX Error: ").rstrip(".")
        after = output[match.end() : match.end() + 600].lstrip("\n").split("\n")
        if message == "Undefined control sequence":
            # TeX breaks the context line right after the offending command.
            context = next((x for x in after[:2] if re.search(r"\\\S+\s*$", x)), "")
            message += "".join(f" {name}" for name in re.findall(r"(\\[^\\\s]+)\s*$", context))
        elif continued := re.match(r"(?:\(\w+\))?\s{4,}(\S.*)", after[0]):
            message += " " + continued[1].rstrip(".")
        file = match["file"] and match["file"].removeprefix("./")
        error = TexError(message, file, int(match["line"]) if match["line"] else None)
        if not found or not message.startswith(_LAST_WORDS):
            found.append(error)
        elif found[-1].file is None:  # a missing file has its place only in the stop that follows
            found[-1] = TexError(found[-1].message, error.file, error.line)
    return found


def missing_file(error: TexError) -> str | None:
    found = re.search(r"File `(.+?)' not found", error.message)
    return found[1] if found else None
