"""`pgfpress.cache` runs a function again after any change that could alter its result."""

import sys

import pytest

from pgfpress import build
from pgfpress.tracking.digest import Digest

SOURCE = """
import dataclasses, enum, functools, re
import numpy as np, pandas as pd

LIMIT = 3
FRAME = pd.DataFrame({"x": [1.5, 2.5], "name": pd.Categorical(["a", "b"])})
WORDS = {"red", "green"}
LABEL = "Hours"

class Kind(enum.Enum):
    FAST = 10

@dataclasses.dataclass
class Model:
    rate: float = 0.25
    def predict(self):
        return self.rate * 7

@functools.lru_cache
def helper(power=4):
    return np.arange(5) ** power

def make(offset):
    def analyse(model, scale):
        rows = [row for row in FRAME.x if row < LIMIT and re.match("b+", "b") and WORDS]
        return sum(rows) + helper().sum() + offset + Kind.FAST.value + analyse(model, 0)
    return analyse

CALL = (make(100), Model(), np.array([8.0, 9.0]))
"""


def digest(source, monkeypatch):
    module = type(sys)("analysis")
    module.__file__ = "/paper/analysis.py"
    monkeypatch.setitem(sys.modules, "analysis", module)
    exec(compile(source, module.__file__, "exec"), vars(module))
    return Digest(*module.CALL).text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("sum(rows)", "max(rows)"),
        ("b+", "b*"),
        ("LIMIT = 3", "LIMIT = 3.0"),
        ("2.5", "2.6"),
        ('"a", "b"', '"a", "c"'),
        ("green", "blue"),
        ("FAST = 10", "FAST = 11"),
        ("0.25", "0.5"),
        ("* 7", "* 6"),
        ("power=4", "power=2"),
        ("arange(5)", "arange(6)"),
        ("make(100)", "make(101)"),
        ("9.0", "9.5"),
    ],
)
def test_what_changes_the_key(old, new, monkeypatch):
    assert digest(SOURCE.replace(old, new), monkeypatch) != digest(SOURCE, monkeypatch)


@pytest.mark.parametrize(
    ("old", "new"),
    [("Hours", "Days"), ("def make", "# Moved.\n\ndef make"), ('"red", "green"', '"green", "red"')],
)
def test_what_does_not(old, new, monkeypatch):
    assert digest(SOURCE.replace(old, new), monkeypatch) == digest(SOURCE, monkeypatch)


ANALYSIS = """
import sqlite3
import _tools

rng = np.random.default_rng(1)
np.random.seed(2)

@pgfpress.cache
def analyse(name):
    import _late
    print("ran", name)
    return _tools.load(name) + _late.OFFSET + 0 * rng.random() * np.random.random()

@pgfpress.cache
def publishes():
    pgfpress.value("inside", 1)

@pgfpress.cache
def changes(items):
    items.append(1)

publishes()
changes([])
pgfpress.cache(lambda connection: 1)(sqlite3.connect(":memory:"))
pgfpress.value("total", analyse("a") + analyse("b"), ".0f")
pgfpress.value("later", rng.random() + np.random.random(), ".6f")
pgfpress.value("label", "Hours")
"""


def test_a_build_reuses_results_and_keeps_their_inputs(paper):
    body = r"\result{total};\result{inside};\result{label};\result{later}"
    paper.manuscript(body=body, preamble=r"\input{figs/values.tex}")
    paper.script("a", ANALYSIS)
    paper.write("figsrc/_tools.py", "TITLE = 'x'\ndef load(name): return int(open(name).read())")
    paper.write("figsrc/_late.py", "OFFSET = 10")
    paper.write("a", "1")
    paper.write("b", "2")
    said = paper.run()
    assert "publishes is not cached, since it saves a figure or publishes a value" in said
    assert "changes is not cached, since it changes an argument" in said
    assert "whether an argument, a Connection, has changed" in said
    later = paper.typeset().text().removeprefix("23;1;Hours;")

    paper.edit("figsrc/a.py", "Hours", "Days")
    paper.edit("figsrc/_tools.py", "'x'", "'y'")
    assert "ran" not in paper.run()
    assert paper.typeset().text() == f"23;1;Days;{later}"

    paper.write("b", "5")
    assert build.stale(paper.project)[0].reasons == ("b changed",)
    said = paper.run()
    assert ("ran a" in said, "ran b" in said) == (False, True)

    for path in (paper.project.state / "cache").iterdir():
        path.write_bytes(path.read_bytes().replace(b'"format":1', b'"format":9'))
    paper.edit("figsrc/a.py", "Days", "Weeks")
    assert paper.run().count("ran") == 2

    paper.write("figsrc/_late.py", "OFFSET = 20")
    paper.run()
    assert paper.typeset().text() == f"46;1;Weeks;{later}"
