"""What the author waits for: a build from nothing, an idle one, and a save under `watch`."""

from __future__ import annotations

import itertools
import signal
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from subprocess import PIPE, STDOUT
from unittest import mock

from benchmarks import measure
from benchmarks.measure import PYTHON, Row
from benchmarks.passes import FIGURES, IN_THE_SI
from pgfpress.build import stale
from pgfpress.project import load_project
from pgfpress.tex import process


def rows(paper: Path, repeats: int) -> Iterator[Row]:
    alone = _without_si(paper.with_name("alone"))
    wall = measure.in_turns(
        {
            "stock": lambda: measure.rival(paper, "stock", *FIGURES).wall,
            "ours": lambda: measure.build(alone, from_nothing=True).wall,
            "stock with the SI": lambda: measure.rival(paper, "stock", *FIGURES, IN_THE_SI).wall,
            "ours with the SI": lambda: measure.build(paper, from_nothing=True).wall,
        },
        2 * repeats + 1,
    )
    yield _from_nothing("the paper's figures", wall["ours"], wall["stock"], target=0.6)
    yield _from_nothing("the paper and its SI", wall["ours with the SI"], wall["stock with the SI"])
    yield _idle(paper, 25 * repeats)
    yield _prose(paper)
    yield from _saves(paper, 2 * repeats + 1)


def _from_nothing(what: str, ours: float, stock: float, target: float | None = None) -> Row:
    said = f"{ours:.1f} s; stock {stock:.1f} s"
    return Row(f"Building {what} from nothing", said, ours / stock, target)


def _without_si(folder: Path) -> Path:
    paper = measure.copy_of_paper(folder)
    (paper / "tex" / "si.tex").unlink()
    settings = paper / "pgfpress.toml"
    settings.write_text(settings.read_text().replace('[documents.si]\nmain = "tex/si.tex"', ""))
    return paper


def _idle(paper: Path, repeats: int) -> Row:
    time.sleep(2)  # files younger than this are hashed every time
    measure.build(paper)
    wall = measure.in_turns(
        {
            "python": lambda: measure.run([PYTHON, "-c", "pass"], paper).wall,
            "ours": lambda: measure.build(paper).wall,
        },
        repeats,
    )
    said = f"{wall['ours'] * 1000:.0f} ms; `python -c pass` {wall['python'] * 1000:.0f} ms"
    return Row("`python build.py` with nothing to do", said, wall["ours"] / wall["python"], 7)


def _prose(paper: Path) -> Row:
    main = paper / "tex" / "main.tex"
    main.write_text(main.read_text().replace("\\end{document}", "More prose.\n\\end{document}"))
    project = load_project(paper)
    with mock.patch.object(process, "start", wraps=process.start) as start:
        due = stale(project)
    passes = sum(call.args[0][0] == "pdflatex" for call in start.call_args_list)
    each = passes / len(project.documents)
    said = f"{len(due)} scripts; {each:g} TeX pass a document"
    return Row("After an edit to the prose", said, each + 2 * len(due), 1)


def _saves(paper: Path, repeats: int) -> Iterator[Row]:
    """Each edit adds a new label, so that TeX has something to measure."""
    sources = {name: (paper / "figsrc" / f"{name}.py").read_text() for name in FIGURES}
    command, edits = [PYTHON, "build.py", "watch"], itertools.count()
    with subprocess.Popen(command, cwd=paper, stdout=PIPE, stderr=STDOUT, text=True) as watch:

        def wait_for(words: str) -> None:
            assert watch.stdout is not None
            if not any(words in line for line in watch.stdout):
                raise RuntimeError("watch ended")

        def save(name: str) -> float:
            label = f"fig.text(0.5, 0.5, 'edit {next(edits)}'); fig.savefig("
            start = time.perf_counter()
            path = paper / "figsrc" / f"{name}.py"
            path.write_text(sources[name].replace("fig.savefig(", label))
            wait_for(f"wrote tex/figs/{name}.pgf")
            seconds = time.perf_counter() - start
            wait_for("typeset tex/si.tex")
            time.sleep(0.5)  # until a process waits for the next script
            return seconds

        try:
            wait_for("typeset tex/si.tex")
            time.sleep(4)  # until TeX waits at every figure
            trials = {"stock": lambda: measure.rival(paper, "stock", *FIGURES, is_alone=False).wall}
            wall = measure.in_turns(trials | {n: partial(save, n) for n in FIGURES}, repeats)
        finally:
            watch.send_signal(signal.SIGINT)
            watch.communicate()
    for name, source in sources.items():
        (paper / "figsrc" / f"{name}.py").write_text(source)
    measure.build(paper)
    stock = wall.pop("stock")
    typical, slowest = median(wall.values()), max(wall, key=wall.__getitem__)
    yield Row("`watch`, save to .pgf: median script", f"{typical:.2f} s", typical / stock, 0.1)
    said = f"{wall[slowest]:.2f} s ({slowest}); stock {stock:.1f} s"
    yield Row("`watch`: slowest script", said, wall[slowest] / stock, 0.1)
