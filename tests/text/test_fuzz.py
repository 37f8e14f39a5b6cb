import pytest

from pgfpress.text.glyphs import Glyphs
from tools import fuzz_labels


def test_the_parser_writes_only_harmless_tex():
    fuzz_labels.fuzz(1500, seeded=True)


def test_the_fuzzer_notices_a_character_that_slips_through(monkeypatch):
    monkeypatch.setattr(Glyphs, "text", lambda self, cluster: cluster)
    with pytest.raises(AssertionError):
        fuzz_labels.check("50%")
