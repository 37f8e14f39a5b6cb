"""The files in upload/: each numbered figure as a whole, without its caption."""

import pypdfium2
import pytest
from PIL import Image
from pytest import approx

from pgfpress.export import same_print
from support import Paper, Pdf

pytestmark = pytest.mark.xdist_group("floats")
MAIN = r"""
\documentclass{article}
\usepackage{pgf,graphicx,subcaption,float,wrapfig,rotating,xr,lastpage,hyperref}
\externaldocument{si}
\AddToHook{shipout/background}{\put(250,-250){Watermark}}
\newbox\page \def\ship{\plain\vbox{\vbox to0pt{\vss\hbox{Review copy}\kern1cm}\box\page}}
\def\wait{\ifvoid\page\expandafter\aftergroup\fi\ship}
\AtBeginDocument{\let\plain\shipout\def\shipout{\afterassignment\wait\global\setbox\page}}
\makeatletter\def\ownreset{\def\@floatboxreset{}}\makeatother
\begin{document}
\begin{figure}[p]
\begin{subfigure}{.48\linewidth}\input{figs/a.pgf}\caption{Left}\end{subfigure}\hfill
\begin{subfigure}{.48\linewidth}\includegraphics[width=\linewidth]{photo}\caption{Right}
\end{subfigure}
\caption{Legend one.}\label{one}\end{figure}
\begin{table}\caption{Legend of a table.}Cell\end{table}
\begin{figure}[H]\caption{Legend two.}Two, after \ref{one} and \ref{s}\caption*{Legend}\end{figure}
\begin{figure}
\begin{minipage}{.4\linewidth}Three\caption{Legend three.}\end{minipage}
\begin{minipage}{.4\linewidth}Four\caption{Legend four.}\end{minipage}\end{figure}
\begin{wrapfigure}{r}{3cm}Five\caption{Legend five.}\end{wrapfigure}
Prose that runs round it.

\begin{sidewaysfigure}\rule{15cm}{1cm}\caption{Legend six.}\end{sidewaysfigure}
{\ownreset
\begin{figure}\ContinuedFloat\makebox[\linewidth]{\rule{16cm}{2cm}}\caption{Legend.}\end{figure}}
\begin{figure}Seven\caption{Legend seven.}Eight\caption{Legend eight.}\end{figure}
Nine \captionof{figure}{Legend nine.}
\end{document}
"""
SI = r"""
\documentclass{article}\usepackage{pgf,hyperref}\renewcommand\thefigure{S\arabic{figure}}
\begin{document}\begin{figure}\input{figs/a.pgf}\caption{Legend S.}\label{s}\end{figure}
\begin{figure}\rlap{\kern5cm\pgfpicture\color{red}\pgfpathcircle{\pgfpoint{0pt}{3cm}}{9pt}
\pgfusepath{fill}\pgfpathmoveto{\pgfpointorigin}\endpgfpicture}\input{figs/b.pgf}
\caption{Dot.}\end{figure}
\end{document}
"""


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    paper = Paper(tmp_path_factory.mktemp("floats"))
    paper.write("pgfpress.toml", 'documents.si.main = "tex/si.tex"')
    paper.write("tex/main.tex", MAIN)
    paper.write("tex/si.tex", SI)
    Image.new("RGB", (40, 30), "red").save(paper.root / "tex/photo.png")
    paper.plot("a", 'ax.set_title("Alpha"); ax.set_axis_off(); ax.plot([1, 2], alpha=0.5)')
    paper.plot("b", 'ax.set_title("Beta"); ax.set_axis_off(); ax.plot([1, 2])')
    paper.run()
    return paper.root / "out", paper.run("export", "journal", "--out", "out")


def size_mm(path):
    return [side * 25.4 / 72 for side in pypdfium2.PdfDocument(path).get_page_size(0)]


def test_each_number_has_its_float_and_no_caption(exported):
    texts = {path.stem: Pdf(path).text() for path in (exported[0] / "upload").glob("Figure*")}
    assert texts == {
        "Figure1": "Alpha(a)Left(b)Right",
        "Figure2": "Two,after1andS1",
        "Figure3": "Three",
        "Figure4": "Four",
        "Figure5": "Five",
        "Figure6": "",
        "Figure6-2": "",
        "Figure7": "SevenEight",
        "Figure8": "SevenEight",
        "FigureS1": "Alpha",
        "FigureS2": "Beta",
    }
    assert "Figure7 shares its float" in exported[1] and "Figure9 has no file" in exported[1]
    assert exported[1].count("shares its float") == 2


def test_pictures_are_whole_upright_and_cropped(exported):
    upload = exported[0] / "upload"
    pixels = Pdf(upload / "Figure1.pdf").pixels()
    assert (pixels == (255, 0, 0)).all(axis=2).mean() > 0.3
    assert size_mm(upload / "Figure6.pdf") == approx([150, 10], abs=0.7)
    assert size_mm(upload / "Figure6-2.pdf") == approx([160, 20], abs=0.7)  # wider than the text


def test_what_the_manuscript_draws_over_a_figure_is_kept(exported):
    pixels = Pdf(exported[0] / "upload/FigureS2.pdf").pixels()
    assert (pixels == (255, 0, 0)).all(axis=2).any()


def test_the_supplement_has_its_own_rendering_and_captions(exported):
    out = exported[0]
    assert size_mm(out / "si/a.pdf")[0] == approx(size_mm(out / "a.pdf")[0] / 0.48, abs=0.1)
    assert (
        out / "si/captions.txt"
    ).read_text() == "Figure S1 (a)\nLegend S.\n\nFigure S2 (b)\nDot.\n"
    assert (
        "Figure 1 (a)\nLegend one.\n\nFigure 2\nLegend two.\n" in (out / "captions.txt").read_text()
    )
    assert "FigureS1:LegendS." in Pdf(out / "upload/si.pdf").text()


def test_a_file_is_held_to_what_the_paper_prints(exported):
    upload = exported[0] / "upload"
    paper = same_print.pages_of(upload / "si.pdf")
    assert same_print.not_in_paper((upload / "FigureS2.pdf").read_bytes(), paper, 1) == ""
    assert same_print.not_in_paper((upload / "Figure3.pdf").read_bytes(), paper, 1)
