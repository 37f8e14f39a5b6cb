"""A feature of matplotlib's drawing is written, or it is an error that names it."""

import pytest

from pgfpress.backend import features
from support import Paper

pytestmark = pytest.mark.xdist_group("features")
# It gives matplotlib a setting and a renderer's method that pgfpress has never heard of.
SCRIPT = """
from matplotlib import patheffects
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_pdf import RendererPdf

start, copy = GraphicsContextBase.__init__, GraphicsContextBase.copy_properties
set_clip = plt.Artist._set_gc_clip
GraphicsContextBase.__init__ = lambda gc: (start(gc), setattr(gc, "_glow", "off"))[0]
GraphicsContextBase.copy_properties = lambda gc, of: (copy(gc, of), setattr(gc, "_glow", of._glow))
plt.Artist._set_gc_clip = lambda a, gc: (
    set_clip(a, gc), setattr(gc, "_glow", getattr(a, "glow", "off"))
)
RendererBase.open_layer = RendererBase.open_nothing = lambda renderer: None
RendererPdf.open_layer = lambda renderer: None

class Caller(plt.Artist):
    def draw(self, renderer):
        getattr(renderer, self.get_label())()

def calling(ax, method):
    ax.add_artist(Caller()).set_label(method)

def glowing(artist):
    artist.glow = "on"

def effect(ax, effect):
    ax.text(0.2, 0.5, "Word", path_effects=[effect])

def unchanged(image, dpi):
    return image, 0, 0

def harmless(ax):
    calling(ax, "open_nothing")
    ax.plot([0, 1], gid="a", url="https://example.org", antialiased=False, snap=True)
    ax.plot([1, 0], agg_filter=unchanged, rasterized=True)
    ax.text(0.2, 0.2, "Plain", agg_filter=unchanged)
    effect(ax, patheffects.withSimplePatchShadow())
    effect(ax, patheffects.PathPatchEffect(offset=(2, 2), linestyle="--", facecolor="none"))

CASES = {
    "line": lambda ax: glowing(ax.plot([0, 1], label="treated")[0]),
    "markers": lambda ax: glowing(ax.plot([0, 1], "o")[0]),
    "scatter": lambda ax: glowing(ax.scatter(*np.random.rand(2, 5000))),
    "mesh": lambda ax: glowing(ax.pcolormesh(np.eye(3), rasterized=True)),
    "image": lambda ax: glowing(ax.imshow(np.eye(3))),
    "text": lambda ax: glowing(ax.text(0.2, 0.5, "Word")),
    "call": lambda ax: calling(ax, "open_layer"),
    "hatched": lambda ax: effect(ax, patheffects.PathPatchEffect(hatch="xx")),
    "ticked": lambda ax: effect(ax, patheffects.withTickedStroke()),
    "filtered": lambda ax: ax.text(0.2, 0.5, "Word", agg_filter=unchanged, rasterized=True),
    "harmless": harmless,
}
for name, draw in CASES.items():
    fig, ax = plt.subplots(figsize=(3.3, 1))
    ax.axis("off")
    draw(ax)
    fig.savefig(name)
"""
ERRORS = {
    "line": "the Line2D 'treated' uses glow='on'",
    "markers": "one Line2D uses glow='on'",
    "scatter": "one PathCollection uses glow='on'",
    "mesh": "one QuadMesh uses glow='on'",
    "image": "one AxesImage uses glow='on'",
    "text": "the Text 'Word' uses glow='on'",
    "call": "uses the renderer's open_layer",
    "hatched": "the Text 'Word' uses PathPatchEffect with a hatch",
    "ticked": "the Text 'Word' uses withTickedStroke with another outline",
    "filtered": "the Text 'Word' uses an agg_filter",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    paper = Paper(tmp_path_factory.mktemp("features"))
    paper.manuscript(*ERRORS, "harmless")
    paper.script("features", SCRIPT)
    return paper.run(code=1).splitlines()


@pytest.mark.parametrize("name", ERRORS)
def test_a_feature_that_is_not_written_is_an_error(built, name):
    (error,) = (line for line in built if line.startswith(f"error: {name}: figsrc/features.py:"))
    assert ERRORS[name] in error


def test_defaults_and_what_any_pdf_ignores_are_no_errors(built):
    assert sum(line.startswith("error") for line in built) == len(ERRORS)


def test_every_call_of_the_installed_matplotlib_is_written():
    assert features.unwritten_calls() == []
