"""Shapes of many points: polylines and polygons."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logic_proc.base import arguments, outlines
from logic_proc.base.geometry import Point, Rect, rect_around
from logic_proc.nodes.built_batch import BuiltBatch
from logic_proc.nodes.drawable import DrawableKeywords
from logic_proc.nodes.fields import Field, setting, store
from logic_proc.nodes.shapes import stroke_field
from shm.protocol import rows

Points = NDArray[np.float64]

points_field = setting("points", arguments.points, "A read-only (n, 2) array; assign a new one to change it.")


def _distinct(points: Points, closed: bool) -> Points:
    """Without repeats of the point before, which have no direction."""
    stored = points.astype(np.float32)
    keep = (stored != np.roll(stored, 1, axis=0)).any(axis=1)
    keep[:1] |= not (closed and keep.any())
    return points.compress(keep, axis=0)


def _stroked(points: Points, closed: bool) -> dict[int, ArrayLike]:
    path = _distinct(points, closed)
    if closed and len(path) > 2:
        return {rows.POSITIONS: np.concatenate([path[-1:], path, path[:2]])}
    return {rows.POSITIONS: np.concatenate([path[:1], path, path[-1:], path[: len(path) == 1]])}


def _filled(points: Points) -> dict[int, ArrayLike]:
    from mapbox_earcut import triangulate_float64

    outline = _distinct(points, closed=True)
    count = len(outline)
    if count < 3:
        return {rows.POSITIONS: outline[:0]}
    x, y = (outline - outline[0]).T
    if np.dot(x, np.roll(y, -1)) < np.dot(y, np.roll(x, -1)):
        outline = outline[::-1].copy()  # anticlockwise, so that the shader knows which side is out
    edges = np.roll(outline, -1, axis=0) - outline
    leaving = np.degrees(np.arctan2(edges[:, 1], edges[:, 0]))
    inside = triangulate_float64(outline, np.array([count], np.uint32)).astype(np.intp)
    if not len(inside):
        return {rows.POSITIONS: outline[:0]}
    # Two triangles along every edge fade from half a pixel inside to half a pixel outside.
    rim = (np.arange(count)[:, None] + [0, 0, 1, 1, 0, 1]).ravel() % count
    corners = np.concatenate([inside, rim]).astype(np.intp)
    return {
        rows.POSITIONS: outline[corners],
        rows.ROTATIONS: np.concatenate([np.full(len(inside), -1), np.tile([-1, 1, -1, -1, 1, 1], count)]),
        rows.SCALES: np.column_stack([np.roll(leaving, 1), leaving])[corners],
    }


class Polyline(BuiltBatch):
    """A line through `points`, with round joins and caps. `closed` joins the last point to the first."""

    _t2d_form = rows.PATH

    points = points_field
    width: Field[float, float] = setting("width", arguments.length, "Its thickness.")
    closed = setting("closed", arguments.switch, "Whether it returns to its first point.")

    def __init__(
        self,
        points: ArrayLike,
        width: float = 1,
        *,
        closed: bool = False,
        **attributes: Unpack[DrawableKeywords],
    ) -> None:
        self.points, self.width, self.closed = points, width, closed
        super().__init__(**attributes)

    def _t2d_build(self) -> dict[int, ArrayLike]:
        store(self, "stroke", self.width)
        return _stroked(self.points, self.closed)

    def t2d_local_bounds(self) -> Rect | None:
        return rect_around(self.points, self.width / 2)

    def t2d_contains(self, point: Point) -> bool:
        starts = self.points
        ends = np.concatenate([starts[1:], starts[:1] if self.closed else starts[-1:]])
        return outlines.is_near(starts, ends, point, self.width / 2)


class Polygon(BuiltBatch):
    """The area inside `points`, which may be concave but must not cross themselves."""

    _t2d_form = rows.FILL

    points = points_field
    stroke: Field[float, float] = stroke_field

    def __init__(self, points: ArrayLike, *, stroke: float = 0, **attributes: Unpack[DrawableKeywords]) -> None:
        self.points, self.stroke = points, stroke
        if len(self.points) < 3:
            raise ValueError(f"a polygon needs at least 3 points, not {len(self.points)}")
        super().__init__(**attributes)

    def _t2d_build(self) -> dict[int, ArrayLike]:
        store(self, "stroke", self.stroke)
        store(self, "form", rows.PATH if self.stroke else rows.FILL)
        return _stroked(self.points, closed=True) if self.stroke else _filled(self.points)

    def t2d_local_bounds(self) -> Rect | None:
        return rect_around(self.points, self.stroke / 2)

    def t2d_contains(self, point: Point) -> bool:
        return outlines.is_inside(self.points, point, self.stroke / 2)
