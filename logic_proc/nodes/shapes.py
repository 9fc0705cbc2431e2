"""Circles, rectangles and lines: quads whose outline the shader computes, so they batch with sprites."""

import math
from typing import Literal, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike

from logic_proc.base import arguments
from logic_proc.base.curves import box_points
from logic_proc.base.geometry import Affine, Point, Rect, Vec2, rect_around
from logic_proc.nodes.area import Area, rect_frame
from logic_proc.nodes.built_batch import write_elements
from logic_proc.nodes.dashes import Dashable, DashKeywords
from logic_proc.nodes.drawable import Anchored, AnchoredKeywords, Drawable, StrokedKeywords
from logic_proc.nodes.fields import Field, columns, setting, store
from logic_proc.nodes.outline_elements import fill_elements
from logic_proc.nodes.screen_size import Pen, in_pixels_field
from logic_proc.store import changes
from logic_proc.store.process import pool, table
from shm.protocol import rows

Cap: TypeAlias = Literal["butt", "round"]

FULLY_ROUND = 1e30  # the shader limits a corner's radius to half the shape
# A line's quad is in float32, which is right to 1/256 of its width, or of a unit, this many of those from the origin.
QUAD_RANGE = 65536


def checked_size(value: Point, name: str) -> Vec2:
    return Vec2(*(arguments.length(side, name) for side in arguments.pair(value, name)))


def checked_cap(value: Cap, name: str) -> Cap:
    arguments.choice(value, name, ("butt", "round"))
    return value


def _store_outline(node: Drawable, extent: Point, corner: float, stroke: float) -> None:
    slot = node.t2d_slot
    table.dirty[slot] = True
    columns.extent_x[slot], columns.extent_y[slot] = extent
    columns.corner[slot], columns.stroke[slot] = corner, stroke


stroke_field = setting("stroke", arguments.length, "Width of an outline centred on the edge; 0 fills the shape.")


class BoxKeywords(AnchoredKeywords, StrokedKeywords, DashKeywords, total=False):
    pass


class LineKeywords(StrokedKeywords, DashKeywords, total=False):
    pass


class _Quad(Dashable):
    """One quad, unless its stroke is dashed. It is then a batch, built as the frame is collected."""

    _t2d_kind = rows.QUAD
    _t2d_is_built = False

    def _t2d_build(self) -> dict[int, ArrayLike] | None:
        """Its elements, or None if a quad will do."""
        raise NotImplementedError

    def _t2d_store_quad(self) -> None:
        raise NotImplementedError

    def _t2d_restyle(self) -> None:
        self._t2d_is_built, self._t2d_built_for = True, None
        changes.flush_at_next_step(self)

    def t2d_changed(self) -> None:
        self._t2d_store_quad()
        if self._t2d_is_built:
            self._t2d_restyle()

    def _t2d_stop_sharing(self) -> None:
        self.t2d_changed()

    def t2d_flush(self) -> bool:
        if columns.kind[self.t2d_slot] and self._t2d_is_stale():  # without a kind, its constructor has not run
            if (built := self._t2d_build()) is not None:
                store(self, "kind", rows.BATCH)
                write_elements(self.t2d_slot, built)
            else:
                pool.resize(self.t2d_slot, 0)
                store(self, "kind", rows.QUAD)
                store(self, "form", self._t2d_form)
                self._t2d_store_quad()
                self._t2d_is_built = self._t2d_dashes is not None
        return self._t2d_built_for is not None


class _Box(_Quad, Anchored):
    _t2d_form = rows.BOX
    t2d_is_box = True
    _t2d_stroke = 0.0

    stroke: Field[float, float] = stroke_field
    in_pixels = in_pixels_field

    def _t2d_outline(self) -> tuple[Point, float]:
        """The size, and the radius of the corners."""
        raise NotImplementedError

    def _t2d_store_quad(self) -> None:
        _store_outline(self, *self._t2d_outline(), self._t2d_stroke)

    def _t2d_build(self) -> dict[int, ArrayLike] | None:
        if self._t2d_dashes is None or not self._t2d_stroke:
            return None
        axes, box = self._t2d_in_pens_units()
        points = np.column_stack(axes.apply(*box_points(box, self._t2d_outline()[1]).T))
        return self._t2d_stroke_elements(points, self._t2d_stroke, False)

    def _t2d_in_pens_units(self) -> tuple[Affine, Rect]:
        """The axes along which its stroke is measured, and its box in those."""
        pen, ((width, height), corner) = Pen(self), self._t2d_outline()
        if pen.is_own or corner == FULLY_ROUND:
            return pen.axes, self._t2d_anchored(width, height)
        wide, high = (math.hypot(*pen.measure(*axis)) or 1.0 for axis in ((1, 0), (0, 1)))
        return Affine(1 / wide, 0.0, 0.0, 1 / high), self._t2d_anchored(width * wide, height * high)

    def t2d_area_in_pixels(self) -> Area:
        axes, box = self._t2d_in_pens_units()
        return Area(axes @ rect_frame(box.inflated(self._t2d_stroke)), self._t2d_outline()[1] == FULLY_ROUND)

    def t2d_local_bounds(self) -> Rect | None:
        if columns.blend[self.t2d_slot] & rows.IN_PIXELS:
            frame = self.t2d_area_in_pixels().frame
            return rect_around([frame.apply(x, y) for x in (-1, 1) for y in (-1, 1)])
        return rect_around(self._t2d_anchored(*self._t2d_outline()[0]).corners, self._t2d_stroke / 2)


