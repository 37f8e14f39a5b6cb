"""A matplotlib backend that writes compact PGF, with text measured by the manuscript.

matplotlib loads `canvas`, and draws a figure on one of three renderers. The measuring one only
answers how large a label is, from `text_metrics`. The tracing one also notes where text and lines
fall, for fitting. The one in `renderer` makes a `picture`: `geometry` turns paths into PDF
operators, `text_placement` places each label as one box, and `draw_order` moves dense drawing into
sidecar files. `writer` turns the picture into the body of a .pgf file.
"""
