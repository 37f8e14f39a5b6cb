"""`pgfpress.table`: a frame as a table for the manuscript."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from pgfpress import generated
from pgfpress.errors import PressError
from pgfpress.script.session import Session, figure_name, for_each_document
from pgfpress.tables.manuscript_text import warn

if TYPE_CHECKING:
    import pandas as pd
    from pandas.io.formats.style import Styler

Format = str | Callable[[Any], str]
Best = Literal["max", "min"]


@for_each_document
def table(
    name: str,
    frame: pd.DataFrame | pd.Series[Any] | Styler,
    formats: Format | Mapping[Any, Format] | None = None,
    *,
    error: pd.DataFrame | pd.Series[Any] | None = None,
    best: Best | Mapping[Any, Best] | None = None,
    long: bool = False,
    latex: bool | Collection[Hashable] = False,
) -> None:
    r"""Publish a table, which the manuscript prints with ``\input{figs/NAME.tex}``.

    Several levels of columns become spanning headers, and several levels of rows become groups.
    Numbers are aligned at their decimal points.

    Parameters
    ----------
    name : str
        The file's name, without ``.tex``.
    frame : DataFrame, Series or Styler
        Its index is printed unless it only counts the rows from 0. A Styler's formats, hidden
        rows and columns, and bold, italic and underlined cells are kept.
    formats : str, callable or dict, optional
        One format for all fractional numbers, or a dictionary of formats by column. A format is
        Python's, such as ``".2f"``, or ``"p"`` for p values, or a function that returns text.
    error : DataFrame or Series, optional
        Errors to print after ±, with the labels of the table's rows and of some of its columns.
    best : {"max", "min"} or dict, optional
        Which number to print in bold, in every column or by column.
    long : bool, default False
        Break the table over pages or columns, and repeat its header. Keep it out of floats.
    latex : bool or list, default False
        Take the text of all cells, or of these columns and index levels, as LaTeX.
        Otherwise it is printed as typed.

    Returns
    -------
    None

    Examples
    --------
    >>> import pandas as pd
    >>> import pgfpress
    >>> trials = pd.DataFrame(
    ...     {"Method": ["base", "base", "ours", "ours"], "Accuracy": [90.1, 91.3, 94.2, 94.8]}
    ... )
    >>> groups = trials.groupby("Method")
    >>> pgfpress.table("accuracy", groups.mean(), error=groups.std(), best="max")
    """
    # These import pandas, which a build must not load for scripts that make no table.
    from pgfpress.tables import frame as table_frame
    from pgfpress.tables import grid as table_grid
    from pgfpress.tables.tabular import table_tex

    if not isinstance(name, str):
        raise PressError("a table's name has to be text", 'Call pgfpress.table("NAME", frame).')
    name, _ = figure_name(name)
    if f"{name}.tex".lower() == generated.VALUES:
        raise PressError("a table cannot be named 'values'", "That file holds the values.")
    session = Session.active
    if session and not session.wants(name):
        return
    try:
        data, styling = table_frame.unwrap(frame)
        is_count = table_frame.index_is_a_count(data, is_series=getattr(frame, "ndim", 2) == 1)
        with_index = not is_count or any(place < 0 for _, place in styling.texts)
        columns = table_grid.shown_columns(
            data, styling, formats, error, latex, with_index=with_index
        )
        grid = table_grid.make_grid(
            name, data, styling, columns, best, "raw" if latex is True else "label"
        )
    except PressError as fault:
        raise PressError(f"table {name}: {fault.cause}", fault.remedy) from None
    if styling.left_out:
        warn(
            f"table {name}: its Styler's {' and '.join(styling.left_out)} cannot be printed. "
            'Use bold, italic or underline, as in highlight_max(props="font-weight: bold").'
        )
    if session:
        table_grid.advise(session, name, data, columns)
        extra = table_grid.source_data(grid, columns) if session.job.extract else None
        session.add(name, ".tex", table_tex(grid, long=long), None, extra=extra)
