import pytest

from overleaf.bridge import git
from overleaf.machine import MAIN, Machine
from pgfpress import files
from pgfpress.errors import PressError
from pgfpress.overleaf.scope import is_safe

THEIRS = MAIN.replace("First", "Their first")
BOTH = THEIRS.replace("Third", "My third")


def test_additions_edits_and_deletions_arrive_and_local_work_stays(mine, bridge):
    bridge.edit({"old/a.tex": "A", "empty.tex": ""})
    mine.pull()
    mine.replace("main.tex", "Third", "My third")
    mine.write("draft.tex", "Unsent")
    bridge.edit({"main.tex": THEIRS, "old/a.tex": None, "old": "a file", "img/é 1.png": b"\0\r\n"})
    mine.pull()
    now = mine.snapshot()
    assert set(now) == {"main.tex", "draft.tex", "empty.tex", "old", "img/é 1.png", "figs/fig1.pgf"}
    assert (mine.text("main.tex"), now["img/é 1.png"]) == (BOTH, b"\0\r\n")
    backups = mine.snapshot(mine.root / ".pgfpress/overleaf/backups").values()
    assert set(backups) == {b"A", MAIN.replace("Third", "My third").encode()}
    mine.pull()
    assert mine.said == ["nothing to pull"]


def test_a_conflict_keeps_both_sides_and_stops_until_it_is_settled(mine, bridge):
    mine.replace("main.tex", "First", "My first")
    bridge.edit({"main.tex": THEIRS})
    with pytest.raises(PressError, match=r"both here and on Overleaf: main\.tex"):
        mine.pull()
    marked = mine.text("main.tex")
    assert "local\nMy first paragraph.\n=======\nTheir first paragraph.\n>>>>>>> Over" in marked
    bridge.edit({"main.tex": THEIRS.replace("Third", "Their third")})
    for command in (mine.pull, lambda: mine.push(authored=True)):
        with pytest.raises(PressError, match=r"main\.tex:3: holds a conflict"):
            command()
    assert mine.text("main.tex") == marked
    mine.write("main.tex", MAIN.replace("First", "Our first"))
    mine.pull()
    mine.push(authored=True)
    expected = MAIN.replace("First", "Our first").replace("Third", "Their third")
    assert bridge.text("main.tex") == expected


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(b"\0mine", b"\0theirs"), ("é\n\nb\n".encode("cp1252"), "a\n\nü\n".encode())],
)
def test_files_that_cannot_be_mixed_are_kept_side_by_side(mine, bridge, ours, theirs):
    bridge.edit({"x.dat": "a\n\nb\n"})
    mine.pull()
    mine.write("x.dat", ours)
    bridge.edit({"x.dat": theirs})
    for message in ("both here and on Overleaf", r"Move this file over x\.dat"):
        with pytest.raises(PressError, match=message):
            mine.pull()
    assert [mine.snapshot()[n] for n in ("x.dat", "x.overleaf-conflict.dat")] == [ours, theirs]
    files.remove(mine.folder / "x.overleaf-conflict.dat")
    mine.push(authored=True)
    assert bridge.files()["x.dat"] == ours


def test_an_edit_outlives_a_deletion_on_the_other_side(mine, bridge):
    bridge.edit({"a.tex": "A", "b.tex": "B"})
    mine.pull()
    mine.write("a.tex", "My A")
    files.remove(mine.folder / "b.tex")
    bridge.edit({"a.tex": None, "b.tex": "Their B", "main.tex": None})
    with pytest.raises(PressError, match=r"a\.tex, b\.tex"):
        mine.pull()
    mine.pull()
    assert [mine.text(name) for name in ("a.tex", "b.tex", "main.tex")] == ["My A", "Their B", MAIN]


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_equal_content_and_line_ends_are_no_edit(mine, bridge, end):
    mine.write("main.tex", "\ufeff" + THEIRS.replace("\n", end).rstrip())
    bridge.edit({"main.tex": THEIRS})
    mine.pull()
    assert mine.said == ["nothing to pull"]
    mine.push(authored=True)
    assert mine.said == ["nothing to push"]


def test_a_merge_keeps_this_machines_line_ends(mine, bridge):
    mine.write("main.tex", MAIN.replace("Third", "My third").replace("\n", "\r\n"))
    bridge.edit({"main.tex": THEIRS})
    mine.pull()
    assert mine.text("main.tex") == BOTH.replace("\n", "\r\n")


def test_a_fresh_clone_finds_its_base_in_the_two_histories(mine, bridge, tmp_path):
    bridge.edit({"a.tex": "One", "gone.tex": "Gone"})
    bridge.edit({"main.tex": THEIRS, "a.tex": "Two", "gone.tex": None})
    clone = Machine(tmp_path / "clone")
    git(clone.root, "init")
    git(clone.root, "add", ".")
    git(clone.root, "commit", "-m", "Start")
    clone.replace("main.tex", "Third", "My third")
    clone.write("a.tex", "One")
    clone.write("gone.tex", "Gone")
    clone.link(bridge.url).pull()
    assert (clone.text("main.tex"), clone.text("a.tex")) == (BOTH, "Two")
    assert "gone.tex" not in clone.snapshot()


