"""Tests that a figure in a paper says what its script drew.

`scripts` composes an ordinary matplotlib script from a seed and the stock in `plots` and `extras`.
The script gives each part of its figure a colour of its own, and `parts` says what each colour is.
`batch` draws the script twice: with plain matplotlib, and with pgfpress and TeX. `page` reads the
shapes and text of both PDFs, and `compare` and `ticks` say where their meaning differs.

pgfpress has a guard of its own for this. Nothing here imports it, so each can catch the other out.
"""
