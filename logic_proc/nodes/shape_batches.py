"""Circles and lines in bulk, from numpy columns."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from logic_proc.base import arguments
from logic_proc.base.geometry import Affine, Rect, rect_around
from logic_proc.nodes.area import Area, line_frame
from logic_proc.nodes.column_batch import COLORS, Array, Column, ColumnBatch, Rows, column, largest, uniform
from logic_proc.nodes.drawable import StrokedKeywords
from logic_proc.nodes.fields import Field, setting, store
from logic_proc.nodes.floating_origin import FloatingOrigin
from logic_proc.nodes.screen_size import Pen, in_pixels_field
from logic_proc.nodes.shapes import FULLY_ROUND, Cap, checked_cap, stroke_field
from shm.protocol import rows


class CircleBatchKeywords(StrokedKeywords, total=False):
    positions: ArrayLike
    radii: ArrayLike
    colors: ArrayLike


class LineBatchKeywords(StrokedKeywords, total=False):
    starts: ArrayLike
    ends: ArrayLike
    widths: ArrayLike
    colors: ArrayLike


class CircleBatch(ColumnBatch):
    """Draws `count` circles in index order. Its columns work like a SpriteBatch's."""

    _t2d_form = rows.BOX
    _t2d_stroke: float

    positions: Array = column("positions", "Floats (n, 2): the centres.")
    radii: Array = column("radii", "Floats (n,).")
    radius = uniform("radius", "radii")
    stroke: Field[float, float] = stroke_field
    in_pixels = in_pixels_field

    def __init__(
        self,
        count: int,
        radius: float = 1,
        *,
        stroke: float = 0,
        capacity: int | None = None,
        dtype: DTypeLike = np.float32,
        **attributes: Unpack[CircleBatchKeywords],
    ) -> None:
        self._t2d_layout = {
            "positions": Column(rows.POSITIONS, np.float32, (2,), 0),
            "radii": Column(rows.ROTATIONS, np.float32, (), arguments.length(radius, "radius")),
            "colors": COLORS,
        }
        self.stroke = stroke
        self._t2d_allocate(count, capacity, dtype)
        super().__init__(**attributes)  # type: ignore[misc]

    def t2d_changed(self) -> None:
        store(self, "corner", FULLY_ROUND)
        store(self, "stroke", self._t2d_stroke)

    def _t2d_reach(self) -> float:
        return (largest(self._t2d_rows("radii")) + self._t2d_stroke / 2) * Pen(self).longest

    def t2d_touch_their_places(self) -> NDArray[np.bool_]:
        return self._t2d_rows("radii") > -self._t2d_stroke / 2

    def t2d_row_areas(self, which: Rows = None) -> Area:
        radii = np.maximum(self._t2d_lanes("radii", which) + self._t2d_stroke / 2, 0)
        axes = Pen(self).place(Affine(radii, 0.0, 0.0, radii))[:4]
        return Area(Affine(*axes, *self._t2d_lanes("positions", which)), is_round=True)

    def t2d_local_bounds(self) -> Rect | None:
        self.t2d_catch_up()
        centres, radii = self._t2d_rows("positions"), self._t2d_rows("radii")[:, None]
        pen = Pen(self)
        return pen.rect_around([centres - radii * pen.spans, centres + radii * pen.spans], self._t2d_stroke / 2)


class LineBatch(ColumnBatch):
    """Draws `count` lines in index order. Its columns work like a SpriteBatch's."""

    _t2d_form = rows.LINE
    _t2d_cap: Cap
    _t2d_point_columns = "starts", "ends"

    starts: Array = column("starts", "Floats (n, 2).")
    ends: Array = column("ends", "Floats (n, 2).")
    widths: Array = column("widths", "Floats (n,).")
    width = uniform("width", "widths")
    cap = setting("cap", checked_cap, "As a Line's, for all of them.")
    in_pixels = in_pixels_field

    def __init__(
        self,
        count: int,
        width: float = 1,
        *,
        cap: Cap = "butt",
        capacity: int | None = None,
        dtype: DTypeLike = np.float32,
        **attributes: Unpack[LineBatchKeywords],
    ) -> None:
        self._t2d_layout = {
            "starts": Column(rows.POSITIONS, np.float32, (2,), 0),
            "ends": Column(rows.SCALES, np.float32, (2,), 0),
            "widths": Column(rows.ROTATIONS, np.float32, (), arguments.length(width, "width")),
            "colors": COLORS,
        }
        self.cap = cap
        self._t2d_allocate(count, capacity, dtype)
        super().__init__(**attributes)  # type: ignore[misc]

    def t2d_changed(self) -> None:
        store(self, "corner", FULLY_ROUND if self._t2d_cap == "round" else 0)

    def _t2d_from_origin(self, origin: FloatingOrigin, name: str, first: int) -> NDArray[np.float64]:
        starts, ends, widths = (self._t2d_rows(each)[first:] for each in ("starts", "ends", "widths"))
        return widths if name == "widths" else origin.measure_lines(starts, ends, widths)[name == "ends"]

    def _t2d_spans(self, axis: int, which: Rows = None) -> tuple[NDArray[Any], NDArray[Any]]:
        tips = self._t2d_rows("starts", which)[:, axis], self._t2d_rows("ends", which)[:, axis]
        return np.minimum(*tips), np.maximum(*tips)

    def _t2d_reach(self) -> float:
        return largest(abs(self._t2d_rows("widths"))) * Pen(self).longest

    def t2d_places(self) -> tuple[NDArray[Any], float]:
        starts = self._t2d_rows("starts")
        along = self._t2d_rows("ends") - starts
        return starts.T, 2**0.5 * largest(np.abs(along, out=along)) + self._t2d_reach()

    def t2d_touch_their_places(self) -> NDArray[np.bool_]:
        along = self._t2d_rows("ends") - self._t2d_rows("starts")
        return np.asarray((along[:, 0] ** 2 + along[:, 1] ** 2 > 0) & (self._t2d_rows("widths") > 0))

    def t2d_row_areas(self, which: Rows = None) -> Area:
        pen = Pen(self)
        (x1, y1), (x2, y2) = (pen.measure(*self._t2d_lanes(name, which)) for name in ("starts", "ends"))
        return Area(pen.place(line_frame(x1, y1, x2, y2, self._t2d_lanes("widths", which), self._t2d_cap == "round")))

    def t2d_local_bounds(self) -> Rect | None:
        self.t2d_catch_up()
        reach = self._t2d_rows("widths")[:, None] / 2 * Pen(self).spans
        tips = self._t2d_rows("starts"), self._t2d_rows("ends")
        return rect_around([tip + side * reach for tip in tips for side in (-1, 1)])