def test_with_no_shared_past_both_sides_are_kept(new, bridge):
    bridge.edit({"main.tex": THEIRS})
    with pytest.raises(PressError, match="both here and on Overleaf"):
        new.link(bridge.url).pull()
    assert "\nFirst paragraph.\n=======\nTheir first" in new.text("main.tex")


def test_an_edit_that_came_by_another_way_is_no_conflict(mine, bridge):
    bridge.edit({"main.tex": THEIRS})
    bridge.edit({"main.tex": THEIRS.replace("Their", "Their revised")})
    mine.write("main.tex", THEIRS)
    mine.pull()
    assert mine.text("main.tex") == bridge.text("main.tex")


def test_nothing_lands_outside_the_folder_or_where_it_would_be_run(mine, bridge, tmp_path):
    outside = tmp_path / "outside"
    files.write(outside / "refs.bib", "Library")
    (mine.folder / "shared").symlink_to(outside)
    (mine.folder / "loop").symlink_to(mine.folder)
    (mine.folder / "refs.bib").symlink_to(outside / "refs.bib")
    mine.push(authored=True)
    assert bridge.text("refs.bib") == "Library"
    before = mine.snapshot()
    names = ["refs.bib", "shared/new.tex", "latexmkrc", "sub/.latexmkrc", ".vscode/tasks.json"]
    names += ["pgfpress.toml", "figsrc/fig.py", "..\\up.tex"]
    bridge.edit(dict.fromkeys(names, "theirs"))
    bridge.edit({"link": str(outside)}, mode="120000")
    mine.pull()
    assert mine.output.count("left out") == len(names)
    assert (mine.snapshot(), mine.snapshot(outside)) == (before, {"refs.bib": b"Library"})
    assert not (mine.folder / "link").exists()
    mine.write("latexmkrc", "mine")
    mine.write("new.tex", "New")
    mine.push(authored=True)
    assert "for you to merge: latexmkrc" in mine.output
    assert [bridge.text(n) for n in ("refs.bib", "latexmkrc", "new.tex")] == ["theirs"] * 2 + [
        "New"
    ]


@pytest.mark.parametrize("name", ["../a", "a/../../b", "/a", "a//b", ".. /a", "a\nb", "x" * 256])
def test_unsafe_names(name):
    assert not is_safe(name)


def test_a_manuscript_in_the_root_shares_no_code_data_or_settings(tmp_path, bridge):
    flat = Machine(tmp_path / "flat", folder=".")
    private = ["build.py", "figsrc/fig1.py", "results/a.png", "build/main.pdf", "raw/all.csv"]
    private += ["templates/a.tikz", "latexmkrc", "Makefile", "env/pyvenv.cfg", "env/logo.png"]
    private += ["raw/scan.png"]
    used = ["img/photo.jpg", "frames/run1.png", "raw/plotted.csv"]
    for name in [*private, *used]:
        flat.write(name, "mine")
    flat.write(
        "methods.tex",
        r"\addplot table {./raw/plotted.csv}; \includegraphics{photo} \texttt{raw/all.csv}"
        r"\includegraphics{frames/run\n} \lstinputlisting{build.py} % \includegraphics{raw/scan}",
    )
    flat.link(bridge.url).push()
    assert set(bridge.files()) == {
        *used,
        *("main.tex", "methods.tex", "figs/fig1.pgf", "pgfpress-manifest.json"),
    }
    bridge.edit(dict.fromkeys([*private, "pgfpress.toml", "numpy.py", "methods.tex"], "theirs"))
    flat.pull()
    assert [n for n, data in flat.snapshot().items() if data == b"theirs"] == ["methods.tex"]


@pytest.mark.parametrize("survived", range(7))
def test_interrupted_at_any_write_the_next_pull_finishes(mine, bridge, monkeypatch, survived):
    bridge.edit({"gone.tex": "Gone"})
    mine.pull()
    mine.replace("main.tex", "Third", "My third")
    bridge.edit({"main.tex": THEIRS, "gone.tex": None, "new.tex": "New"})
    write, written = files.write, []

    def dying(path, content):
        if path.is_relative_to(mine.root):
            if len(written) == survived:
                raise KeyboardInterrupt
            written.append(path)
        return write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(files, "write", dying)
        with pytest.raises(KeyboardInterrupt):
            mine.pull()
    bridge.edit({"main.tex": THEIRS.replace("Their", "Their revised")})
    mine.pull()
    assert set(mine.snapshot()) == {"main.tex", "new.tex", "figs/fig1.pgf"}
    assert mine.text("main.tex") == BOTH.replace("Their", "Their revised")
