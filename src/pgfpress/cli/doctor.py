"""Say what is installed, what the probe finds in the manuscript, and how to get what is missing.

Exits with 1 if something would stop the paper from building.
"""

from __future__ import annotations

import argparse

from pgfpress.adopt.doctor import examine
from pgfpress.cli import console

_COLUMN = 14


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    section, problems = "", []
    for finding in examine():
        if finding.section != section:
            section = finding.section
            console.say(section)
        console.say(f"{'!' if finding.blocks else ' '} {finding.subject:<{_COLUMN}} {finding.text}")
        if finding.remedy:
            console.say(f"  {'':<{_COLUMN}} {finding.remedy}")
        if finding.blocks:
            problems.append(finding.subject)
    console.say(
        f"\nTo mend (marked !): {', '.join(problems)}" if problems else "\nAll is in order."
    )
    return 1 if problems else 0
