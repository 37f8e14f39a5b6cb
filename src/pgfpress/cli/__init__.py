"""The command line. Each command is a module with `add_arguments(parser)` and `run(args)`.

Only the chosen command is imported, which keeps a build with nothing to do quick.
"""

from __future__ import annotations

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType, SimpleNamespace

from pgfpress.cli import console
from pgfpress.errors import PressError

COMMANDS = {
    "build": "build the figures that are stale, and say why (the default)",
    "status": "list what is stale and why",
    "run": "run one script or notebook in the foreground, and install its figures",
    "watch": "rebuild the figures and the paper on every save",
    "check": "find what a journal would object to in the typeset figures",
    "proof": "write proofs of the figures into build/proofs/",
    "overleaf": "sync with Overleaf: link, status, pull, push, sync",
    "export": "write data, journal, arxiv or overleaf files for submission",
    "diff": "write the paper with its changes since a git revision marked",
    "init": "start a new paper, or configure an existing one",
    "adopt": "take over an existing paper's figures, where they come out the same",
    "doctor": "diagnose the set-up",
    "clean": "remove what was generated",
}
_WITHOUT_ARITHMETIC = ("check", "proof")
_WITHOUT_USER_CODE = ("build", "check", "proof")  # no script runs in their own process
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at Python's 700, it searches the imports for garbage


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:1] in (["-h"], ["--help"], ["help"]):
        console.say(_overview())
        return 0
    if words[:1] == ["--version"]:
        from importlib.metadata import version

        console.say(f"pgfpress {version('pgfpress')}")
        return 0
    name = words.pop(0) if words and words[0] in COMMANDS else "build"
    if name in _WITHOUT_ARITHMETIC:  # on import, numpy starts a thread that spins on each core
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if name in _WITHOUT_USER_CODE:  # collecting garbage at exit is a tenth of a short run
        atexit.register(gc.freeze)
    command = import_module(f"pgfpress.cli.{name}")
    try:
        return int(command.run(_arguments(name, command, words)))
    except PressError as error:
        if error.file and Path(error.file).is_relative_to(Path.cwd()):
            error.file = Path(error.file).relative_to(Path.cwd()).as_posix()
        console.error(error)
    except BrokenPipeError:
        pass
    except OSError as error:
        remedy = "Check the path, its permissions and the free disk space."
        console.error(PressError(error.strerror or str(error), remedy, file=error.filename))
    except KeyboardInterrupt:
        console.say("interrupted")
        return 130
    return 1


def _arguments(name: str, command: ModuleType, words: list[str]) -> object:
    if name == "build" and not words:
        return SimpleNamespace(**command.DEFAULTS)
    from pgfpress.cli.parser import CommandParser

    parser = CommandParser(prog=f"pgfpress {name}", description=command.__doc__)
    command.add_arguments(parser)
    return parser.parse_args(words)


def _overview() -> str:
    from pgfpress.cli.parser import EXIT_CODES

    lines = "\n".join(f"  {name:<9} {summary}" for name, summary in COMMANDS.items())
    return (
        "usage: pgfpress [COMMAND] [ARGUMENTS]\n\n"
        "Figures in the manuscript's own fonts, at its own widths.\n\n"
        f"{lines}\n\n`pgfpress COMMAND --help` says more.\n{EXIT_CODES}"
    )
