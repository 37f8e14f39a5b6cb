"""From whatever users paste to an address that git accepts."""

from __future__ import annotations

import re
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from pgfpress.errors import PressError
from pgfpress.git import TOKEN, token

_ID = r"[0-9a-fA-F]{24}"
_BRIDGE = "https://git@git.overleaf.com/"
_TOKEN_PREFIXES = ("olp_", "ghp_", "gho_", "github_pat_", "glpat-")
_WHERE = "Open the project and copy the browser's address, which ends in /project/<24 hex digits>."


def git_address(text: str, cwd: Path) -> str:
    """The remote that `text` means. No message repeats `text`, since it may hold a secret."""
    text = re.sub(r"^git\s+clone\s+(\S+).*", r"\1", text.strip()).strip("<>\"'“”‘’")
    if text.startswith(_TOKEN_PREFIXES) or (token() and text == token()):
        raise _secret()
    if not text or text.startswith("-") or not text.isprintable():
        raise PressError("that is not an address", _WHERE)
    if (folder := _folder(text, cwd)) is not None:
        return str(folder)
    if re.fullmatch(_ID, text):
        return _BRIDGE + text.lower()
    if re.match(r"(?:[^/:@]+(?::[^/@]*)?@)?\w[\w-]*(?:\.[\w-]+)+(?::\d+)?/", text):
        text = f"https://{text}"  # browsers hide the scheme
    if re.match(r"(?i)(?:https?|ssh|git|file)://", text):
        return _from_url(text)
    if re.fullmatch(r"(?:[\w.-]+@)?\w[\w.-]+:[^:@][^@]*", text):  # ssh's short form
        return text
    raise PressError("that is neither a project's address, its id nor a git repository", _WHERE)


def _folder(text: str, cwd: Path) -> Path | None:
    try:
        path = cwd / Path(text).expanduser()
        return path.resolve() if path.is_dir() else None
    except (OSError, RuntimeError):  # too long for a path, or an unknown ~user
        return None


def _from_url(text: str) -> str:
    try:
        url = urlsplit(text)
    except ValueError:
        raise PressError("that address is malformed", _WHERE) from None
    user = url.username or ""
    if url.password or user.startswith(_TOKEN_PREFIXES) or (user and user == token()):
        raise _secret()
    if url.scheme not in ("http", "https"):
        return text
    return _from_web(url)


def _from_web(url: SplitResult) -> str:
    if f".{url.hostname}".endswith(".overleaf.com"):
        found = re.match(rf"/(?:project/)?({_ID})(?:\.git)?(?:/|$)", url.path)
        if found is None:
            raise PressError("that is a sharing link or a page, not a project's address", _WHERE)
        return _BRIDGE + found[1].lower()
    if found := re.match(rf"(.*?)/(?:project|git)/({_ID})(?:/|$)", url.path):
        host = url.netloc.rpartition("@")[2]
        return f"{url.scheme}://git@{host}{found[1]}/git/{found[2].lower()}"
    return url._replace(query="", fragment="").geturl()


def _secret() -> PressError:
    return PressError(
        "the address holds a token or password, which would be stored in plain text",
        f"Give the address alone, and the token in {TOKEN} or through git's credential helper.",
    )
