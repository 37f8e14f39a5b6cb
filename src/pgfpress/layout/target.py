"""What a figure is fitted to, and what fitting reports. A build reads this without matplotlib."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pgfpress.layout.policy import Repair
from pgfpress.layout.siblings import AgreedLayout, Proposal

STOCK_TEXT = 10.0  # matplotlib's default size


@dataclass(frozen=True)
class Target:
    """Widths and heights are inches on paper, and sizes of text are points."""

    fit: str  # auto, exact or scale
    width: float
    height: float | None  # if the script fixed it; otherwise the figure's own shape gives it
    tallest: float
    caption_text: float
    least_text: float
    greatest_text: float
    greatest_note: float  # large notes, such as watermarks, yield only to a journal's rule
    is_designed: bool  # `pgfpress.panels` made the figure at this very width
    has_own_text: bool  # no text is at a default size that the caption's would replace
    has_text_size: bool = False  # the author has set `caption_text`, and it holds for all text
    without: frozenset[Repair] = frozenset()
    agreed: AgreedLayout | None = None

    @property
    def is_as_drawn(self) -> bool:
        """Whether the figure goes into the paper just as its script drew it for this place."""
        return self.is_designed and self.has_own_text and not self.has_text_size

    @property
    def usual_text(self) -> float:
        """The size that most of the figure's text should have."""
        return min(max(self.caption_text, self.least_text), self.greatest_text)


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
