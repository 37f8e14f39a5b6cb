"""List the generated files that are stale, and why. Exits with 1 if there are any."""

from __future__ import annotations

import argparse

from pgfpress.build import stale
from pgfpress.cli import console
from pgfpress.project import find_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    found = stale(find_project())
    for entry in found:
        console.say(f"stale {entry}")
    if not found:
        console.say("everything is up to date")
    return 1 if found else 0
