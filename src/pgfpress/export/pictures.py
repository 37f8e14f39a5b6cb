"""`export figures`: each figure as a picture of its own, for Word and for slides."""

from __future__ import annotations

from pathlib import Path

from pgfpress import files
from pgfpress.build.plan import Plan
from pgfpress.export.figures import files_of, redraw, shown_in, verifiable
from pgfpress.export.folder import Folder, Messages
from pgfpress.export.formats import as_picture, size_note
from pgfpress.isolation.isolate import isolate


def export_figures(
    plan: Plan, out: Path, kind: str, width: float | None, messages: Messages
) -> None:
    """With a `width`, in TeX points, each script runs again, so that no text is scaled."""
    folder = Folder(plan.project, out, "figures")
    shown = shown_in(plan.states)
    runnable = verifiable(plan, shown) if width else []
    for figure in shown:
        if width and figure not in runnable:
            messages.warn(f"{figure.name} keeps its width, since its raw data is not here")
    widths = {figure.name: width for figure in runnable if width}
    outputs = redraw(plan, runnable, widths=widths)
    pdfs: dict[str, bytes] = {}
    with files.scratch() as scratch:
        for document in dict.fromkeys(figure.document for figure in shown):
            names = [figure.name for figure in shown if figure.document == document]
            redrawn = files_of([outputs[name] for name in names if name in outputs])
            isolated = isolate(plan.project, document, scratch, redrawn, spares=())
            pdfs |= {name: isolated[name].read_bytes() for name in names}
    contents = {f"{name}.{kind}": as_picture(pdf, kind, name) for name, pdf in pdfs.items()}
    folder.fill(contents, messages.warn)
    for name, pdf in pdfs.items():
        messages.say(f"wrote {out / f'{name}.{kind}'}{size_note(pdf)}")
