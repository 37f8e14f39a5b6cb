"""Two runs that save different plots to one path."""

from pathlib import Path
from unittest.mock import Mock

from pgfpress.adopt.adoption import _without_clashes
from pgfpress.adopt.matching import Match
from pgfpress.project.model import Run


def test_only_the_first_run_keeps_a_path():
    root = Path("/paper")
    runs = [Run(root / name) for name in ("a.py", "b.py", "a.py")]
    matches = [Match(Mock(), Mock(path=root / "out.pdf", run=run), None, "") for run in runs]
    first, second, third = _without_clashes(matches, root)
    assert (first, third) == (matches[0], matches[2])
    assert second.reason.startswith("b.py and a.py both save out.pdf")
