import pytest

from support import Paper

CONFIG = """
main = "tex/paper.tex"
journal = "pnas"
documents.si.main = "si/si.tex"
journals.letters = { title = "Letters", widths = [50, 150], max_height = 40, max_megabytes = 1e-4 }
"""
MAIN = r"""
\documentclass{local}
\usepackage{tikz}
\input{figs/values.tex}
\input{../common/macros}% secret one
\graphicspath{{../common/img/}}
\newcommand\panel[1]{\input{figs/#1.pgf}}
\begin{document}
% secret two
\include{parts/intro}
\begin{figure}[h]\input{figs/lines.pgf}
\caption{\tool\ finds \result{gain} (Fig.~\ref{fig:map}; \cite{knuth}).}\end{figure}
\begin{figure}[h]\begin{minipage}{60mm}\panel{map}\end{minipage}
\caption{A map.}\label{fig:map}\end{figure}
\begin{figure}[h]\input{figs/scheme.tikz}\caption{A scheme.}\end{figure}
\bibliographystyle{plain}\bibliography{../common/refs}
\end{document}
"""
CLASS = r"""
% A licence.
\LoadClass{article}\RequirePackage{url}\textwidth=512pt
\RequirePackage[T1]{fontenc}\RequirePackage{lmodern}
"""
SCRIPT = r"""
fig, (a, b) = plt.subplots(1, 2, figsize=(7, 2), layout="constrained")
x, y = np.loadtxt("results/table.txt")
a.plot(x, y, label=r"see \ref{fig:map}")
a.fill_between(x, y - 2, y + 2, color="#0000ff", alpha=0.5, lw=0)
a.legend(loc="upper left")
b.bar(["=1+1", "b"], [1 / 3, 2], yerr=0.25)
b.set(xlabel="Group", ylabel="Mass (g)")
fig.savefig("lines.pdf", metadata={"Description": "A line and two bars."})
pgfpress.value("gain", 0.25, ".0%")

fig, ax = plt.subplots(figsize=(3, 2), layout="constrained")
ax.imshow(np.arange(600 * 900).reshape(600, 900) % 251, interpolation="none")
pgfpress.panel_data(ax, {"site": ["north", "south"], "depth": [1.5, None]})
fig.savefig("map.pdf")

pgfpress.template("scheme.j2", "scheme")
for name in ("spare", "extra"):
    fig, ax = plt.subplots(figsize=(3, 2), layout="constrained")
    ax.plot([7], [8])
    fig.savefig(name)
"""
SCHEME = r"""
\begin{tikzpicture}\useasboundingbox (0,0) rectangle (\VAR{width},1);
\node at (2,0.5) {scheme};\end{tikzpicture}
"""


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A built paper that tests leave unchanged. Its layout is as awkward as real ones are."""
    from PIL import Image

    paper = Paper(tmp_path_factory.mktemp("submission"))
    paper.write("pgfpress.toml", CONFIG)
    paper.write("tex/paper.tex", MAIN)
    paper.write("tex/local.cls", CLASS)
    paper.write("tex/paper.bbl", r"\begin{thebibliography}{1}\bibitem{a}Old\end{thebibliography}")
    paper.write("tex/notes.tex", "Never input.")
    paper.write(
        "tex/parts/intro.tex",
        r"\url{https://example.org/a%20b} \verb|5%| \includegraphics{logo} \input{main} % secret",
    )
    paper.write("tex/main.tex", b"A part that is named main.\r\n% secret \xe9\r\n")
    paper.write("common/macros.tex", r"\newcommand\tool{\textsc{Press}}")
    paper.write("common/refs.bib", "@misc{knuth, title={Digital Typography}, key={K}}")
    (paper.root / "common/img").mkdir()
    Image.new("RGB", (8, 8), "red").save(paper.root / "common/img/logo.png")
    paper.write(
        "si/si.tex",
        r"\documentclass{article}\usepackage{pgf}\begin{document}\input{figs/extra.pgf}"
        r"\end{document}",
    )
    paper.write("results/table.txt", "1 2 3\n4 4.5 5\n")
    paper.write("templates/scheme.j2", SCHEME)
    paper.script("all", SCRIPT)
    paper.run()
    return paper
