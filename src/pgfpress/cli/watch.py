"""Rebuild the figures and the paper on every save, and the proofs if there are any."""

from __future__ import annotations

import argparse
import contextlib
import signal

from pgfpress.cli import console
from pgfpress.cli.build import add_jobs
from pgfpress.cli.console import reporter
from pgfpress.project import find_project
from pgfpress.watch.watcher import Watcher


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_jobs(parser)


def run(args: argparse.Namespace) -> int:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with contextlib.closing(reporter()) as report, contextlib.suppress(KeyboardInterrupt):
        Watcher(find_project(), report, args.jobs).run()
    console.say("stopped")
    return 0
