import numpy as np
import pytest
from PIL import Image

import _montage
from pgfpress import Bundle, PressError


def bundle(folder, pixels, settings=""):
    Image.fromarray(pixels).save(folder / "mnist_montage.png")
    if settings:
        (folder / "config.yaml").write_text(settings)
    return Bundle(folder)


def test_the_authors_title_and_labels_are_cropped_by_default(tmp_path):
    pixels = np.full((510, 400), 255, np.uint8)
    pixels[60:, 68:] = 7
    montage = _montage.read(bundle(tmp_path, pixels))
    assert montage.pixels.shape == (450, 332)
    assert (montage.pixels == 7).all()
    assert montage.centres == [41.5, 131.5, 222, 312.5, 402.5]
    assert montage.generations == [0, 4, 8, 12, 15]


def test_settings_describe_another_picture_which_may_have_16_bits(tmp_path):
    settings = "crop: {top: 10, left: 0}\nrow_centres: [15, 25]\nrow_generations: [0, 30]"
    montage = _montage.read(bundle(tmp_path, np.full((30, 40), 0x8000, np.uint16), settings))
    assert montage.pixels.shape == (20, 40)
    assert (montage.pixels == 0x80).all()
    assert (montage.centres, montage.generations) == ([5, 15], [0, 30])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("row_generations: [0, 1]", "5 row_centres but 2 row_generations"),
        ("crop: {left: 400}", "400 × 510 px"),
        ("crop: {top: 200}", "no row is at 101.5"),
        ("row_centres: 1, 2", "not a list of numbers"),
    ],
)
def test_settings_that_do_not_fit_the_picture_are_refused(tmp_path, settings, message):
    with pytest.raises(PressError, match=message):
        _montage.read(bundle(tmp_path, np.zeros((510, 400), np.uint8), settings))


def test_a_file_that_is_no_picture_is_named(tmp_path):
    (tmp_path / "mnist_montage.png").write_text("version https://git-lfs")
    with pytest.raises(PressError, match=r"mnist_montage\.png: cannot be read as a picture"):
        _montage.read(Bundle(tmp_path))
