"""Compare what generated scripts say in a paper with what they say under plain matplotlib.

Each result is added to DIR/results.jsonl, and a seed that is there is not run again. For each
script that differs, DIR gets its source, the reasons, and a picture with matplotlib's on the left.
"""

from __future__ import annotations

import argparse
import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from tools.differential import batch
from tools.differential.batch import Result
from tools.differential.compare import Difference
from tools.differential.scripts import compose

_SCRIPTS_A_PAPER = 40
_LEGIBLE = 5.95  # bp, which is 6 pt


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.differential", description=__doc__)
    parser.add_argument("--seeds", type=seeds, default="0:200", help="such as 0:2000 or 3,17,40:50")
    parser.add_argument("--out", type=Path, default=Path("build/differential"), metavar="DIR")
    parser.add_argument("--again", action="store_true", help="also run seeds that have a result")
    parser.add_argument("--differing", action="store_true", help="rerun the seeds that differed")
    parser.add_argument("--guard-off", action="store_true", help="without pgfpress's own guard")
    parser.add_argument("--show", action="store_true", help="only print the scripts")
    args = parser.parse_args()
    if args.show:
        print("\n".join(compose(seed).source for seed in args.seeds))
        return 0
    out = args.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    results = _stored(out / "results.jsonl")
    if args.differing:
        waiting = [seed for seed in args.seeds if seed in results and results[seed].differences]
    else:
        waiting = [seed for seed in args.seeds if args.again or seed not in results]
    for start in range(0, len(waiting), _SCRIPTS_A_PAPER):
        scripts = [compose(seed) for seed in waiting[start : start + _SCRIPTS_A_PAPER]]
        for result in batch.run(scripts, out, guard_off=args.guard_off):
            results[result.seed] = result
            with open(out / "results.jsonl", "a") as file:
                print(json.dumps(asdict(result)), file=file)
            for kind, reason in result.differences:
                print(f"seed {result.seed}: {kind}: {reason}")
        print(f"{start + len(scripts)} of {len(waiting)} scripts", flush=True)
    chosen = [results[seed] for seed in args.seeds if seed in results]
    _summarise(chosen)
    return int(any(result.differences for result in chosen))


def seeds(text: str) -> list[int]:
    found: list[int] = []
    for piece in text.split(","):
        start, _, stop = piece.partition(":")
        found += range(int(start), int(stop) if stop else int(start) + 1)
    return list(dict.fromkeys(found))


def _stored(path: Path) -> dict[int, Result]:
    """A seed's last result counts."""
    results = {}
    for line in path.read_text().splitlines() if path.exists() else []:
        fields = json.loads(line)
        fields["differences"] = [Difference(*each) for each in fields["differences"]]
        results[fields["seed"]] = Result(**fields)
    return results


def _summarise(results: list[Result]) -> None:
    def share(count: int) -> str:
        return f"{count} of {len(results)} ({count / max(len(results), 1):.1%})"

    differing = [result for result in results if result.differences]
    print(f"differ: {share(len(differing))} {','.join(str(r.seed) for r in differing)}")
    kinds = Counter(kind for result in differing for kind in dict(result.differences))
    for kind, count in kinds.most_common():
        print(f"  {kind}: {count}")
    print(f"usual text of 6 pt or more: {share(sum((r.text or 0) >= _LEGIBLE for r in results))}")
    print(f"only scaled: {share(sum(result.only_scaled for result in results))}")


if __name__ == "__main__":
    raise SystemExit(main())
