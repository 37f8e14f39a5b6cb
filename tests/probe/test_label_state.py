"""A label with state is measured as it prints: a right-aligned one ends at its anchor."""

import pytest

from support import squeezed

LONG = "optical density at harvest"
ANCHOR = 0.9 * 3.3 * 72
PAGE = r"\usepackage[paperwidth=3.3in,paperheight=3in,margin=0pt]{geometry}"
# For each: the preamble, a label, and what that prints on its first and its later uses.
MACROS = {
    "glossaries": (
        rf"\usepackage[acronym]{{glossaries}}\newacronym{{gd}}{{OD}}{{{LONG}}}",
        r"\gls{gd}",
        [f"{LONG} (OD)", *["OD"] * 5],
    ),
    "acronym": (
        rf"\usepackage{{acronym}}\acrodef{{od}}[OD]{{{LONG}}}",
        r"\ac{od}",
        [f"{LONG} (OD)", *["OD"] * 5],
    ),
    "acro": (
        rf"\usepackage{{acro}}\DeclareAcronym{{od}}{{short=OD,long={LONG}}}",
        r"\ac{od}",
        [f"{LONG} (OD)", *["OD"] * 5],
    ),
    "gdef": (
        r"\newcommand\once{Escherichia coli\gdef\once{E. coli}}",
        r"\once",
        ["Escherichia coli", *["E. coli"] * 5],
    ),
    "counter": (
        r"\newcounter{run}\newcommand\run{\stepcounter{run}\Roman{run}}",
        r"\run",
        ["I", "II", "III", "IV", "V", "VI"],
    ),
}
SCRIPT = """
    from matplotlib.patheffects import withStroke
    for kind, label in LABELS.items():
        for name in "ab":
            fig = plt.figure(figsize=(3.3, 1))
            halo = [withStroke(linewidth=2, foreground="w")] if name == "a" else []
            fig.text(0.9, 0.7, label + " x", ha="right", path_effects=halo)
            fig.text(0.9, 0.2, label + " x", ha="right", size=9)
            fig.savefig(f"{kind}-{name}")
"""


def check(paper, kinds, uses_before):
    """Each kind has two figures with two uses each, and the very first is painted twice."""
    pdf = paper.typeset()
    for index, kind in enumerate(kinds):
        uses = MACROS[kind][2][uses_before:][:4]
        first, second, third, fourth = (squeezed(f"{use} x") for use in uses)
        start = uses_before + 2 * index
        assert pdf.text(start) in (first + second, first + first + second)
        assert pdf.text(start + 1) == third + fourth
        for page in (start, start + 1):
            ends = [glyph for glyph in pdf.glyphs(page) if glyph.text == "x"]
            assert len(ends) >= 2
            for glyph in ends:
                assert glyph.x + 0.535 * glyph.size == pytest.approx(ANCHOR, abs=0.3), kind


@pytest.mark.parametrize("kinds", [("glossaries", "acronym", "counter"), ("acro", "gdef")])
def test_labels_are_measured_in_the_state_in_which_they_print(paper, kinds):
    labels = {kind: MACROS[kind][1] for kind in kinds}
    preamble = PAGE + "".join(MACROS[kind][0] for kind in kinds)
    paper.write("pgfpress.toml", 'commands = ["gls", "ac"]')
    paper.manuscript(*(f"{k}-{name}" for k in kinds for name in "ab"), preamble=preamble, body="%P")
    paper.script("all", f"\n    LABELS = {labels!r}{SCRIPT}")
    paper.run()
    check(paper, kinds, 0)
    assert "up to date" in paper.run()
    paper.edit("tex/main.tex", "%P", f"First {', '.join(labels.values())}.\\newpage")
    assert "building" in paper.run()
    check(paper, kinds, 1)
