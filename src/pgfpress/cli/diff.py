"""Write the paper with the changes to its text, values, tables and figures since REV marked."""

from __future__ import annotations

import argparse
from pathlib import Path

from pgfpress.build.plan import require_fresh
from pgfpress.cli import console
from pgfpress.errors import PressError, did_you_mean
from pgfpress.export.diff.write import write_diff, write_earlier_values
from pgfpress.export.folder import Messages
from pgfpress.project import find_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("revision", metavar="REV", help="a commit, tag or branch")
    parser.add_argument(
        "--out", required=True, type=Path, metavar="FILE.pdf", help="where to write"
    )
    parser.add_argument(
        "--document", default="main", metavar="NAME", help="a supplement in place of the paper"
    )
    parser.add_argument(
        "--values",
        type=Path,
        metavar="FILE.tex",
        help="also define \\resultwas{NAME} there, for a letter to the reviewers",
    )


def run(args: argparse.Namespace) -> int:
    project = find_project()
    documents = {document.name: document for document in project.documents}
    if args.document not in documents:
        remedy = f"{did_you_mean(args.document, documents)}Choose from {', '.join(documents)}."
        raise PressError(f"there is no document '{args.document}'", remedy)
    if project.scripts():
        for entry in require_fresh(project).unverified():
            console.warn(f"not verified against its data: {entry}")
    messages = Messages(console.say, console.warn)
    document = documents[args.document]
    if args.values:
        write_earlier_values(project, document, args.revision, args.values.expanduser(), messages)
    write_diff(project, document, args.revision, args.out.expanduser(), messages)
    return 0
