import pytest

from pgfpress.errors import PressError
from pgfpress.overleaf.rules import check_limits

MIB = 2**20


@pytest.mark.parametrize(
    ("within", "beyond", "message"),
    [
        ({f"{n}.png": 0 for n in range(2000)}, {"more.png": 0}, "2,001 files"),
        ({"a.pgf": 50 * MIB}, {"a.pgf": 50 * MIB + 1}, r"a\.pgf: is 50\.0 MiB"),
        ({"a.tikz": 2 * MIB - 1}, {"a.tikz": 2 * MIB}, "editable text is 2 MiB"),
        ({f"{n}.tex": 1_750_000 for n in range(4)}, {"z.bib": 1}, "7,000,001 characters"),
        ({"a b.tex": 0}, {"a*b.tex": 0}, "name that Overleaf"),
    ],
)
def test_each_limit_at_its_edge(within, beyond, message):
    project = {name: b"x" * size for name, size in within.items()}
    check_limits(project, project)
    project |= {name: b"x" * size for name, size in beyond.items()}
    with pytest.raises(PressError, match=message):
        check_limits(project, project)


def test_only_files_that_are_sent_are_judged():
    project = {"a.png": b"version https://git-lfs.example/spec/v1\n"}
    check_limits(project, [])
    with pytest.raises(PressError, match="git lfs pull"):
        check_limits(project, project)
