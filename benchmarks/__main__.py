"""Prints the table in docs/performance.md. It works on copies, and takes about ten minutes."""

import argparse
import itertools
import tempfile
from pathlib import Path

from benchmarks import builds, measure, passes, scale

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="runs behind each median")
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        paper = measure.copy_of_paper(folder / "paper")
        print("| Work | Measured | Ratio | At most | |\n|---|---|---|---|---|")
        parts = (
            builds.rows(paper, repeats),
            passes.rows(paper, 8 * repeats),
            scale.rows(folder, repeats),
        )
        for row in itertools.chain(*parts):
            print(row, flush=True)
