"""Renew measures.json, say what changed, and write contact sheets. `make corpus` runs this."""

import argparse
import shutil
from pathlib import Path

from corpus import measures
from corpus.catalogue import FIGURES, WIDTHS, sample_name
from corpus.sheets import write_sheets

FOLDER = Path(__file__).resolve().parents[2] / "build" / "corpus"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", nargs="*", help="renew only these figures")
    figures = parser.parse_args().figures or list(FIGURES)
    if unknown := [figure for figure in figures if figure not in FIGURES]:
        parser.error(f"the corpus has no figure named {', '.join(unknown)}")
    shutil.rmtree(FOLDER, ignore_errors=True)
    before = measures.committed()
    now, pdf = measures.build(figures, FOLDER / "paper")
    samples = {sample_name(figure, width) for figure in FIGURES for width in WIDTHS}
    measures.commit({name: sample for name, sample in (before | now).items() if name in samples})
    losses, changes = measures.compare(before, now)
    for heading, lines in (("Gains and other changes", changes), ("Losses", losses)):
        print(f"{heading}: {len(lines)}", *lines, sep="\n  ")
    write_sheets(figures, now, pdf, FOLDER)
    print(f"Look at the sheets in {FOLDER} before you commit {measures.COMMITTED.name}.")


main()
