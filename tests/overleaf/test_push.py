import json

import pytest

from overleaf.machine import MAIN, Machine
from pgfpress import files
from pgfpress.errors import PressError
from pgfpress.overleaf.content import digest

FIG, MANIFEST = "figs/fig1.pgf", "pgfpress-manifest.json"
BLANK = r"""\documentclass{article}
\usepackage{graphicx} % Required for inserting images
\title{Paper}
\author{}
\date{May 2026}
\begin{document}
\maketitle
\section{Introduction}
\end{document}
"""


def test_one_commit_or_none(mine, bridge):
    mine.push()
    assert (mine.said, bridge.commits()) == (["nothing to push"], 1)
    (sidecar,) = mine.figure("fig2", "Two", image=b"\x89PNG\r\n1")
    mine.figure("fig1", "New")
    mine.push()
    assert bridge.commits() == 2
    assert {name: bridge.files()[name] for name in mine.snapshot()} == mine.snapshot()
    assert set(json.loads(bridge.text(MANIFEST))["files"]) == {FIG, "figs/fig2.pgf", sidecar}


def test_authored_files_go_up_only_when_asked_for(mine, bridge):
    mine.replace("main.tex", "First", "My first")
    mine.write("refs é.bib", "@misc{a}")
    for litter in ("main.aux", "main.pdf", "main.bbl", "output.pdf", ".DS_Store", "main.tex~"):
        mine.write(litter, "x")
    mine.push()
    assert bridge.commits() == 1
    assert "only with --authored: main.tex, refs é.bib" in mine.output
    mine.push(authored=True)
    assert set(bridge.files()) == {"main.tex", "refs é.bib", FIG, MANIFEST}
    assert "My first" in bridge.text("main.tex")


def test_a_blank_project_counts_as_empty_until_someone_types_in_it(new, bridge):
    bridge.edit({"main.tex": BLANK.replace("{Introduction}", "{Introduction} Hello")})
    new.link(bridge.url).push(dry_run=True)
    assert "only with --authored: main.tex" in new.output
    bridge.edit({"main.tex": BLANK})
    new.pull()
    new.push()
    assert bridge.text("main.tex") == new.text("main.tex") == MAIN


def test_authored_files_never_replace_an_edit_that_was_not_pulled(mine, bridge):
    bridge.edit({"main.tex": MAIN.replace("First", "Their first")})
    mine.push(authored=True, overwrite=True)
    mine.replace("main.tex", "Third", "My third")
    with pytest.raises(PressError, match="merge first"):
        mine.push(authored=True, overwrite=True)
    assert bridge.commits() == 2


def test_it_deletes_only_what_it_put_there(mine, bridge):
    (sidecar,) = mine.figure("fig2", "Two", image=b"\x89PNG1")
    mine.write("notes.tex", "Notes")
    mine.push(authored=True)
    record = json.loads(bridge.text(MANIFEST))
    record["files"]["figs/photo.png"] = digest(b"\x89PNG2")
    bridge.edit({"figs/photo.png": b"\x89PNG2", MANIFEST: json.dumps(record)})
    for name in ("figs/fig2.pgf", sidecar, "notes.tex"):
        files.remove(mine.folder / name)
    mine.push(authored=True, overwrite=True)
    assert set(bridge.files()) == {"main.tex", "notes.tex", "figs/photo.png", FIG, MANIFEST}
    assert "for you to delete on Overleaf: notes.tex" in mine.output


@pytest.mark.parametrize("manifest", [{}, {MANIFEST: None}, {MANIFEST: "{oops"}])
def test_an_edited_figure_stops_any_machine_until_overwritten(mine, bridge, tmp_path, manifest):
    bridge.edit({FIG: mine.text(FIG).replace("One", "Uno"), **manifest})
    other = Machine(tmp_path / "other").link(bridge.url)
    other.figure("fig1", "Rebuilt")
    other.pull()
    assert "is not pulled" in other.output and "Rebuilt" in other.text(FIG)
    with pytest.raises(PressError, match=r"edited on Overleaf: figs/fig1\.pgf"):
        other.push()
    assert "\n-One\n+Uno" in other.output
    assert bridge.commits() == 2
    other.push(overwrite=True)
    assert bridge.text(FIG) == other.text(FIG)


