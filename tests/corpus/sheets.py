"""Contact sheets. Each row has matplotlib's own picture, and then the figure at each width."""

import io
import logging
import warnings

import matplotlib.pyplot as plt
import pypdfium2
from PIL import Image, ImageDraw

from corpus.catalogue import WIDTHS, sample_name, save

_PPI = 110
_OWN_WIDTH = 3.4  # inches
_GAP, _TITLE, _SHEET_HEIGHT = 10, 26, 1500  # pixels


def write_sheets(figures, measures, pdf, folder):
    """`measures` and `pdf` are what `measures.build` returned for these figures."""
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # of a missing font
    pages = dict(zip(measures, pypdfium2.PdfDocument(pdf.path), strict=True))
    width = round((_OWN_WIDTH + sum(WIDTHS)) * _PPI) + _GAP * len(WIDTHS)
    sheets, top = [], _SHEET_HEIGHT
    for figure in figures:
        row = [(figure, _own_picture(figure))]
        for inches in WIDTHS:
            name = sample_name(figure, inches)
            sample = measures[name]
            title = f"{sample['usual']} / {sample['smallest']} bp {' '.join(sample['faults'])}"
            title += "\n" + " ".join(sample["repairs"])
            box = (0, 0, round(inches * _PPI), round((sample["height"] - 1) / 72 * _PPI))
            row.append((title, _picture(pages[name], _PPI / 72).crop(box)))
        height = _TITLE + max(picture.height for _, picture in row)
        if top + height > _SHEET_HEIGHT:
            sheets.append(Image.new("RGB", (width, _SHEET_HEIGHT), "gainsboro"))
            top = 0
        left = 0
        for title, picture in row:
            ImageDraw.Draw(sheets[-1]).text((left + 2, top), title, fill="darkred", spacing=1)
            sheets[-1].paste(picture, (left, top + _TITLE))
            left += picture.width + _GAP
        top += height + _GAP
    for number, sheet in enumerate(sheets, 1):
        sheet.save(folder / f"sheet-{number:02}.png")


def _own_picture(figure):
    stream = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), plt.rc_context({"savefig.format": "pdf"}):
        save(figure, stream)
    page = pypdfium2.PdfDocument(stream.getvalue())[0]
    return _picture(page, _OWN_WIDTH * _PPI / max(page.get_size()))


def _picture(page, scale):
    return page.render(scale=2 * scale).to_pil().convert("RGB").reduce(2)
