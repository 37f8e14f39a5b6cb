"""Cells that are data all reach the paper, sharp and in their places."""

import io
import runpy
import subprocess

import matplotlib.pyplot as plt
import numpy as np
import pypdfium2
import pytest
from PIL import Image
from scipy import ndimage

from support import Paper

pytestmark = pytest.mark.xdist_group("pixels")
PAGE = r"\usepackage[paperwidth=1in,paperheight=1in,margin=0pt]{geometry}\topskip=0pt"
SCRIPT = """
from matplotlib.image import BboxImage
from matplotlib.transforms import Affine2D

FINE = np.zeros((1000, 1000))
FINE[25::50, 25::50] = 1
COARSE = np.arange(12).reshape(3, 4) * 5 % 12
SPOTS = {"cmap": plt.matplotlib.colors.ListedColormap(["black", "red"]), "interpolation": "none"}
SHOW = {"interpolation": "none", "extent": (0, 1, 0, 1), "aspect": "auto"}

def turned(ax):
    return Affine2D().scale(0.5).rotate_deg(25).skew_deg(15, 0).translate(0.3, 0.1) + ax.transData

def in_box(ax):
    ax.add_artist(BboxImage(ax.bbox, **SPOTS)).set_data(FINE)

FINE_CASES = {
    "plain": lambda ax: ax.imshow(FINE, **SHOW | SPOTS),
    "turned": lambda ax: ax.imshow(FINE, **SHOW | SPOTS, transform=turned(ax)),
    "inset": lambda ax: ax.inset_axes((0, 0, 0.3, 0.3), xticks=[], yticks=[]).imshow(FINE, **SPOTS),
    "two": lambda ax: [
        ax.imshow(half, **SHOW | SPOTS | {"extent": (x, x + 0.5, 0, 1)})
        for x, half in zip((0, 0.5), np.split(FINE, 2))
    ],
    "long": lambda ax: ax.imshow(np.arange(40_000)[None] % 100 == 50, **SHOW | SPOTS),
    "boxed": in_box,
    "figimage": lambda ax: ax.figure.figimage(FINE, cmap=SPOTS["cmap"]),
    "mesh": lambda ax: ax.pcolormesh(
        np.linspace(0, 1, 1001), np.linspace(0, 1, 101), FINE[5::10], cmap=SPOTS["cmap"]
    ),
}
COARSE_CASES = {
    "flipped": lambda ax: ax.imshow(COARSE, **SHOW | {"extent": (1, 0, 1, 0)}),
    "lower": lambda ax: ax.imshow(COARSE, **SHOW, origin="lower"),
    "skewed": lambda ax: ax.imshow(COARSE, **SHOW, transform=turned(ax)),
    "clipped": lambda ax: ax.imshow(COARSE, **SHOW).set_clip_path(
        plt.Circle((0.5, 0.5), 0.4, transform=ax.transData)
    ),
    "beyond": lambda ax: ax.imshow(COARSE, **SHOW | {"extent": (-0.7, 1.4, 0.3, 2)}),
    "huge": lambda ax: ax.imshow(COARSE, **SHOW | {"extent": (-999, 1000, -999.5, 2000.5)}),
    "masked": lambda ax: ax.imshow(np.ma.masked_less(COARSE, 4), **SHOW, alpha=0.5),
    "alphas": lambda ax: ax.imshow(COARSE, **SHOW, alpha=COARSE[::-1] / 11),
    "layered": lambda ax: [
        ax.imshow(COARSE, **SHOW), ax.imshow(COARSE.T, **SHOW, cmap="gray", alpha=0.5)
    ],
    "coarse_figimage": lambda ax: ax.figure.figimage(np.kron(COARSE, np.ones((99, 99))), 200, 400),
}

def make(name):
    fig = plt.figure(figsize=(4, 4), dpi=250)
    ax = fig.add_axes((0, 0, 1, 1))
    ax.axis("off")
    (FINE_CASES | COARSE_CASES)[name](ax)
    ax.set(xlim=(0, 1), ylim=(0, 1))
    return fig

if __name__ == "__main__":
    for name in FINE_CASES | COARSE_CASES:
        make(name).savefig(name)
        plt.close()
"""
FINE = ["plain", "turned", "inset", "two", "long", "boxed", "figimage", "mesh"]
COARSE = ["flipped", "lower", "skewed", "clipped", "beyond", "huge", "masked", "alphas", "layered"]
COARSE += ["coarse_figimage"]
PPI = 300


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Each figure is drawn 4 in wide, and printed 1 in wide on a page of its own."""
    paper = Paper(tmp_path_factory.mktemp("pixels"))
    slots = "".join(f"\\input{{figs/{name}.pgf}}\\newpage\n" for name in FINE + COARSE)
    paper.manuscript(body=slots, preamble=PAGE)
    script = paper.script("images", SCRIPT)
    paper.run()
    return paper.typeset(), runpy.run_path(str(script))["make"]


@pytest.mark.parametrize("name", FINE)
def test_every_one_pixel_spot_is_in_the_pdf(built, name):
    page = pypdfium2.PdfDocument(built[0].path)[FINE.index(name)]
    spots = 0
    for image in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
        red = np.asarray(image.get_bitmap().to_pil().convert("RGB"))[..., 0] == 255
        green = np.asarray(image.get_bitmap().to_pil().convert("RGB"))[..., 1] == 255
        spots += ndimage.label(red & ~green)[1]
    assert spots == 400


def by_poppler(pdf, page):
    pages = ["-f", str(page + 1), "-l", str(page + 1)]
    picture = subprocess.check_output(["pdftoppm", "-r", str(PPI), *pages, pdf.path])
    return np.asarray(Image.open(io.BytesIO(picture)))


@pytest.mark.parametrize("name", COARSE)
def test_cells_are_sharp_and_where_agg_draws_them(built, name):
    pdf, make = built
    figure = make(name)
    figure.savefig(memory := io.BytesIO(), format="png")
    plt.close(figure)
    wanted = np.asarray(Image.open(memory).convert("RGB").resize((PPI, PPI), Image.NEAREST))
    # Only within 3 pixels of a cell's edge may the colours differ.
    is_flat = ndimage.maximum_filter(wanted, (7, 7, 1)) == ndimage.minimum_filter(wanted, (7, 7, 1))
    inside = is_flat.all(axis=2)
    inside[:2] = inside[-2:] = inside[:, :2] = inside[:, -2:] = False
    assert len(np.unique(wanted[inside], axis=0)) >= 4
    page = len(FINE) + COARSE.index(name)
    for ours in (pdf.pixels(page, ppi=PPI), by_poppler(pdf, page)):
        assert np.abs(ours[:PPI, :PPI].astype(int) - wanted)[inside].max() <= 4
