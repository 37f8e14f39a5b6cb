"""Build the figures that are stale, and say why each was."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pgfpress.cli import COMMANDS, console
from pgfpress.cli.console import reporter
from pgfpress.errors import PressError, did_you_mean
from pgfpress.project import Project, find_project

if TYPE_CHECKING:
    import argparse

DEFAULTS: dict[str, Any] = {"names": (), "force": False, "jobs": None}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="figures or scripts (default: all)"
    )
    parser.add_argument("--force", action="store_true", help="build them even if they are fresh")
    add_jobs(parser)
    parser.set_defaults(**DEFAULTS)


def add_jobs(parser: argparse.ArgumentParser) -> None:
    def count(text: str) -> int:
        if int(text) < 1:
            raise ValueError(text)
        return int(text)

    help = "run N scripts at once (default: one for each core, up to 8)"
    parser.add_argument("-j", "--jobs", type=count, metavar="N", help=help)


def run(args: argparse.Namespace) -> int:
    try:
        done = build_with_progress(find_project(), args.names, force=args.force, jobs=args.jobs)
    except PressError as error:
        if args.names and f"'{args.names[0]}'" in error.cause and "Did you" not in error.remedy:
            error.remedy = did_you_mean(args.names[0], COMMANDS) + error.remedy
        raise
    return 0 if done else 1


def build_with_progress(
    project: Project, names: Sequence[str] = (), *, force: bool = False, jobs: int | None = None
) -> bool:
    if force or not project.records_folder.is_dir():
        from pgfpress.script import fork_server

        fork_server.start(project)  # every script waits for its imports, so they go before ours
    from pgfpress.build.builder import Builder

    report = reporter()
    with contextlib.closing(report), contextlib.closing(Builder(project, report, jobs)) as builder:
        done = builder.build(names, force=force)
    if done and not report.worked:
        unverified = builder.plan and builder.plan.unverified()
        console.say_up_to_date(has_unverified=bool(unverified))
    return done
