"""What fitting did to a figure. A build reads this without loading matplotlib."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pgfpress.layout.siblings import Proposal


@dataclass(frozen=True)
class FitReport:
    zoom: float = 1.0  # by which the script's text sizes and line widths were multiplied
    repairs: tuple[str, ...] = ()
    text: float | None = None  # the usual size of text on paper, if fitting chose it
    # New faults that no repair could mend, and that the checks would not find themselves.
    unmended: tuple[str, ...] = ()
    # If the text is too small to read, the width in bp at which it would be legible.
    needed_width: float | None = None
    # Whether the script uses a layout engine or a tight box, so that no remedy suggests them.
    has_layout_engine: bool = False
    has_tight_box: bool = False
    proposal: Proposal | None = None  # what the figure would choose alone

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> FitReport:
        proposal = data.get("proposal")
        return cls(**{**data, "proposal": Proposal.from_json(proposal) if proposal else None})

    @property
    def summary(self) -> str:
        """What the build says of it. It is empty for a figure that was left as it is."""
        size = [f"fitted with text at {round(self.text, 1):g} pt"] if self.text else []
        return "; ".join([*size, *self.repairs])
