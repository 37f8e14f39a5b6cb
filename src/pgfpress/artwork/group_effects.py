"""The opacity and the shadow of a group, which apply to the finished group and not to its members.

matplotlib has no such groups. So what the upper members hide is cut out of the lower ones, and
then each member can be faded alone.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox

from pgfpress.artwork import areas
from pgfpress.artwork.drawing import Bitmap, Clip, Item, Line, Rgba, Unsupported, VectorShape

_MOST_OVERLAPPING = 400
_LEVELS = 4  # of opacity that a cover is rounded to
_SLIVER = 1e-5  # the share of a shape's box below which an overlap is only a common edge
_VISIBLE = 0.1  # the opacity from which a missing shadow is reported
_SHOW_THROUGH = "the members of a translucent group show through one another"


def faded(items: list[Item], opacity: float, report: Callable[[str], None]) -> list[Item]:
    layers = _layers(items)
    try:
        layers = _uncovered(layers, opacity)
    except Unsupported:
        report(_SHOW_THROUGH)
    return [_faded(layer, opacity) for layer in layers]


def shadow(
    items: list[Item], shift: Affine2D, colour: Rgba, report: Callable[[str], None]
) -> list[Item]:
    """The shadow of some items, with sharp edges."""
    shapes: list[Item] = []
    for item in _layers(items):
        if isinstance(item, VectorShape):
            box, outline = item.clip
            clip = Clip(box, None if outline is None else shift.transform_path(outline))
            ink = (*colour[:3], _alpha(item))
            pen = item.pen and item.pen._replace(colour=ink)
            shapes.append(
                VectorShape(shift.transform_path(item.path), item.fill and ink, pen, clip)
            )
        elif colour[3] > _VISIBLE:
            report("text and images cast no shadow")
    return faded(shapes, colour[3], report)


def _layers(items: list[Item]) -> list[Item]:
    """The items, with each fill apart from its stroke."""
    layers: list[Item] = []
    for item in items:
        if isinstance(item, VectorShape) and item.fill and item.pen:
            layers += [item._replace(pen=None), item._replace(fill=None)]
        else:
            layers.append(item)
    return layers


def _uncovered(layers: list[Item], opacity: float) -> list[Item]:
    """The layers without what those above hide, and fainter where those are translucent."""
    solid = {i: layer for i, layer in enumerate(layers) if not isinstance(layer, Line)}
    if len(solid) < 2:
        return layers
    boxes = np.array([_box(layer).extents for layer in solid.values()])
    overlapping = []
    for index, box in zip(solid, boxes, strict=True):
        if ((boxes[:, :2] < box[2:]) & (boxes[:, 2:] > box[:2])).all(axis=1).sum() > 1:
            overlapping.append(index)
        if len(overlapping) > _MOST_OVERLAPPING:
            raise Unsupported(_SHOW_THROUGH)
    pieces = [[layer] for layer in layers]
    # The parts of the picture that the layers so far cover, by how opaque they are together.
    covered: dict[float, Path] = {}
    for index in reversed(overlapping):
        layer = solid[index]
        rest, alpha = _area(layer), _alpha(layer)
        parts: list[tuple[Path, float]] = []
        for cover, region in covered.items():
            common = areas.intersection(rest, region)
            if areas.size(common) > _SLIVER * float(np.prod(_box(layer).size)):
                parts.append((common, cover))
                rest = areas.difference(rest, region)
        if parts:
            pieces[index] = []
            for part, cover in [(rest, 0.0), *parts]:
                if cover < 1 and not areas.is_empty(part):
                    # Under the faded cover, this share shows as it does in the faded group.
                    share = (1 - cover) / (1 - opacity * cover)
                    pieces[index].append(_faded(_part(layer, part), share))
        for part, cover in [(rest, 0.0), *parts]:
            more = round((cover + alpha * (1 - cover)) * _LEVELS) / _LEVELS
            if more > cover:
                covered[more] = areas.union(covered.get(more, areas.EMPTY), part)
                if cover:
                    covered[cover] = areas.difference(covered[cover], part)
    return [piece for own in pieces for piece in own]


def _part(layer: VectorShape | Bitmap, area: Path) -> Item:
    if isinstance(layer, Bitmap):
        return layer._replace(clip=areas.clipped(layer.clip, area))
    colour = layer.pen.colour if layer.pen else layer.fill
    return VectorShape(area, colour, None, layer.clip._replace(outline=None))


def _outline(layer: VectorShape | Bitmap) -> Path:
    if isinstance(layer, Bitmap):
        return layer.matrix.transform_path(areas.box_outline(Bbox.unit()))
    return layer.path


def _box(layer: VectorShape | Bitmap) -> Bbox:
    margin = layer.pen.width if isinstance(layer, VectorShape) and layer.pen else 0
    return areas.hull_box(_outline(layer)).padded(margin)


def _area(layer: VectorShape | Bitmap) -> Path:
    area = _outline(layer)
    if isinstance(layer, VectorShape) and layer.pen:
        area = areas.stroked(area, layer.pen)
    if layer.clip.outline is not None:
        area = areas.intersection(area, layer.clip.outline)
    if layer.clip.box.count_contains(areas.hull_box(area).corners()) < 4:
        area = areas.intersection(area, areas.box_outline(layer.clip.box))
    return area


def _alpha(layer: VectorShape | Bitmap) -> float:
    if isinstance(layer, Bitmap):
        if np.ptp(layer.pixels[..., 3]):  # It hides some of what is under it, in no one shape.
            raise Unsupported(_SHOW_THROUGH)
        return layer.opacity * float(layer.pixels[0, 0, 3]) / 255
    colour = layer.pen.colour if layer.pen else layer.fill
    return colour[3] if colour else 0.0


def _faded(layer: Item, opacity: float) -> Item:
    def fade(colour: Rgba) -> Rgba:
        return (*colour[:3], colour[3] * opacity)

    if isinstance(layer, Bitmap):
        return layer._replace(opacity=layer.opacity * opacity)
    if isinstance(layer, Line):
        runs = []
        for run in layer.runs:
            runs.append(run._replace(look=run.look._replace(colour=fade(run.look.colour))))
        return layer._replace(runs=runs)
    if layer.pen:
        return layer._replace(pen=layer.pen._replace(colour=fade(layer.pen.colour)))
    return layer._replace(fill=layer.fill and fade(layer.fill))
