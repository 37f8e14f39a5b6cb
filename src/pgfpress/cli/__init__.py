"""The command line. Each command is a module with `add_arguments(parser)` and `run(args)`.

Only the chosen command is imported, which keeps a build with nothing to do quick. A command prints
through `console`, and raises `PressError` for bad input. `main` turns every error into a message
with a remedy, and into an exit code.
"""

from __future__ import annotations

import atexit
import gc
import os
import sys
import threading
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
    "export": "write files for a journal, arXiv, Overleaf or Word",
    "diff": "write the paper with its changes since a git revision marked",
    "init": "start a new paper, or configure an existing one",
    "adopt": "take over an existing paper's figures, where they come out the same",
    "doctor": "diagnose the set-up",
    "clean": "remove what was generated",
}
_EXIT_CODES = (
    "exit codes: 0 success; 1 an error, a stale figure or a failed check; "
    "2 wrong usage; 130 interrupted"
)
_WITHOUT_ARITHMETIC = ("check", "proof")
_WITHOUT_USER_CODE = ("build", "check", "proof")  # no script runs in their own process
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # Python's 700 would slow down every import


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run(list(sys.argv[1:] if argv is None else argv))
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
    except Exception as error:
        _report_unexpected(error)
    return 1


def _run(words: list[str]) -> int:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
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
    if name != "run":  # there the script's own threads share this process
        threading.excepthook = lambda failure: _report_unexpected(failure.exc_value)
    command = import_module(f"pgfpress.cli.{name}")
    return int(command.run(_arguments(name, command, words)))


def _arguments(name: str, command: ModuleType, words: list[str]) -> object:
    if name == "build" and not words:  # it need not wait for argparse to be imported
        return SimpleNamespace(**command.DEFAULTS)
    import argparse

    parser = argparse.ArgumentParser(
        prog=f"pgfpress {name}", description=command.__doc__, epilog=_EXIT_CODES
    )
    command.add_arguments(parser)
    if name == "run" and "--" in words:  # what follows belongs to the script
        end = words.index("--")
        parser.set_defaults(arguments=tuple(words[end + 1 :]))
        words = words[:end]
    return parser.parse_args(words)


def _report_unexpected(error: BaseException | None) -> None:
    """Show the traceback, which a report of the fault needs, and then say what to do."""
    import traceback

    traceback.print_exception(error)
    if isinstance(error, MemoryError):
        cause, remedy = "there is not enough memory", "Close other programs, or build with -j 1."
    elif isinstance(error, ImportError):
        cause = f"a library cannot be imported: {error}"
        remedy = "Install it again, with `pip install --force-reinstall` and its name."
    else:
        cause = f"pgfpress failed unexpectedly: {type(error).__name__}: {error}"
        remedy = (
            "Run `pgfpress doctor`. If it finds nothing, this is a fault in pgfpress: "
            "please report it, with the lines above."
        )
    console.error(PressError(cause, remedy))


def _overview() -> str:
    lines = "\n".join(f"  {name:<9} {summary}" for name, summary in COMMANDS.items())
    return (
        "usage: pgfpress [COMMAND] [ARGUMENTS]\n\n"
        "Figures in the manuscript's own fonts, at its own widths.\n\n"
        f"{lines}\n\n`pgfpress COMMAND --help` says more.\n{_EXIT_CODES}"
    )
