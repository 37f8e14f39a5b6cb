"""Skips listing each artist's properties for `help`, which is a good share of the import."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from matplotlib import artist, cbook


@contextlib.contextmanager
def without_property_tables() -> Iterator[None]:
    """Classes that are defined inside keep their prose, and a `set` that takes any keyword."""
    override: Any = cbook._setattr_cm
    skip = classmethod(lambda cls: None)
    with (
        override(artist, kwdoc=lambda artist: ""),
        override(artist.Artist, _update_set_signature_and_docstring=skip),
    ):
        yield
