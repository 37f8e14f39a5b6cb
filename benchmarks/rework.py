"""Whether an edit costs only its own work: clones, merges, chapters and cached analyses."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from benchmarks import measure
from benchmarks.measure import Row

_PLOT = """import matplotlib.pyplot as plt
for name in {names}:
    plt.figure(figsize=(4, 1.5))
    plt.plot([1, 3, 2])
    plt.title(f"Run {{name}}")
    plt.savefig(f"{{name}}.pgf")
    plt.close()
"""
_LABELS = """import matplotlib.pyplot as plt
for name in {names}:
    plt.figure(figsize=(4, 1)).text(0.1, 0.5, f"Run {{name}}")
    plt.savefig(f"{{name}}.pgf")
    plt.close()
"""
_ANALYSIS = """import time
import matplotlib.pyplot as plt
import pgfpress

@pgfpress.cache
def analyse(scale):
    print("the analysis ran")
    time.sleep(3)
    return scale * float(open("data.txt").read())

plt.plot([1, analyse(2)])
plt.title("First")
plt.savefig("slow.pgf")
"""


def rows(paper: Path, repeats: int) -> Iterator[Row]:
    """`paper` is built. The other papers are made beside it."""
    yield from _clones(paper)
    yield _one_chapter(paper.with_name("thesis"))
    yield _save_order(paper.with_name("order"), repeats)
    yield from _cached_analysis(paper.with_name("analysis"))


def _clones(paper: Path) -> Iterator[Row]:
    origin, scripts = paper.with_name("origin"), len(list(paper.glob("figsrc/fig*.py")))
    measure.copy_of_paper(origin)
    for name in ("tex/figs", ".pgfpress"):
        shutil.copytree(paper / name, origin / name)
    _write(origin, {".gitignore": "build/\n__pycache__/\n"})
    _git(origin, "init")
    _commit(origin)
    clone = paper.with_name("clone")
    _git(origin, "clone", ".", str(clone))
    yield _scripts_run("First build in a fresh clone", clone, scripts)
    _edit(clone / "tex/main.tex", "\\begin{document}", "\\usepackage{verbatim}\\begin{document}")
    yield _scripts_run("After adding a package that changes no label", clone, scripts)
    for folder, name in ((origin, "fig3"), (clone, "fig4")):
        script = folder / "figsrc" / f"{name}.py"
        script.write_text(f"{script.read_text()}\nimport pgfpress\npgfpress.value('{name}.x', 1)\n")
        measure.build(folder)
        _commit(folder)
    _git(clone, "pull", "--no-rebase", "--no-edit")  # a conflict ends the benchmark
    yield _scripts_run("After a merge of two co-authors' values, with no conflict", clone, scripts)


def _one_chapter(folder: Path) -> Row:
    main = _document("\\include{one}\\include{two}", preamble="\\includeonly{one}")
    sources = {"tex/main.tex": main, "tex/one.tex": "Prose.", "tex/two.tex": _inputs(["a"])}
    _write(folder, {**sources, "figsrc/a.py": _PLOT.format(names=["a"])})
    measure.build(folder)
    _edit(folder / "tex/one.tex", "Prose.", "More prose.")
    return _scripts_run("After an edit to the prose under `\\includeonly`", folder, 1)


def _save_order(folder: Path, repeats: int) -> Row:
    names = [f"f{number}" for number in range(100)]

    def seconds(order: list[str]) -> float:
        script = _LABELS.format(names=order)
        _write(folder, {"tex/main.tex": _document(_inputs(names)), "figsrc/all.py": script})
        return measure.build(folder, from_nothing=True).cpu

    trials = {"in order": lambda: seconds(names), "reverse": lambda: seconds(names[::-1])}
    cpu = list(measure.in_turns(trials, repeats).values())
    said = f"{cpu[1]:.1f} s; in order {cpu[0]:.1f} s"
    return Row("CPU to save 100 figures in reverse order", said, cpu[1] / cpu[0], 1.2)


def _cached_analysis(folder: Path) -> Iterator[Row]:
    main, script = _document(_inputs(["slow"])), folder / "figsrc/slow.py"
    _write(folder, {"tex/main.tex": main, "figsrc/slow.py": _ANALYSIS, "data.txt": "1"})
    first = measure.build(folder)
    _edit(script, "First", "Second")
    second = measure.build(folder)
    runs = second.output.count("the analysis ran")
    said = f"{runs} analyses, {second.wall:.1f} s; the first build {first.wall:.1f} s"
    yield Row("A change of label under `@pgfpress.cache`", said, runs, 0)
    _edit(script, "time.sleep(3)", "pass")
    edits = [(script, "analyse(2)", "analyse(3)"), (folder / "data.txt", "1", "2")]
    runs = int("the analysis ran" in measure.build(folder).output)
    for edit in edits:
        _edit(*edit)
        runs += "the analysis ran" in measure.build(folder).output
    work = "Changes to its code, argument and data that it misses"
    yield Row(work, f"{3 - runs} of 3", (3 - runs) / 3, 0)


def _scripts_run(work: str, folder: Path, scripts: int) -> Row:
    cost = measure.build(folder)
    count = sum(line.startswith("building ") for line in cost.output.splitlines())
    return Row(work, f"{count} of {scripts} scripts run; {cost.wall:.1f} s", count / scripts, 0)


def _document(body: str, preamble: str = "") -> str:
    start = f"\\documentclass{{article}}\\usepackage{{pgf}}{preamble}\\begin{{document}}\n"
    return f"{start}{body}\n\\end{{document}}\n"


def _inputs(names: Iterable[str]) -> str:
    return "".join(f"\\noindent\\input{{figs/{name}.pgf}}\\par\n" for name in names)


def _write(folder: Path, contents: Mapping[str, str]) -> None:
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    shutil.copy(measure.CHECKOUT / "build.py", folder)


def _edit(path: Path, old: str, new: str) -> None:
    path.write_text(path.read_text().replace(old, new, 1))


def _git(folder: Path, *words: str) -> None:
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.org"]
    measure.run(["git", *identity, "-c", "commit.gpgsign=false", *words], folder)


def _commit(folder: Path) -> None:
    _git(folder, "add", "-A")
    _git(folder, "commit", "-m", "Change")
