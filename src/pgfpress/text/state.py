"""Marks the labels that may have state, such as an acronym. probe/label_state.py measures them."""

from __future__ import annotations

import re
from collections.abc import Collection

from pgfpress.text import commands
from pgfpress.text.glyphs import symbols

# One of these starts the TeX that is sent for measuring.
WATCHED = "\\pgfpress@watched"  # whatever the label changes is undone
CHANGES = "\\pgfpress@changes"  # the same, but the answer is 1 pt wide if it changed anything
PRINTED = "\\pgfpress@printed"  # the labels with state that a figure prints, in order

_COMMAND = re.compile(r"\\([A-Za-z@]+)")
# A local class may define these too.
_FONT_COMMANDS = commands.SWITCHES | commands.STYLES | {"hbox", "fontfamily", "selectfont"}


def may_have_state(tex: str, own: Collection[str]) -> bool:
    """Whether TeX that we wrote has one of the manuscript's `own` commands, or a citation.

    Some styles name all the authors of a work only the first time.
    """
    names = set(_COMMAND.findall(tex)) - _FONT_COMMANDS
    return any(name in own or "cite" in name for name in names)


def has_unknown_commands(source: str) -> bool:
    """Whether a label under `usetex` has a command that is not known to be without state."""
    names = set(_COMMAND.findall(source)) - _FONT_COMMANDS - commands.MATHS - commands.OLD_FONTS
    names -= commands.CODED | commands.KEYED  # `may_have_state` finds the citations
    names -= {"mathdefault", "text", "sin", "cos", "tan", "log", "ln", "exp", "min", "max"}
    return not names <= symbols().keys()
