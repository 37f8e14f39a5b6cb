"""What an SVG element takes from those around it: its style, its place and its clip."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox

from pgfpress.artwork import areas, svg_paths, svg_values
from pgfpress.artwork.drawing import Clip, Unsupported
from pgfpress.artwork.svg_style import Cascade
from pgfpress.artwork.svg_support import SHAPES
from pgfpress.artwork.svg_values import Size, Style, href, rectangle_of, tag, then

Bounds = Callable[[], Bbox]  # An element's box is worked out only if it is needed.


@dataclass(frozen=True)
class SvgContext:
    style: Style
    matrix: Affine2D
    clip: Clip
    viewport: Size
    depth: int = 0
    host: SvgContext | None = None  # that of the <use> or the line with markers that draws this
    within: tuple[Element, ...] = ()  # the markers, patterns and clips that are being drawn

    @property
    def is_visible(self) -> bool:
        return self.style.get("visibility", "visible") == "visible"

    def moved(self, matrix: Affine2D) -> SvgContext:
        return replace(self, matrix=then(matrix, self.matrix))

    def transformed(self, bounds: Bounds) -> SvgContext:
        """The context after the transform that its style gives."""
        if "transform" not in self.style:
            return self
        is_own_box = self.style.get("transform-box") == "fill-box"
        box = bounds() if is_own_box else Bbox.from_bounds(0, 0, *self.viewport)
        return self.moved(svg_values.own_transform(self.style, box))

    def clipped(self, area: Path) -> SvgContext:
        return replace(self, clip=areas.clipped(self.clip, self.matrix.transform_path(area)))

    def framed(self, style: Style, frame: tuple[float, float, float, float]) -> SvgContext:
        """The context within a new viewport. `style` has its viewBox and overflow."""
        x, y, width, height = frame
        context = self
        if style.get("overflow") not in ("visible", "auto"):
            context = self.clipped(areas.box_outline(Bbox.from_bounds(*frame)))
        view = svg_values.view_box(style)
        fit = svg_values.fitted(view, width, height, style.get("preserveAspectRatio", ""))
        viewport = (view[2], view[3]) if view else (width, height)
        return replace(context.moved(fit.translate(x, y)), viewport=viewport)


class ClipPaths:
    """Works out the areas of <clipPath> elements, in the drawing's coordinates."""

    def __init__(self, cascade: Cascade, report: Callable[[str], None]) -> None:
        self._cascade, self._report = cascade, report

    def applied(self, context: SvgContext, bounds: Bounds) -> SvgContext:
        """The context inside the clip-path that its style names."""
        try:
            area = self._area(context, bounds)
            if area is not None:
                return replace(context, clip=areas.clipped(context.clip, area))
        except Unsupported as error:
            self._report(f"a clip is not applied, since {error}")
        return context

    def _area(self, context: SvgContext, bounds: Bounds) -> Path | None:
        """None if the style names no clip."""
        clip = self._cascade.target(context.style.get("clip-path", ""))
        if clip is None or tag(clip) != "clipPath":
            return None
        if clip in context.within:
            self._report("a clip that refers to itself is applied once")
            return None
        own = replace(context, style=self._cascade.in_place(clip), within=(*context.within, clip))
        inside = own.transformed(bounds)
        if own.style.get("clipPathUnits") == "objectBoundingBox":
            inside = inside.moved(svg_values.onto(bounds()))
        area = areas.EMPTY
        for child in clip:
            area = areas.union(area, self._member(child, inside))
        outer = self._area(own, bounds)
        return area if outer is None else areas.intersection(area, outer)

    def _member(self, element: Element, outer: SvgContext) -> Path:
        kind, style = tag(element), self._cascade.style(element, outer.style)
        if style.get("display") == "none":
            return areas.EMPTY
        if kind == "text":
            raise Unsupported("it is made of text")
        path = None
        if kind in SHAPES:
            path = svg_paths.outline(kind, style, outer.viewport, self._report).path()

        def bounds() -> Bbox:
            if path is None:
                raise Unsupported("it depends on the size of a copy")
            return path.get_extents()

        context = replace(outer, style=style).transformed(bounds)
        used = self._cascade.target(href(element)) if kind == "use" else None
        if used is not None and used not in context.within:
            x, y, _, _ = rectangle_of(style, context.viewport, (0, 0))
            context = context.moved(Affine2D().translate(x, y))
            area = self._member(used, replace(context, within=(*context.within, used)))
        elif path is not None and context.is_visible:
            filled = areas.even_odd(path) if style.get("clip-rule") == "evenodd" else path
            area = context.matrix.transform_path(filled)
        else:
            return areas.EMPTY
        own_clip = self._area(context, bounds)
        return area if own_clip is None else areas.intersection(area, own_clip)
