"""How numbers, text and whole frames are printed in the manuscript.

`numbers` rounds and spells one number, and `manuscript_text` turns one string into TeX. `units`
takes ufloats and quantities apart. Published values need only those three, and so no pandas.

A table is made in four steps. `frame` takes the author's frame or Styler apart into labels, headers
and columns. `cells` prints each column, with the same digits all the way down. `grid` applies the
arguments of `pgfpress.table`, and collects the cells. `tabular` writes them as TeX. For fitted
models, `regression` takes the place of the first three steps.
"""
