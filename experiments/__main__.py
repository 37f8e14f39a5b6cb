"""The command line: ``python -m experiments NAME...``."""

import argparse
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.progress import Progress

from experiments import bundle, registry
from experiments.job import T

RESULTS = Path(__file__).resolve().parent.parent / "results"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m experiments",
        description="Recompute result bundles from their seeds.",
        epilog="\n".join(f"{tier}: {' '.join(names)}" for tier, names in registry.TIERS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="+", metavar="NAME", help="a bundle, a tier or 'all'")
    parser.add_argument(
        "--out", type=Path, default=RESULTS, metavar="DIR", help="where to write (default: results)"
    )
    parser.add_argument(
        "--force", action="store_true", help="overwrite data that was not computed by this command"
    )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = _parser()
    args = parser.parse_args(argv)

    # Everything that can be refused is refused before minutes of computing start.
    try:
        jobs = {name: registry.load(name) for name in registry.select(args.names)}
    except ValueError as error:
        parser.error(str(error))
    except ModuleNotFoundError as error:
        parser.error(f"{error.name} is missing: run pip install -r experiments/requirements.txt")
    others = [name for name in jobs if bundle.holds_other_data(args.out / name)]
    if others and not args.force:
        parser.error(
            f"the data in {', '.join(others)} was not computed by this command; "
            "write elsewhere with --out DIR, or overwrite it with --force"
        )
    try:
        args.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot write to {args.out}: {error.strerror}")

    with Progress(transient=True) as progress:

        def track(items: Sequence[T], label: str, /) -> Iterable[T]:
            task = progress.add_task(label, total=len(items))
            for item in items:
                yield item
                progress.advance(task)
            progress.remove_task(task)

        for name in track(list(jobs), "bundles"):
            start, job = time.perf_counter(), jobs[name]
            data = job.run(job.config, track)
            bundle.write(args.out / name, registry.GENERATORS[name], job, data)
            progress.console.print(f"{name:<24}{time.perf_counter() - start:7.1f} s")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
