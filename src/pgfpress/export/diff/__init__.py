"""`pgfpress diff`: the paper with its changes since a git revision marked.

latexdiff marks the text. It sees only source, so values are respelled for it (`text`), while
generated tables (`tables`) and pictures (`pictures`) are marked here, where `revision` finds
them changed. `write` joins the parts.
"""
