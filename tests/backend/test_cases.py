"""Everyday figures that the stock backend gets wrong. Each one's docstring has the right result."""

import re
import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from support import Paper, squeezed

pytestmark = pytest.mark.xdist_group("cases")
CASES = {path.stem: path for path in sorted((Path(__file__).parent / "cases").glob("*.py"))}


def marked(name, key):
    return re.findall(rf"# {key}: (.*)", CASES[name].read_text())


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """For each case: its PDF, its page in it, and what the build said."""
    groups = defaultdict(list)
    for name in CASES:
        documentclass = "".join(marked(name, "documentclass")) or "article"
        groups[documentclass, "\n".join(marked(name, "preamble"))].append(name)
    found = {}
    for (documentclass, preamble), names in groups.items():
        paper = Paper(tmp_path_factory.mktemp("cases"))
        paper.manuscript(*names, preamble=preamble, documentclass=f"{{{documentclass}}}")
        for name in names:
            shutil.copy(CASES[name], paper.root / "figsrc")
        said = paper.run()
        pdf = paper.typeset()
        found |= {name: (pdf, page, said) for page, name in enumerate(names)}
    return found


@pytest.mark.parametrize("name", CASES)
def test_the_pdf_holds_the_text(built, name):
    pdf, page, _ = built[name]
    text = pdf.text(page)
    assert [want for want in marked(name, "expect") if squeezed(want) not in text] == []
    assert not re.search("Overfull|Missing character|Font Warning", pdf.log)
    assert not [font for font in pdf.fonts() if "DejaVu" in font or "Type 3" in font]


def test_sizes_are_exact(built):
    pdf, page, _ = built["font_sizes"]
    sizes = [glyph.size for glyph in pdf.glyphs(page) if glyph.text == "S"]
    assert sizes == pytest.approx([3, 6.5, 13, 32], abs=0.01)


def test_word_ticks_share_a_baseline(built):
    pdf, page, _ = built["text_baseline"]
    assert np.ptp([glyph.y for glyph in pdf.glyphs(page) if glyph.text.isalpha()]) < 0.01


def test_all_text_is_in_the_manuscripts_font(built):
    pdf, page, _ = built["font_family"]
    assert all("NimbusRom" in glyph.font for glyph in pdf.glyphs(page) if glyph.text.isdigit())


def test_opacity_comes_from_alpha_and_from_colour_alike(built):
    pdf, page, _ = built["text_alpha"]
    pixels = pdf.pixels(page, ppi=288)[..., 0]
    darkest = []
    for glyph in (glyph for glyph in pdf.glyphs(page) if glyph.text == "B"):
        row, column = len(pixels) - int(4 * glyph.y), int(4 * glyph.x)
        darkest.append(int(pixels[row - 40 : row, column : column + 40].min()))
    assert darkest == pytest.approx([191, 191], abs=3)
    assert "Hidden" not in pdf.text(page)


def test_a_link_lies_on_its_text(built):
    pdf, page, _ = built["text_url"]
    ((url, left, bottom, right, top),) = pdf.links(page)
    first = next(glyph for glyph in pdf.glyphs(page) if glyph.text == "D")
    assert url == "https://example.org/archive"
    assert left - 0.1 < first.x < left + 2
    assert bottom <= first.y < top
    assert 50 < right - left < 65


def test_the_build_says_when_it_uses_a_sidecar(built):
    said = built["big_scatter"][2]
    assert "big_scatter: 30,000 shapes went to a vector PDF sidecar" in said
    assert "alpha_fill: " not in said.replace("building alpha_fill: ", "")