def test_a_co_authors_file_or_an_edited_obsolete_figure_stops_it_too(mine, bridge):
    bridge.edit({FIG: mine.text(FIG) + "more\n", "figs/fig2.pgf": "drawn by hand"})
    files.remove(mine.folder / FIG)
    mine.figure("fig2", "Two")
    with pytest.raises(PressError, match=r"figs/fig1\.pgf, figs/fig2\.pgf"):
        mine.push()


def test_other_line_ends_are_no_edit_and_a_deleted_figure_returns(mine, bridge):
    bridge.edit({FIG: mine.text(FIG).replace("\n", "\r\n")})
    mine.push()
    assert mine.said == ["nothing to push"]
    bridge.edit({FIG: None})
    mine.push()
    assert bridge.text(FIG) == mine.text(FIG)


def test_figures_uploaded_in_a_zip_are_replaced_without_a_manifest(new, bridge):
    bridge.edit(new.snapshot())
    new.figure("fig1", "Two")
    new.link(bridge.url).push()
    assert "Two" in bridge.text(FIG)


def test_a_newer_manifest_is_refused(mine, bridge):
    bridge.edit({MANIFEST: '{"format": 2}'})
    with pytest.raises(PressError, match="Upgrade"):
        mine.push()


def test_it_retries_when_the_remote_moves_and_looks_again(mine, bridge):
    mine.figure("fig1", "Two")
    bridge.before_push += [lambda: bridge.edit({"a.tex": "A"}), lambda: bridge.edit({"b.tex": "B"})]
    mine.push()
    assert {"a.tex", "b.tex"} < set(bridge.files()) and "Two" in bridge.text(FIG)
    mine.figure("fig1", "Three")
    bridge.before_push.append(lambda: bridge.edit({FIG: "mine now"}))
    with pytest.raises(PressError, match="edited on Overleaf"):
        mine.push()
    assert bridge.text(FIG) == "mine now"


def test_a_push_whose_reply_was_lost_leaves_no_false_conflict(mine, bridge):
    mine.replace("main.tex", "First", "Draft")
    bridge.drop_reply = True
    with pytest.raises(PressError, match="broke off"):
        mine.push(authored=True)
    assert "Draft" in bridge.text("main.tex")
    mine.replace("main.tex", "Draft", "Final")
    mine.push(authored=True)
    assert "Final" in bridge.text("main.tex")


def test_going_back_may_undo_our_own_edit_but_not_a_co_authors(mine, bridge):
    mine.replace("main.tex", "First", "Draft")
    mine.push(authored=True)
    mine.write("main.tex", MAIN)
    mine.pull()
    mine.push(authored=True)
    assert bridge.text("main.tex") == MAIN
    bridge.edit({"main.tex": MAIN.replace("First", "Their first")})
    mine.pull()
    mine.write("main.tex", MAIN)  # as `git stash` would
    with pytest.raises(PressError, match=r"undo co-authors' edits: main\.tex"):
        mine.push(authored=True)
    mine.push(authored=True, overwrite=True)
    assert bridge.text("main.tex") == MAIN


def test_a_file_never_replaces_a_co_authors_folder(mine, bridge):
    bridge.edit({"notes/a.tex": "A"})
    mine.write("notes", "mine")
    with pytest.raises(PressError, match="another kind"):
        mine.push(authored=True)


def test_status_and_dry_runs_change_nothing(mine, bridge):
    bridge.edit({"a.tex": "A"})
    mine.figure("fig1", "Two")
    before = mine.snapshot()
    mine.status()
    assert f"to pull:\n  add       a.tex\nto push:\n  update    {FIG}" in mine.output
    mine.pull(dry_run=True)
    assert "would pull" in mine.output
    mine.push(dry_run=True)
    assert "would push" in mine.output
    assert (mine.snapshot(), bridge.commits()) == (before, 2)
