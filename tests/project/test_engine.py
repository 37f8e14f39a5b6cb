"""Which engine a document asks for."""

import pytest

from pgfpress.project.engine import detect_engine

MAIN = "tex/main.tex"


def detect(root, files, *, is_paper=True):
    (root / "tex").mkdir(exist_ok=True)
    for name, text in ({MAIN: ""} | files).items():
        (root / name).write_text(text, encoding="utf-8")
    return detect_engine(root, root / MAIN, is_paper=is_paper)


@pytest.mark.parametrize(
    ("files", "engine"),
    [
        ({}, "pdflatex"),
        ({"latexmkrc": "$pdf_mode = 4;"}, "lualatex"),
        ({"tex/latexmkrc": "$pdf_mode=1;\n$pdf_mode = '5';"}, "xelatex"),
        ({"latexmkrc": "$pdf_mode = 1; # $pdf_mode = 4;\n#$pdf_mode = 5;"}, "pdflatex"),
        ({"latexmkrc": "$pdf_mode = 1;\n$pdflatex = 'xelatex %O %S';"}, "xelatex"),
        ({"latexmkrc": "$pdflatex = q/lualatex %O %S/;"}, "lualatex"),
        ({"latexmkrc": "$pdf_mode = 1;\n$lualatex = 'lualatex %O %S';"}, "pdflatex"),
        ({"latexmkrc": "$pdf_mode = 4;", ".latexmkrc": "$pdf_mode = 5;"}, "xelatex"),
        ({MAIN: "\ufeff%!TEX TS-program = XeLaTeX\n%" + "é" * 3000}, "xelatex"),
        ({MAIN: "% !TEX program = lualatexmk"}, "lualatex"),
        ({MAIN: "% !TeX program = context"}, "pdflatex"),
    ],
)
def test_the_engine_is_detected(tmp_path, files, engine):
    assert detect(tmp_path, files) == engine


def test_the_roots_rc_file_outranks_only_the_papers_own_line(tmp_path):
    files = {"latexmkrc": "$pdf_mode = 4;", MAIN: "% !TeX program = xelatex"}
    assert detect(tmp_path, files) == "lualatex"
    assert detect(tmp_path, files, is_paper=False) == "xelatex"
