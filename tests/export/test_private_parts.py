"""What the arXiv archive leaves out of sources and pictures, without running TeX."""

import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image, PngImagePlugin
from pypdf import PdfWriter
from pypdf.generic import NameObject, TextStringObject

from pgfpress.export import arxiv_private
from pgfpress.export.picture_metadata import without_metadata
from pgfpress.pdf import same_pixels


@pytest.mark.parametrize(
    "source",
    [
        r"\newif\ifnotes \ifnotes secret \ifx ab\else secret\fi \else shown \fi",
        r"\newif\ifnotes\notestrue\notesfalse \ifnotes{secret}\fi shown",
        r"\newif\iffinal\finaltrue \iffinal shown \else secret \fi \unless\iffinal secret\fi",
        r"\newif\ifa\newif\ifb \ifa\bfalse\else\btrue\fi \ifb shown\else secret\fi",
        r"\newif\ifnotes\newcommand\draft{\notestrue} \ifnotes secret\fi shown",
        r"\newif\ifnotes \ifnotes secret\fi \notestrue shown",
        r"\ifdefined\notes A secret note here.\fi shown",
        r"\def\final{} \ifdefined\final shown\else A secret note here.\fi",
        r"\newtoggle{long}\toggletrue{long} \iftoggle{long}{shown}{secret}",
        r"\newboolean{n}\setboolean{n}{false} \ifthenelse{\boolean{n}}{secret}{shown}",
        "\\excludecomment{aside}\n\\begin{aside}\nsecret\n\\end{aside}\nshown",
    ],
)
def test_text_that_a_switch_turns_off(source):
    members = {"main.tex": source.encode()}
    for name in arxiv_private.switch_names(members):
        members = arxiv_private.without_switched_text(members, name)
    assert b"shown" in members["main.tex"] and b"secret" not in members["main.tex"]


def saved(save, *args, **options):
    stream = io.BytesIO()
    save(stream, *args, **options)
    return stream.getvalue()


def test_pictures_lose_their_metadata_and_nothing_else():
    image, figure = Image.effect_noise((9, 9), 50), Figure()
    figure.subplots().plot([1, 3, 2])
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif.update({315: "secret", 282: 300, 283: 300})
    text.add_text("Author", "secret")
    pdf = PdfWriter(io.BytesIO(saved(figure.savefig, format="pdf")))
    pdf.add_metadata({"/Author": "secret"})
    pdf.pages[0][NameObject("/PieceInfo")] = TextStringObject("secret")
    before = {
        "a.png": saved(image.save, "png", pnginfo=text, exif=exif),
        "a.JPG": saved(image.save, "jpeg", exif=exif, comment="secret"),
        "a.pdf": saved(pdf.write),
        "a.eps": b"%!PS-Adobe-3.0 EPSF-3.0\n%%For: secret\n%%BoundingBox: 0 0 5 5\n",
        "damaged.jpg": b"secret",
    }
    assert all(b"secret" in content for content in before.values())
    said = []
    after = without_metadata(before, said.append)
    assert [name for name in after if b"secret" in after[name]] == ["damaged.jpg"]
    assert [line.split()[0] for line in said] == ["damaged.jpg"]
    assert same_pixels(before["a.pdf"], after["a.pdf"], 50)
    for name in ("a.png", "a.JPG"):
        assert np.array_equal(*(Image.open(io.BytesIO(each[name])) for each in (before, after)))
    assert dict(Image.open(io.BytesIO(after["a.JPG"])).getexif()) == {282: 300, 283: 300}
