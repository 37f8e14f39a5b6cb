"""Remove what was generated: the files that pgfpress wrote into figs/, its records and proofs."""

from __future__ import annotations

import argparse

from pgfpress import files, generated
from pgfpress.build import install
from pgfpress.cli import console
from pgfpress.project import find_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    project = find_project()
    paths = [p for document in project.documents for p in generated.generated_files(document.figs)]
    for path in paths:
        install.replace(project, path, None, console.warn)
    for folder in (project.state, project.build / "proofs"):
        files.remove(folder)
    console.say(f"removed {len(paths)} generated files, the records and the proofs")
    return 0