class Circle(_Box):
    """A disc around the position, or with `stroke` a ring."""

    _t2d_radius: float

    radius: Field[float, float] = setting("radius", arguments.length, "To the middle of the outline.")

    def __init__(self, radius: float, *, stroke: float = 0, **attributes: Unpack[BoxKeywords]) -> None:
        self._t2d_stroke = arguments.length(stroke, "stroke")
        self.radius = radius
        super().__init__(**attributes)  # type: ignore[misc]

    def _t2d_outline(self) -> tuple[Point, float]:
        return (2 * self._t2d_radius, 2 * self._t2d_radius), FULLY_ROUND


class Rectangle(_Box):
    """A rectangle, centred on the position unless `anchor` says otherwise."""

    _t2d_size: Vec2

    size: Field[Vec2, Point] = setting("size", checked_size, "Width and height.")
    corner_radius: Field[float, float] = setting("corner_radius", arguments.length, "0 gives sharp corners.")

    def __init__(
        self,
        size: Point,
        *,
        corner_radius: float = 0,
        stroke: float = 0,
        **attributes: Unpack[BoxKeywords],
    ) -> None:
        self._t2d_stroke = arguments.length(stroke, "stroke")
        self._t2d_corner_radius = arguments.length(corner_radius, "corner_radius")
        self.size = size
        super().__init__(**attributes)  # type: ignore[misc]

    def _t2d_outline(self) -> tuple[Point, float]:
        return self._t2d_size, self._t2d_corner_radius


class Line(_Quad):
    """A straight line between two points of the node's own space."""

    _t2d_form = rows.LINE
    _t2d_is_far = False

    start: Field[Vec2, Point] = setting("start", arguments.pair, "Where it begins.")
    end: Field[Vec2, Point] = setting("end", arguments.pair, "Where it ends.")
    width: Field[float, float] = setting("width", arguments.length, "Its thickness.")
    cap = setting("cap", checked_cap, '"butt" stops at the two points; "round" reaches past them.')
    in_pixels = in_pixels_field

    def __init__(
        self,
        start: Point,
        end: Point,
        width: float = 1,
        *,
        cap: Cap = "butt",
        **attributes: Unpack[LineKeywords],
    ) -> None:
        self._t2d_start, self._t2d_end = arguments.pair(start, "start"), arguments.pair(end, "end")
        self._t2d_width, self._t2d_cap = arguments.length(width, "width"), checked_cap(cap, "cap")
        self.t2d_changed()
        super().__init__(**attributes)  # type: ignore[misc]

    def _t2d_store_quad(self) -> None:
        _store_outline(self, self._t2d_end, FULLY_ROUND if self._t2d_cap == "round" else 0, self._t2d_width)
        (x0, y0), (x1, y1), width = self._t2d_start, self._t2d_end, self._t2d_width
        columns.anchor_x[self.t2d_slot], columns.anchor_y[self.t2d_slot] = x0, y0
        if abs(x0) + abs(y0) + abs(x1) + abs(y1) > QUAD_RANGE * (width if 0 < width < 1 else 1):
            self._t2d_is_far = self._t2d_is_built = True

    def _t2d_build(self) -> dict[int, ArrayLike] | None:
        """A line that has once been too far out for a quad is drawn as a path or fill, whose points are exact."""
        points, is_round = np.array([self._t2d_start, self._t2d_end], float), self._t2d_cap == "round"
        if self._t2d_dashes is not None:
            return self._t2d_stroke_elements(points, self._t2d_width, is_round)
        if not self._t2d_is_far:
            return None
        if is_round or self.in_pixels:  # a fill's corners would depend on the zoom
            return self._t2d_stroke_elements(points, self._t2d_width, True)
        self._t2d_store_form(None)
        corners = np.array(self._t2d_outline())
        return fill_elements(corners, np.roll(corners, -1, axis=0))

    def t2d_segment(self) -> tuple[float, float, float, float, float, bool]:
        return *self._t2d_start, *self._t2d_end, self._t2d_width, self._t2d_cap == "round"

    def _t2d_outline(self) -> list[Vec2]:
        """With round caps its two points, and else its four corners."""
        start, end = self._t2d_start, self._t2d_end
        if self._t2d_cap == "round":
            return [start, end]
        pen = Pen(self)
        along = Vec2(*pen.measure(*end - start)).normalized() * (self._t2d_width / 2)
        side = Vec2(*pen.axes.apply(along.y, -along.x))
        return [start + side, end + side, end - side, start - side]

    def t2d_local_bounds(self) -> Rect | None:
        return Pen(self).rect_around(self._t2d_outline(), self._t2d_width / 2 if self._t2d_cap == "round" else 0)
