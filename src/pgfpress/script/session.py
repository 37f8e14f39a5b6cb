"""The running script's link to the manuscript. It takes what the script saves and publishes."""

from __future__ import annotations

import os
import sys
import weakref
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from matplotlib.figure import Figure

from pgfpress import files, generated
from pgfpress.backend.text_metrics import OwnMetrics, TextMetrics
from pgfpress.errors import PressError
from pgfpress.layout.sizes import PT_PER_INCH, SizeRequest, request_for
from pgfpress.probe.in_slot import in_slot
from pgfpress.probe.model import END, Slot, placement
from pgfpress.script import names, resaving
from pgfpress.script.first_guesses import FirstGuesses
from pgfpress.script.job import Job, Output, Result
from pgfpress.script.names import SavedFigure
from pgfpress.script.names import figure_name as figure_name
from pgfpress.script.render_figure import Destination, render_figure
from pgfpress.tex import prelude
from pgfpress.tex.box import PT_PER_BP, Box
from pgfpress.text.glyphs import LabelError
from pgfpress.text.state import PRINTED
from pgfpress.text.typesetter import Typesetter
from pgfpress.tracking import places


class Session:
    active: ClassVar[Session | None] = None  # a process runs one script

    def __init__(
        self, job: Job, measure: Callable[[str, str], Box], *, can_run_again: bool = False
    ) -> None:
        """`measure` takes a slot's name and a label's TeX. Only a build `can_run_again`."""
        self.job = job
        self.can_run_again = can_run_again
        self.result = Result()
        self.source = files.relative(job.script, job.project.root)
        self.saves = 0  # it grows whenever the script hands over a figure or a table
        self._measure = measure
        self._metrics: dict[str, TextMetrics] = {}
        self._own_metrics: dict[str, TextMetrics] = {}
        self._measuring_in = job.home
        self._saved: dict[str, SavedFigure] = {}  # by folded name
        self._figures: weakref.WeakSet[Figure] = weakref.WeakSet()
        self._guesses = FirstGuesses(job)
        self._process = os.getpid()

    @property
    def metrics(self) -> TextMetrics:
        """Measures text at the slot of the figure that is being saved, or else at `job.home`."""
        if self._measuring_in not in self._metrics:
            slot = self.job.probe.slot(self._measuring_in)
            assert slot is not None
            self.depend_on_slot(slot.name)
            self._metrics[slot.name] = TextMetrics(self._typesetter(slot), self.note)
        return self._metrics[self._measuring_in]

    def metrics_for(self, figure: Figure) -> TextMetrics:
        """The metrics that a script sees: matplotlib's, unless it asks for the figure's size."""
        if request_for(figure) is not SizeRequest.DEFAULT:
            return self.metrics
        if self._measuring_in not in self._own_metrics:
            self._own_metrics[self._measuring_in] = OwnMetrics(self.metrics.typesetter)
        return self._own_metrics[self._measuring_in]

    def require_own_process(self) -> None:
        """Refuse to go on in a forked copy of the script, whose work would be lost with it."""
        if os.getpid() != self._process:
            raise RuntimeError(
                "figures and values cannot be made in a process that the script starts; "
                "compute there, and draw in the script itself"
            )

    def note(self, text: str) -> None:
        if text not in self.result.notes:
            self.result.notes.append(text)

    def warn(self, text: str) -> None:
        if text not in self.result.warnings:
            self.result.warnings.append(text)

    def depend_on_slot(self, name: str, height: float | None = None) -> None:
        """Have the script run again if the place of `name` changes. `height` is as drawn, in pt."""
        if height is not None or name not in self.result.slots:
            self.result.slots[name] = placement(name, self.job.probe, self.job.elsewhere, height)

    def is_input(self, name: str) -> bool:
        """Whether any document inputs a figure or table of this name."""
        return name in self.job.elsewhere or name in self.job.probe.names()

    def start_size(self, figure: Figure, request: SizeRequest) -> tuple[float, float]:
        """The size in inches at which a new figure of panels will later be drawn."""
        own = (figure.get_figwidth(), figure.get_figheight())
        if (slot := self._guesses.slot_for(figure)) is None:
            return request.inches(None, own)
        forced = self.job.widths.get(slot.name)
        room = slot.width_for(own[0] * PT_PER_INCH, own[1] * PT_PER_INCH) / PT_PER_INCH
        return request.inches(room, own, forced and forced / PT_PER_INCH)

    def save(self, figure: Figure, name: str, path: str, options: Mapping[str, Any]) -> None:
        """Draw a figure for the paper. `path` and `options` are what savefig was given."""
        self.require_own_process()
        self.saves += 1
        self._figures.add(figure)
        if not self.is_input(name) and self.job.project.skips_unused:
            self.depend_on_slot(name)
            return
        saved = SavedFigure.of(figure, name, path)
        try:
            earlier = self._take_name(saved)
            saved.options = options
            if earlier and earlier.state == resaving.figure_state(figure):
                saved.options = resaving.combined(earlier.options, options)
                saved.checksums |= earlier.checksums
                output = self.result.outputs.get(name)
                has_images = bool(output and output.sidecars)
                if resaving.draw_alike(earlier.options, saved.options, has_images=has_images):
                    return
            self._guesses.saved(figure, name)
            if slot := self.enter(name):
                self._draw(figure, name, slot, saved.options)
                saved.checksums.add(names.checksum(figure))
        except PressError as error:
            self.fail(error, name)
        finally:
            self.leave()

    def remember_state(self, figure: Figure, name: str) -> None:
        """Call this as savefig returns. If the figure stays as it is, it is not drawn again."""
        if saved := self._saved.get(files.folded(name)):
            saved.state = resaving.figure_state(figure)

    def was_saved(self, figure: Figure) -> bool:
        return figure in self._figures

    def has_changed(self, figure: Figure, name: str) -> bool:
        """Whether a figure differs from what was saved under this name."""
        saved = self._saved.get(files.folded(name))
        return saved is not None and names.checksum(figure) not in saved.checksums

    def enter(self, name: str) -> Slot | None:
        """Measure in this figure's slot until `leave`. None means that this run leaves it out."""
        job = self.job
        self.depend_on_slot(name)
        if name in job.elsewhere and not self.can_run_again:
            self.note(f"only another document inputs {name}, so it is left for a build to draw")
        if not self.wants(name) or (job.only is not None and name not in job.only):
            return None
        slot = job.probe.slot(name) or job.probe.slot(END)
        if slot is None:
            assert job.probe.stopped is not None
            cause, remedy, file, line = job.probe.stopped
            raise PressError(f"its place is unknown. {cause}", remedy, file=file, line=line)
        self._measuring_in = slot.name
        return slot

    def leave(self) -> None:
        self._measuring_in = self.job.home

    def wants(self, name: str) -> bool:
        """Note that the script makes `name`, and say whether this document gets it."""
        self.saves += 1
        if name not in self.result.saved:
            self.result.saved.append(name)
        job = self.job
        is_paper = job.document == job.project.paper
        return name in job.probe.names() or (is_paper and name not in job.elsewhere)

    def add(self, name: str, suffix: str, body: str, slot: Slot | None, **rest: Any) -> None:
        """Keep a generated file. With a slot, it warns in TeX's log when that slot changes."""
        if slot:
            facts = rest.get("facts")
            body = in_slot(body, name, slot, facts.description if facts else "")
        content = generated.stamp(prelude.enclose(body), self.source, rest.get("sidecars", ()))
        for other in self.result.outputs.values():
            is_again = other.filename == name + suffix
            is_again &= suffix == ".pgf" or other.content == content  # `save` judges figures
            if files.folded(other.name) == files.folded(name) and not is_again:
                cause = f"two different figures or tables are named {name}"
                raise PressError(cause, "Rename one of them.")
        self.result.outputs[name] = Output(name, name + suffix, content, **rest)

    def fail(self, error: PressError, figure: str) -> None:
        """Keep an error in one figure, and let the script go on to its others."""
        error.figure = error.figure or figure
        if error.file is None:
            error.file, error.line = places.caller(sys._getframe())
        self.result.errors.append(error)

    def refuse(self, figure: str, label: str, refusal: LabelError) -> None:
        """Keep the error in a label, placed at the line that spells the label."""
        cause, remedy = refusal.args
        shown = label if len(label) <= 80 else label[:77] + "…"
        file, line = places.of_text(label, sys._getframe())
        error = PressError(f"label {places.quoted(shown)}: {cause}", remedy, file=file, line=line)
        self.fail(error, figure)

    def conclude(self) -> Result:
        result = self.result
        for metrics in self._metrics.values():
            result.macros |= metrics.typesetter.asked
            result.live |= metrics.typesetter.live
        for saved in self._saved.values():
            if output := result.outputs.get(saved.name):
                result.outputs[saved.name] = replace(output, paths=tuple(saved.paths))
        if self.can_run_again and result.completed:
            has_measured = self.job.home in result.boxes
            result.repeat_with |= self._guesses.corrections(has_measured=has_measured)
        return result

    def _take_name(self, later: SavedFigure) -> SavedFigure | None:
        """Give the name to this save of a figure, and return the save that had it."""
        earlier = self._saved.get(files.folded(later.name))
        if earlier and earlier.is_same_as(later):
            later.paths = list(dict.fromkeys([*earlier.paths, later.path]))
        elif earlier:
            self._clash(earlier, later)
        self._saved[files.folded(later.name)] = later
        return earlier

    def _clash(self, earlier: SavedFigure, later: SavedFigure) -> None:
        job = self.job
        first, second = (files.shown(each.path, job.project.root) for each in (earlier, later))
        cause = f"two different figures are saved as {first}"
        cause += f" and {second}, which give one name" if first != second else ""
        # Notebooks redraw a figure as a matter of course, and an adopted script did so before.
        overwrites = job.script.suffix == ".ipynb" or job.project.skips_unused
        is_harmless = overwrites and later.path in earlier.paths
        is_harmless |= earlier.name == later.name and not self.is_input(later.name)
        if not is_harmless:
            remedy = "Give each a file name of its own; its folder and format do not count."
            raise PressError(cause, remedy)
        self.warn(f"{cause}; the later counts")

    def _draw(self, figure: Figure, name: str, slot: Slot, options: Mapping[str, Any]) -> None:
        job = self.job
        destination = Destination(
            project=job.project,
            document=job.document,
            slot=slot,
            name=name,
            forced_width=job.widths.get(name),
            agreed=job.agreed.get(name),
            extract=job.extract,
        )
        metrics = (self.metrics, self.metrics_for(figure))
        rendered = render_figure(figure, destination, options, *metrics, self.note)
        for label, refusal in rendered.refused.items():
            self.refuse(name, label, refusal)
        for label, missing in rendered.undefined.items():
            message = f"{name}: label {places.quoted(label)}: {missing} is not defined"
            is_result = missing.startswith("\\result")
            (self.result.unknown_results if is_result else self.result.warnings).append(message)
        if rendered.facts:
            self.depend_on_slot(name, rendered.facts.height * PT_PER_BP)
        if not rendered.refused:
            kept = {"sidecars": rendered.sidecars, "facts": rendered.facts, "extra": rendered.extra}
            self.add(name, ".pgf", rendered.body, slot, **kept)
            self._record_printed(slot)

    def _record_printed(self, slot: Slot) -> None:
        """Record the figure's labels with state, which decide how later figures' labels print."""
        boxes = self.result.boxes.get(slot.name, {})
        for earlier in [tex for tex in boxes if tex.startswith(PRINTED)]:
            del boxes[earlier]
        typesetter = self.metrics.typesetter
        if typesetter.printed and slot.name != END:
            boxes[typesetter.printed_tex()] = Box()

    def _typesetter(self, slot: Slot) -> Typesetter:
        known: dict[str, Box] = {}

        def measure(tex: str) -> Box:
            if tex not in known:
                box = known[tex] = self._measure(slot.name, tex)
                # Failed measurements are recorded too, or the next run would start TeX for them.
                self.result.boxes.setdefault(slot.name, {})[tex] = box
            return known[tex]

        job = self.job
        return Typesetter(
            measure=measure,
            family=slot.family,
            families=slot.families,
            encoding=slot.encoding,
            reads_utf8=job.document.engine == "pdflatex" and job.probe.input_encoding == "utf8",
            own_macros=frozenset(job.probe.macros),
            commands=job.project.commands,
        )
