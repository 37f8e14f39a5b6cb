"""Skips listing each artist's properties for `help`, which is half of the import of pyplot."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from matplotlib import artist, cbook

from pgfpress.mpl_boundary import required


@contextlib.contextmanager
def without_property_tables() -> Iterator[None]:
    """Classes that are defined inside keep their prose, and a `set` that takes any keyword."""
    override = getattr(cbook, "_setattr_cm", None)  # `required.check` can only come later
    if override is None or not required.is_tested_release():
        yield
        return
    skip = classmethod(lambda cls: None)
    with (
        override(artist, kwdoc=lambda artist: ""),
        override(artist.Artist, _update_set_signature_and_docstring=skip),
    ):
        yield
