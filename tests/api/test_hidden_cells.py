"""Source data give the number behind a rounding, and not the one behind a bound or a band."""

import pytest

from pgfpress.tables.grid import _hides


@pytest.mark.parametrize(
    ("printed", "value"),
    [("<5", 3), ("30–39", 30), ("30", 37), ("30s", 30), ("90+", 90), ("*", 2), ("0", 3), ("5", 4)],
)
def test_hidden(printed, value):
    assert _hides(printed, value)


@pytest.mark.parametrize(
    ("printed", "value"),
    [("1,204", 1204), ("−0.53***", -0.534), ("12.3%", 0.1234), ("$1.2M", 1.23e6), ("0.00", 0.001)],
)
def test_only_rounded(printed, value):
    assert not _hides(printed, value)
