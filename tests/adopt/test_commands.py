"""The commands that adoption reads out of Makefiles, shell scripts and READMEs."""
# ruff: noqa: E501

import pytest

from pgfpress.adopt.commands import find_commands
from pgfpress.adopt.project_copy import ProjectCopy
from pgfpress.adopt.tree import own_files

MAKEFILE = """
PYTHON := $(shell touch ran; which python3)
all: paper.pdf
out/%.pdf: plot.py
\t@cd sub && $(PYTHON) -u draw.py --kind $* \\
\t\t"../$@" > log.txt 2>&1
other.pdf: absent/raw.csv
\t./plot.py 'two words'
"""


@pytest.mark.parametrize(
    ("name", "text", "runs"),
    [
        ("Makefile", MAKEFILE, ["sub/draw.py --kind a ../out/a.pdf (in sub)", "plot.py 'two words' (in .)"]),
        ("go.sh", "N=3\nfor k in a b; do\n python3 plot.py $k -n ${N}\ndone", ["plot.py a -n 3 (in .)", "plot.py b -n 3 (in .)"]),
        ("go.sh", 'K=(a\n b)\nfor k in "${K[@]}"; do uv run plot.py "$k"; done', ["plot.py a (in .)", "plot.py b (in .)"]),
        ("go.sh", "(cd sub; python draw.py) && python plot.py | tee x", ["sub/draw.py (in sub)", "plot.py (in .)"]),
        ("sub/go.sh", 'cd "$(dirname "$0")/.."\npython -m sub.draw x', ["sub/draw.py x (in .)"]),
        ("sub/go.sh", "python plot.py 1\r\npython draw.py 2\r\n", ["plot.py 1 (in .)", "sub/draw.py 2 (in sub)"]),
        ("go.sh", "jupyter nbconvert --execute n.ipynb --inplace", ["n.ipynb"]),
        ("go.sh", "# python plot.py a\ncp plot.py b.py\npython plot.py $UNKNOWN\npython gone.py", []),
        ("README.md", "It's made by `python plot.py --all`.\n```\n$ python plot.py b\n```", ["plot.py --all (in .)", "plot.py b (in .)"]),
        ("README.md", "  plot.py  - draws it\npython plot.py DATA [REGION]\npython plot.py {{id}}\n./plot.py a # [1]", ["plot.py a (in .)"]),
    ],
)  # fmt: skip
def test_commands(tmp_path, name, text, runs):
    root = tmp_path / "paper"
    (root / "sub").mkdir(parents=True)
    for file in ("plot.py", "sub/draw.py", "n.ipynb"):
        (root / file).touch()
    (root / name).write_bytes(text.encode())
    copy = ProjectCopy(root, tmp_path / "scratch")
    found = find_commands(copy, own_files(root), [root / "out" / "a.pdf"])
    assert [run.name(root) for run in found] == runs
    assert not list(tmp_path.rglob("ran"))
