"""Imports pandas in the fork server, without the work that pyarrow does only for `help`."""

import contextlib
import importlib
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def _without_option_lists() -> Iterator[None]:
    """pyarrow parses a docstring for each of its compute functions, to copy its options."""
    try:
        scraper: Any = importlib.import_module("pyarrow.vendored.docscrape")
        parse, empty = scraper.NumpyDocString, scraper.NumpyDocString("")
    except (ImportError, AttributeError):
        yield
        return
    scraper.NumpyDocString = lambda *args, **kwargs: empty
    try:
        yield
    finally:
        scraper.NumpyDocString = parse


with _without_option_lists():
    importlib.import_module("pandas")
