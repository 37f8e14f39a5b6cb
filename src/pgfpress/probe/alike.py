"""Which labels have the same size at several slots, so that one measurement serves them all."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable

from pgfpress.probe.model import Slot
from pgfpress.probe.tex_session import lasts
from pgfpress.text import commands

_COMMAND = re.compile(r"\\([A-Za-z@]+)")
# Every label has some of these. A local class may define them too, but does so once and for all.
_FONT_COMMANDS = commands.SWITCHES | {"hbox", "fontfamily", "selectfont"}
# Under `usetex` a label may hold any command. These show a counter, a length or a first use.
_BY_PLACE = re.compile(
    r"the(?!ta$|refore$).*|value|arabic|[aA]lph|[rR]oman|.*width|hsize|.*ref|.*cite.*|"
    r"[gG]ls.*|[aA]c[sflp]{0,2}|.*mark"
)


def setting(slot: Slot) -> Hashable:
    """All of a slot that a label's size depends on, if `is_same_everywhere` holds for the label."""
    return slot.encoding, tuple(slot.families.items()), slot.context, slot.spacing


def is_same_everywhere(tex: str, own_macros: Collection[str]) -> bool:
    """Whether a label selects its own font, and uses no command that varies along a manuscript.

    Each later probe measures the label again at its own slot, and so corrects a wrong answer.
    """
    if not tex.startswith(("\\pgfpress@font{", "\\ifdefined\\")) or lasts(tex):
        return False
    return not any(
        name in own_macros
        or name in commands.KEYED
        or name in commands.CODED
        or _BY_PLACE.fullmatch(name)
        for name in set(_COMMAND.findall(tex)) - _FONT_COMMANDS
    )
