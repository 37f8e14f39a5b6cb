"""Takes each generated figure and table out of the real manuscript, as a PDF of its own.

A figure's file is only instructions to TeX, so nothing short of the manuscript shows how it will
print. `isolate` runs the manuscript with isolate.tex, which sets each generated file where it is
input and ships it as a separate page. Such a page, with what TeX said about it, is a *piece*
(`pieces`). `printed` reads the glyphs, strokes and images on it. Checks, proofs, exports, previews
and comparisons with a revision all start from pieces.
"""
