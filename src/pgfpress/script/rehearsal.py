"""What a script's process does while it waits under `watch`.

The first figure in a process pays for late imports and empty caches. A forked process also pays
for each page of memory that it is the first to touch.
"""

from __future__ import annotations

import contextlib
import gc
import io
import sys
import warnings

import matplotlib as mpl
from matplotlib.figure import Figure


def rehearse() -> None:
    """A failure here costs only time, so it must not cost the script that follows."""
    with mpl.rc_context(), warnings.catch_warnings(action="ignore"), contextlib.suppress(Exception):
        mpl.rcdefaults()
        _draw()
        if "pandas" in sys.modules:
            _summarise()
    gc.collect()  # this touches the inherited objects, and frees memory for the script to use


def _draw() -> None:
    figure = Figure(layout="constrained")
    for axes in figure.subplots(2, 3).flat:
        axes.errorbar([1, 2], [1, 2], [1, 1], marker="o", label="a")
        axes.fill_between([1, 2], [1, 2])
        axes.bar([1], [1])
        axes.legend()
    figure.draw_without_rendering()


def _summarise() -> None:
    import pandas as pd

    rows = pd.DataFrame({"name": ["a", "a", "b"], "x": [1.0, 2.0, None]})
    if "pyarrow.parquet" in sys.modules:
        import pyarrow as pa
        import pyarrow.parquet as pq

        stream = io.BytesIO()
        pq.write_table(pa.table({"name": ["a"], "x": [1.0]}), stream)
        pq.ParquetFile(stream, pre_buffer=False).read(use_threads=False)
    for key in ("name", "x"):
        rows[rows["name"] == "a"].dropna().groupby(key)["x"].agg(["mean", "sem", "size"])
