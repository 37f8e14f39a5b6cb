"""The facts about a drawn figure that are kept for checks and proofs."""

from __future__ import annotations

from typing import Any

from pgfpress.backend.render import Drawn


def survey(drawn: Drawn) -> dict[str, Any]:
    """JSON. Lengths are bp from the figure's lower left."""
    return {"texts": [{"text": t.text, "size": t.size, "corners": t.corners} for t in drawn.texts]}
