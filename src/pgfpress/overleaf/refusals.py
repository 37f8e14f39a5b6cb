"""Turn the refusals of Overleaf's git bridge, and of git itself, into errors with a remedy."""

from __future__ import annotations

import re

from pgfpress.errors import PressError
from pgfpress.git import TOKEN
from pgfpress.overleaf.content import printable


class Busy(PressError):
    """The same request may succeed after a wait."""


class RemoteMoved(PressError):
    """The remote has a commit that the push was not built on."""


class WrongBranch(PressError):
    """The remote's one branch has another name."""


_NEW_TOKEN = (
    "Create a Git token in Overleaf's account settings, and put it in "
    f"{TOKEN} or in git's credential helper (user `git`)."
)
# The first match counts, so the bridge's own words come before git's general ones.
_ADVICE: tuple[tuple[str, type[PressError], str, str], ...] = (
    (
        r"rate.limit exceeded|(?:error:|HTTP) 429\b",
        Busy,
        "Overleaf's rate limit was reached",
        "Wait a few minutes, then run the command again.",
    ),
    (
        r"another operation is in progress",
        Busy,
        "the project is busy with another operation",
        "Wait a minute, then run the command again. Nothing is lost.",
    ),
    (r"token has expired", PressError, "the Overleaf token has expired", _NEW_TOKEN),
    (
        r"project does not exist|repository .* not found|not appear to be a git repo|error: 404\b",
        PressError,
        "the project does not exist, or this account cannot open it",
        "Check the address, that the project is shared with you and that its owner's plan "
        "includes Git. Without Git, use `pgfpress export overleaf`.",
    ),
    (
        r"could not read (?:username|password)",
        PressError,
        "the remote asks for a token, and none was found",
        _NEW_TOKEN,
    ),
    (
        r"git authentication token|authentication failed|(?:error:|HTTP) 401\b",
        PressError,
        "the token was refused, or gives no right to edit this project",
        _NEW_TOKEN,
    ),
    (
        r"permission to \S+ denied|write access to repository not granted|not allowed to push",
        PressError,
        "this account may not edit the project",
        "Ask the project's owner for the right to edit it.",
    ),
    (  # the bridge names the token whenever that is at fault
        r"(?:error:|HTTP) (?:403|409|50[0234])\b",
        Busy,
        "the project is busy, or the server has a fault",
        "Wait a few minutes, then run the command again. Nothing is lost. If this goes on, "
        "check that the project is shared with you for editing.",
    ),
    (
        r"permission denied \(|host key verification failed",
        PressError,
        "ssh could not log in without asking",
        "Add your key to ssh-agent, and accept the host's key once with `ssh`.",
    ),
    (
        r"wrong branch",
        WrongBranch,
        "Overleaf takes pushes to its one branch only",
        "Run the command again: the branch's name is asked for each time.",
    ),
    (
        r"too many files",
        PressError,
        "the project would hold too many files",
        "Delete unused files on Overleaf, or move them out of the manuscript's folder.",
    ),
    (
        r"file too big|(?:error:|HTTP) 413\b",
        PressError,
        "a file is too big for Overleaf",
        "Lower its resolution, or move it out of the manuscript's folder.",
    ),
    (
        r"invalid files",
        PressError,
        "Overleaf does not accept a file's name or type",
        "Rename the file, using letters, digits, - and _.",
    ),
    (
        r"invalid git repo",
        PressError,
        "Overleaf does not accept submodules or nested repositories",
        "Replace the submodule with ordinary files.",
    ),
    (
        r"git lfs is not supported",
        PressError,
        "Overleaf does not support Git LFS",
        "Run `git lfs pull`, so that the files themselves are sent.",
    ),
    (
        r"currently checked out",
        PressError,
        "the remote is a working copy with that branch checked out",
        "Link a bare repository (`git clone --bare`).",
    ),
    (
        r"forced push prohibited|non-fast-forward|fetch first|cannot lock ref"
        r"|failed to (?:update ref|lock)|incorrect old value",
        RemoteMoved,
        "the project kept changing on Overleaf during the push, and pgfpress never forces",
        "Run the command again when your co-authors pause.",
    ),
    (
        r"unable to access|could not resolve|hung up|rpc failed|timed out|connection",
        PressError,
        "the remote could not be reached, or broke off",
        "Check the address and the connection, then run the command again. Nothing is lost.",
    ),
)


def refusal(complaint: str) -> PressError:
    """The error for a failed exchange, with the remote's own words, which may name a file."""
    lines = [line.strip() for line in printable(complaint).splitlines()]
    said = [line for line in lines if line not in ("", "remote:") and not line.startswith("hint:")]
    quoted = "".join(f"\n  | {line}" for line in said[:12])
    for pattern, kind, cause, remedy in _ADVICE:
        if re.search(pattern, complaint, re.IGNORECASE):
            return kind(cause, remedy + quoted)
    return PressError("the remote refused", f"Nothing is lost. Git said:{quoted}")
