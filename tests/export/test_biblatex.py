"""A paper that cites through biblatex, from its build to its archive for arXiv."""

import tarfile

from support import Paper

SHARED = """
@book{named, author = {Ada Lovelace}, title = {Notes}, year = 1843, annote = {private}}
@book{uncited, author = {Charles Babbage}, title = {Passages}, year = 1864}
"""


def citing(root, backend):
    """Only a label cites, from a database outside the main file's folder."""
    paper = Paper(root)
    options = f"style=authoryear,backend={backend}"
    preamble = f"\\usepackage[{options}]{{biblatex}}\\addbibresource{{../shared.bib}}"
    paper.manuscript("a", preamble=preamble, body=r"\printbibliography")
    paper.write("shared.bib", SHARED)
    paper.plot("a", r"ax.set_xlabel(r'after \textcite{named}')")
    assert "warning" not in paper.run("build")
    return paper


def archived_database(paper):
    assert "the same as the paper's" in paper.run("export", "arxiv", "--out", "a.tar.gz")
    with tarfile.open(paper.root / "a.tar.gz") as archive:
        assert sorted(archive.getnames()) == ["figs/a.pdf", "main.tex", "outside/shared.bib"]
        return archive.extractfile("outside/shared.bib").read().decode()


def test_with_biber_a_label_follows_the_database(tmp_path):
    paper = citing(tmp_path, "biber")
    database = archived_database(paper)
    assert "Lovelace" in database
    assert "private" not in database and "Babbage" not in database
    paper.edit("shared.bib", "Ada Lovelace", "Ada King")
    assert "a label now sets differently" in paper.run("status", code=1)


def test_with_bibtex_the_database_that_biblatex_writes_is_found(tmp_path):
    assert "Lovelace" in archived_database(citing(tmp_path, "bibtex"))
