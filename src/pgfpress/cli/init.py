"""Start a new paper, or write the configuration for the one in a folder.

In an existing paper it finds the main file and the plotting scripts. It runs nothing, and leaves
the manuscript to `pgfpress adopt`.
"""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path

from pgfpress.cli import console
from pgfpress.project import find_root


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_place(parser, "the paper's folder, made if need be (default: this project, or this folder)")


def add_place(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help=help)
    help = "the file with \\documentclass (default: the likeliest)"
    parser.add_argument("--main", type=Path, metavar="FILE", help=help)


def place(args: argparse.Namespace) -> tuple[Path, Path | None]:
    """The project's root, and the main file if the author named one."""
    if args.folder:
        root = args.folder.expanduser().resolve()
    else:
        here = Path.cwd().resolve()
        root = find_root(here) or here
    if args.main is None:
        return root, None
    main = args.main if args.main.exists() else root / args.main
    return root, main.resolve()


def run(args: argparse.Namespace) -> int:
    from pgfpress.adopt.init import init

    root, main = place(args)
    init(root, main, console.say)
    move = "" if root == Path.cwd() else f"cd {shlex.quote(str(args.folder or root))} && "
    console.say(f"\nNext: {move}pgfpress build && latexmk")
    return 0
