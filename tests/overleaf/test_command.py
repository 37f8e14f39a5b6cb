"""The command line, with real builds."""

from overleaf.bridge import TOKEN
from support import Paper


def test_figures_come_back_laid_out_for_a_co_authors_edit(paper, bridge, tmp_path):
    paper.manuscript("plot", width="4in")
    paper.plot("plot", 'ax.set_xlabel("Generation")')
    assert "overleaf link URL" in paper.run("overleaf", "push", code=1)
    said = paper.run("overleaf", "link", bridge.url)
    assert "stale" in paper.run("overleaf", "push", code=1)
    assert bridge.commits() == 0
    said += paper.run("overleaf", "sync")
    assert "compiled as Overleaf does" in said and TOKEN not in said

    def on_overleaf():
        copy = Paper(tmp_path / f"copy{bridge.commits()}")
        for name, data in bridge.files().items():
            copy.write(f"tex/{name}", data)
        return copy.typeset()

    edited = bridge.text("main.tex").replace("4in", "2.5in")
    bridge.edit({"main.tex": edited.replace("{pgf}", "{pgf,mathptmx}")})
    before = on_overleaf()
    assert "rebuild" in before.log.lower() and "Overfull" in before.log
    assert "update    main.tex" in paper.run("overleaf", "sync", "--dry-run")
    assert bridge.commits() == 2

    paper.run("overleaf", "sync", "--no-compile")
    after = on_overleaf()
    assert "rebuild" not in after.log.lower() and "Overfull" not in after.log
    assert "Generation" in after.text()
    assert bridge.commits() == 3
