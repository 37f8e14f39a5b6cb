"""The picture on the page against matplotlib's own PDF, and compact against portable."""

import runpy
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import ndimage

from support import Paper, Pdf

pytestmark = pytest.mark.xdist_group("drawing")
GALLERY = Path(__file__).with_name("gallery.py")
gallery = runpy.run_path(str(GALLERY))
NAMES = list(gallery["DRAWINGS"])
PAGE = r"\usepackage[paperwidth=3in,paperheight=2in,margin=0pt]{geometry}\topskip=0pt"
LETTERED = """
    from matplotlib.patheffects import withStroke
    fig = plt.figure(figsize=(3, 2), facecolor="lightblue")
    fig.text(0.1, 0.8, r"Red $\\frac{a}{b}$", color="red", alpha=0.5, size=14)
    fig.text(0.1, 0.5, "Halo", size=20, path_effects=[withStroke(linewidth=4, foreground="y")])
    ax = fig.add_axes((0.5, 0.1, 0.4, 0.8), xticks=[], yticks=[])
    ax.text(0.5, 0.2, "Turned and clipped", rotation=40, clip_on=True, color="green", size=16)
    ax.text(0.1, 0.8, "Covered", size=16, zorder=1)
    ax.axvspan(0.4, 0.6, color="k", zorder=2)
    ax.set_xlim(0, 1)
    fig.savefig("lettered")
"""


def typeset(folder, names, settings=""):
    paper = Paper(folder)
    slots = "".join(f"\\input{{figs/{name}.pgf}}\\newpage\n" for name in names)
    paper.manuscript(body=slots, preamble=PAGE)
    paper.write("pgfpress.toml", settings)
    paper.script("lettered", LETTERED)
    shutil.copy(GALLERY, paper.root / "figsrc")
    paper.edit("figsrc/gallery.py", "in DRAWINGS:", f"in {[n for n in names if n in NAMES]}:")
    paper.run()
    return paper.typeset()


def differing(one, other, blur):
    """The share of pixels that the eye would see differ."""
    one, other = (ndimage.gaussian_filter(x.astype(float), (blur, blur, 0)) for x in (one, other))
    rows, columns = min(len(one), len(other)), min(one.shape[1], other.shape[1])
    return (np.abs(one[:rows, :columns] - other[:rows, :columns]).max(axis=2) > 40).mean()


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    return typeset(tmp_path_factory.mktemp("gallery"), [*NAMES, "lettered"])


@pytest.mark.parametrize("name", NAMES)
def test_it_looks_as_matplotlibs_pdf_does(ours, name, tmp_path):
    figure = gallery["make"](name)
    figure.savefig(tmp_path / "theirs.pdf", dpi=300)
    plt.close(figure)
    theirs = Pdf(tmp_path / "theirs.pdf").pixels(ppi=200)
    page = NAMES.index(name)
    # The oldest libraries put the edges of an image's cells one pixel apart in the two files.
    most = 0.003 if name == "images" else 0.002
    assert differing(ours.pixels(page, ppi=200), theirs, blur=1.5) < most
    assert differing(ours.pixels(page + 1, ppi=200), theirs, blur=1.5) > 0.02


@pytest.mark.parametrize("engine", ["pdflatex", "lualatex", "xelatex"])
def test_compact_and_portable_give_the_same_pixels(ours, engine, tmp_path):
    names = ["lines", "markers", "hatches", "images", "stacking", "random1", "lettered"]
    compact = typeset(tmp_path / "compact", names, f'engine = "{engine}"')
    portable = typeset(tmp_path / "portable", names, f'engine = "{engine}"\nportable = true')
    assert "pgfpress@operators" not in (tmp_path / "portable/tex/figs/lines.pgf").read_text()
    for page, name in enumerate(names):
        pixels = compact.pixels(page, ppi=200)
        assert differing(pixels, portable.pixels(page, ppi=200), blur=0.5) < 0.0005, name
        reference = ours.pixels([*NAMES, "lettered"].index(name), ppi=200)
        assert differing(pixels, reference, blur=1.5) < 0.004, name


def test_text_keeps_its_place_in_the_stack(ours):
    pixels = ours.pixels(len(NAMES), ppi=100)
    assert pixels[25:55, 200:220].max() == 0  # the black band hides the middle of "Covered"
    assert pixels[25:55, 162:190].min() < 100
    assert (pixels[:, 275:] == pixels[0, -2]).all()  # the turned text stops at the axes


def test_a_million_points_and_cells_fit_in_tex(paper):
    paper.manuscript("points", "cells", "many")
    paper.plot("points", "ax.plot(*np.random.default_rng(0).normal(size=(2, 10**6)), ',')")
    paper.plot("cells", "ax.pcolormesh(np.indices((1000, 1000)).sum(0)); ax.set_xlabel('Live')")
    paper.plot("many", "ax.plot(np.random.default_rng(0).random((60, 600)), lw=0.2)")
    said = paper.run()
    assert "1,000,000 markers went to a raster sidecar" in said
    assert "1,000,000 cells went to a raster sidecar" in said
    assert max(path.stat().st_size for path in paper.figs.glob("*.pgf")) < 100_000
    assert len(list(paper.figs.glob("many-*"))) == 1
    pdf = paper.typeset()
    assert "Live" in pdf.text(1)
    assert all((pdf.pixels(page).std(axis=2) > 20).mean() > 0.01 for page in range(3))


def test_geometry_and_text_at_1e40_are_cut_at_the_frame(paper):
    paper.manuscript("huge", width="3in", preamble=PAGE)
    paper.script(
        "huge",
        """
        fig = plt.figure(figsize=(3, 2))
        ax = fig.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(0, 1))
        ax.axis("off")
        ax.fill([0.5, 1e40, 1e40, 0.5], [-1e40, -1e40, 0.5, 0.5], color="blue")
        ax.plot([0.25, 0.25], [0.5, 1e300], "r", lw=10)
        ax.text(1e30, 0.5, "Lost")
        fig.savefig("huge")
        """,
    )
    paper.run()
    pixels = paper.typeset().pixels()
    assert pixels[150, 225].tolist() == [0, 0, 255]
    assert pixels[20, 75].tolist() == [255, 0, 0]
    assert pixels[50, 225].tolist() == pixels[150, 75].tolist() == [255, 255, 255]


def test_a_translucent_shape_keeps_an_edge_of_its_own_colour(paper):
    paper.manuscript(body="\\input{figs/rim.pgf}", preamble=PAGE)
    script = """
        fig = plt.figure(figsize=(3, 2))
        fig.add_artist(plt.Rectangle((0.25, 0.25), 0.5, 0.5, color="k", alpha=0.5, lw=12))
        fig.savefig("rim")
    """
    paper.script("rim", script)
    paper.run()
    across = paper.typeset().pixels(0, ppi=72)[72, :, 0]
    assert [across[x] for x in (51, 57, 108)] == pytest.approx([128, 64, 128], abs=3)
