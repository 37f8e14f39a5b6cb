"""The paper in ordinary LaTeX, for `export plain` and for arXiv's archive.

Converters such as LaTeXML and pandoc cannot run the macros in generated files. So the sources are
rewritten: a figure becomes an \\includegraphics of its own PDF (`figures`), a table a tabular
(`tables`), and a value its digits (`values`). `rewrite` applies these to the paper's files and
compiles the result. An item whose plain form would change a page stays as it was generated, and
is named. `write` is the command.

Text is decoded as Latin-1 here, so that any encoding passes through unchanged.
"""
