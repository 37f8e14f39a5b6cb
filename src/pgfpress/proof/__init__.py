"""Checks the figures as they will be printed, and shows them: `check` and `proof`.

`isolation_cache` gets each figure as a PDF of its own, and typesets only those that may have
changed. `review` runs every check on them, with `print_checks` for what only the PDF can show.
`entries` gathers what is said about each figure and table, and `compare` adds what `revision`
finds. `write` turns the entries into proofs.pdf (`sheets`) and index.html (`web_page`).
"""
