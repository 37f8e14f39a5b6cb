"""Start a new paper, or adopt the one in a folder. No existing file is overwritten.

In an existing paper it finds the main file and the plotting scripts, writes the configuration,
and lists the \\includegraphics lines to change.
"""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path

from pgfpress.adopt.init import init
from pgfpress.cli import console
from pgfpress.project import CONFIG


def add_arguments(parser: argparse.ArgumentParser) -> None:
    help = "the paper's folder, made if need be (default: this project, or this folder)"
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help=help)
    help = "the file with \\documentclass (default: the likeliest)"
    parser.add_argument("--main", type=Path, metavar="FILE", help=help)
    help = "change the listed lines, and keep the old files in .pgfpress/backups/"
    parser.add_argument("--rewrite", action="store_true", help=help)


def run(args: argparse.Namespace) -> int:
    here = Path.cwd()
    root = args.folder.expanduser().resolve() if args.folder else _enclosing(here)
    main = args.main and (args.main if args.main.exists() else root / args.main).resolve()
    init(root, main, console.say, rewrite=args.rewrite)
    move = "" if root == here else f"cd {shlex.quote(str(args.folder or root))} && "
    console.say(f"\nNext: {move}pgfpress build && latexmk")
    return 0


def _enclosing(here: Path) -> Path:
    signs = (CONFIG, "tex/main.tex")
    return next((f for f in (here, *here.parents) if any((f / s).is_file() for s in signs)), here)
