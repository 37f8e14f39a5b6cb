"""Whether the labels in a record still measure the same in the manuscript.

A script sees the manuscript only through its slots and these measurements. So a new package or
macro needs no script to run unless it changes one of them.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterable

from pgfpress.build.records import Record
from pgfpress.build.state import DocumentState
from pgfpress.tex.box import Box


def differ(state: DocumentState, record: Record) -> bool:
    """Whether a label is known to measure differently now. This runs no TeX."""
    for slot, boxes in record.boxes.items():
        now = state.probe.boxes.get(slot, {})
        if not all(_same(box, now.get(tex, box)) for tex, box in boxes.items()):
            return True
    return not record.local.labels_match and is_compared(state, record)


def is_compared(state: DocumentState, record: Record) -> bool:
    """Whether the labels that the probe did not measure have been compared with this manuscript."""
    return bool(record.local.labels_probe) and record.local.labels_probe == state.probe_id


def measure_rest(state: DocumentState, records: Iterable[Record]) -> None:
    """Measure the labels that the probe did not, and note the outcome in each local record.

    Those are the labels of a record that came through git after the probe was taken, and labels
    that change TeX's state, which a probe leaves out.
    """
    due = []
    for record in records:
        unmeasured = [
            (slot, tex, record)
            for slot, boxes in record.boxes.items()
            for tex in boxes
            if tex not in state.probe.boxes.get(slot, ())
        ]
        if unmeasured and not is_compared(state, record):
            due += unmeasured
    if not due:
        return
    from pgfpress.probe.measurer import Measurer

    order = [slot.name for slot in state.probe.slots]
    differing = {record.script for slot, _, record in due if slot not in order}
    reached = sorted((d for d in due if d[0] in order), key=lambda label: order.index(label[0]))
    with contextlib.closing(Measurer(state.cache, state.probe)) as measurer:
        for slot, tex, record in reached:
            if record.script not in differing and not _same(
                record.boxes[slot][tex], measurer.measure("records", slot, tex)
            ):
                differing.add(record.script)
    for _, _, record in due:
        record.local.labels_probe = state.probe_id
        record.local.labels_match = record.script not in differing


def _same(old: Box, new: Box) -> bool:
    """TeX words an error differently from one release to the next, so only its presence counts."""
    return old == new or bool(old.error and new.error)
