"""What a figure is fitted to."""

from __future__ import annotations

from dataclasses import dataclass

from pgfpress.layout.siblings import AgreedLayout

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
    agreed: AgreedLayout | None = None

    @property
    def is_as_drawn(self) -> bool:
        """Whether the figure goes into the paper just as its script drew it for this place."""
        return self.is_designed and self.has_own_text

    @property
    def usual_text(self) -> float:
        """The size that most of the figure's text should have."""
        return min(max(self.caption_text, self.least_text), self.greatest_text)
