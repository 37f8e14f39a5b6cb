"""List the generated files that are stale, and why. Exits with 1 if there are any."""

from __future__ import annotations

import argparse

from pgfpress.build import advice
from pgfpress.build.plan import Plan
from pgfpress.cli import console
from pgfpress.project import find_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    plan = Plan(find_project())
    found = plan.stale()
    for entry in found:
        console.say(f"stale {entry}")
    for warning in advice.unverified(plan):
        console.warn(warning)
    if remark := advice.other_versions(plan):
        console.say(remark)
    if not found:
        console.say_up_to_date(has_unverified=bool(plan.unverified()))
    return 1 if found else 0
