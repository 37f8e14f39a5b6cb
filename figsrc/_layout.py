"""Places legends where the data are not, and thins crowded tick labels, from measured sizes.

A legend goes in the first free corner or edge of its panel. If there is none, the y axis is
stretched by the least that frees one. If that would squeeze the data, or run an accuracy past 1,
the legend moves above its panel and the figure grows. Others in the row join it if they fit the
strip that this opens.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

import pgfpress

# Places in a panel, as shares of the free width and height, in order of preference.
Places = tuple[tuple[float, float], ...]
CORNERS: Places = ((1.0, 1.0), (0.0, 1.0), (1.0, 0.0), (0.0, 0.0))
EDGES: Places = (*product((1.0, 0.0), (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)), (0.5, 1.0), (0.5, 0.0))
# Shares of the y range that a legend may add to it, and the share that a corner is worth.
STRETCHES = np.linspace(0, 0.6, 13)
CORNER_WORTH = 0.17
INSET_PT = 5
CLEARANCE_PT = 5
DOT_CLEARANCE_PT = 11  # a loose dot that is any nearer reads as part of the legend
LABEL_GAP_PT = 2


@dataclass(frozen=True)
class Key:
    """A legend to place. `room` is how far the panel's y axis may be stretched for it."""

    ax: Axes
    title: str | None = None
    columns: int = 1
    room: tuple[float, float] = (-math.inf, math.inf)
    twin: Axes | None = None

    @property
    def layers(self) -> list[Axes]:
        return [self.ax, self.twin] if self.twin else [self.ax]

    @property
    def entries(self) -> list[tuple[Any, str]]:
        found = (ax.get_legend_handles_labels() for ax in self.layers)
        return [entry for handles, labels in found for entry in zip(handles, labels, strict=True)]


def arrange(fig: Figure, keys: Sequence[Key], crowded: Sequence[Axis] = ()) -> None:
    """Place the legends, and blank the labels of `crowded` axes that would collide."""
    inside = [key for key in keys if key.entries]
    limits = {ax: ax.get_ylim() for key in inside for ax in key.layers}
    strips: dict[range | None, float] = {}  # the height of the legends above each row
    height = fig.get_figheight()
    _lay_out(fig)
    while stuck := [key for key in inside if not _place_inside(key)]:
        for key in stuck:
            strips[_row(key)] = max(_place_above(key), strips.get(_row(key), 0))
        inside = [key for key in inside if not _joins_strip(key, strips.get(_row(key)))]
        for ax, limit in limits.items():
            ax.set_ylim(limit)
        fig.set_figheight(height + sum(strips.values()) / fig.dpi)
        pgfpress.size(fig, height=fig.get_figheight())
        _lay_out(fig)
    for axis in crowded:
        _thin_labels(axis)


def _hit_tests(ax: Axes) -> Iterator[Callable[[Bbox], object]]:
    """For everything drawn in a panel, a test of whether a box on the page touches it."""
    for line in ax.lines:
        path = line.get_transform().transform_path(line.get_path())
        if _is_dots(line) or len(path) == 1:
            yield partial(_is_near, path.vertices, _pixels(ax, DOT_CLEARANCE_PT - CLEARANCE_PT))
        else:
            yield partial(path.intersects_bbox, filled=False)
    for patch in ax.patches:
        yield patch.get_transform().transform_path(patch.get_path()).intersects_bbox
    for collection in ax.collections:
        for path in collection.get_paths():
            yield collection.get_transform().transform_path(path).intersects_bbox


def _is_dots(line: Line2D) -> bool:
    return line.get_linestyle() == "None"


def _is_near(points: ArrayLike, distance: float, box: Bbox) -> bool:
    return box.padded(distance).count_contains(points) > 0


def _lay_out(fig: Figure) -> None:
    """Position the panels: half the cost of drawing them."""
    if engine := fig.get_layout_engine():
        engine.execute(fig)


def _row(key: Key) -> range | None:
    cell = key.ax.get_subplotspec()
    return cell.rowspan if cell else None


def _pixels(ax: Axes, points: float) -> float:
    return points * ax.figure.dpi / 72


def _legend(key: Key, columns: int, **place: Any) -> Legend:
    handles, labels = zip(*key.entries, strict=True)
    if not any(isinstance(each, Line2D) and not _is_dots(each) for each in handles):
        place["handlelength"] = 1.4  # only a dash pattern needs a long sample
    return key.ax.legend(handles, labels, title=key.title, ncols=columns, alignment="left", **place)


def _place_inside(key: Key) -> bool:
    legend = _legend(key, key.columns, loc="upper right")
    legend.set_in_layout(False)
    size = legend.get_window_extent()
    frame = key.ax.bbox.padded(-_pixels(key.ax, INSET_PT))
    if size.width > frame.width or size.height > frame.height:
        return False
    for places in _trials(key):
        tests = [test for ax in key.layers for test in _hit_tests(ax)]
        for place in places:
            box = size.anchored(place, frame)
            padded = box.padded(_pixels(key.ax, CLEARANCE_PT))
            if not any(touches(padded) for touches in tests):
                legend.set_loc(tuple(key.ax.transAxes.inverted().transform(box.p0)))
                return True
    return False


def _trials(key: Key) -> Iterator[Places]:
    """Set each y range that the key allows and yield the places to try in it, the best first."""
    limits = {ax: ax.get_ylim() for ax in key.layers}
    trials = [(stretch, stretch, CORNERS) for stretch in STRETCHES]
    trials += [(stretch + CORNER_WORTH, stretch, EDGES) for stretch in STRETCHES]
    for _cost, stretch, places in sorted(trials):
        for down, up in dict.fromkeys([(0, stretch), (stretch, 0)]):
            for ax, (low, high) in limits.items():
                ax.set_ylim(low - down * (high - low), high + up * (high - low))
            if all(_in_room(ax, key.room, down > 0, up > 0) for ax in key.layers):
                yield places


def _in_room(ax: Axes, room: tuple[float, float], lowered: bool, raised: bool) -> bool:
    """A stretch stays within the room, and adds no negative range under positive data."""
    low, high = ax.get_ylim()
    floor = max(room[0], 0) if ax.dataLim.y0 >= 0 else room[0]
    return not (lowered and low < floor) and not (raised and high > room[1])


def _place_above(key: Key) -> float:
    """Put the legend over its panel in as many columns as fit, and return its height."""
    for columns in range(min(len(key.entries), 8), 0, -1):
        legend = _legend(key, columns, loc="lower left", bbox_to_anchor=(0, 1.03), borderaxespad=0)
        size = legend.get_window_extent()
        if size.width <= key.ax.bbox.width:
            break
    return size.height


def _joins_strip(key: Key, strip: float | None) -> bool:
    """Move the legend above its panel if its row has a strip there that is tall enough."""
    if strip is not None and _place_above(key) <= strip + _pixels(key.ax, CLEARANCE_PT):
        return True
    _legend(key, key.columns).set_in_layout(False)
    return False


def _thin_labels(axis: Axis) -> None:
    """Keep every tick, and each label that is clear of the last one kept."""
    low, high = sorted(axis.get_view_interval())
    ticks = zip(axis.get_majorticklocs(), axis.get_ticklabels(), strict=True)
    kept, last = {}, None
    for position, label in ticks:
        if low <= position <= high:
            box = label.get_window_extent()
            clear = last is None or not box.overlaps(last)
            kept[position] = label.get_text() if clear else ""
            last = box.padded(_pixels(axis.axes, LABEL_GAP_PT)) if clear else last
    if not all(kept.values()):
        axis.set_ticks(list(kept), kept.values())
