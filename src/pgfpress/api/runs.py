"""`pgfpress.runs`: many runs' results as one frame."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pgfpress.api.inputs import current_project
from pgfpress.errors import PressError

if TYPE_CHECKING:
    import pandas as pd


def runs(pattern: str | os.PathLike[str], *numeric: str, text: Sequence[str] = ()) -> pd.DataFrame:
    """Read every run that matches a pattern into one frame.

    A run that is added, changed or removed rebuilds the script. A group that has fewer runs than
    the others gets a warning.

    Parameters
    ----------
    pattern : str
        A glob pattern inside ``results/``. It matches the runs' folders, as ``"*/seed*"`` does,
        or their tables, as ``"*/seed*/eval.jsonl"`` does.
    *numeric : str
        The columns to read as numbers. With no column named, all are read.
    text : list of str, optional
        The columns to read as text.

    Returns
    -------
    pandas.DataFrame
        The rows of all the tables. Before their own columns come ``run`` (the folder),
        ``run_group`` (what the run is a repeat of) and each setting, under its dotted key.

    Examples
    --------
    >>> import pgfpress
    >>> pgfpress.runs("grow*")["run"].unique().tolist()
    ['growth']
    """
    from pgfpress.data.runs import read_runs

    if not isinstance(pattern, str | os.PathLike):
        cause = f"the pattern of runs is a {type(pattern).__name__}, not text"
        raise PressError(cause, 'Give one pattern, such as "*/seed*".')
    texts = (text,) if isinstance(text, str) else tuple(text)
    return read_runs(current_project().results, os.fspath(pattern), numeric, texts)
