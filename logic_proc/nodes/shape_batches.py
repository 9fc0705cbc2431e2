"""Circles and lines in bulk, from numpy columns."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from logic_proc.base import arguments
from logic_proc.base.geometry import Affine, Rect, rect_around
from logic_proc.nodes.area import Area, line_frame
from logic_proc.nodes.column_batch import COLORS, Array, Column, ColumnBatch, column, uniform
from logic_proc.nodes.drawable import DrawableKeywords
from logic_proc.nodes.fields import Field, setting, store
from logic_proc.nodes.shapes import FULLY_ROUND, Cap, checked_cap, stroke_field
from shm.protocol import rows


class CircleBatchKeywords(DrawableKeywords, total=False):
    positions: ArrayLike
    radii: ArrayLike
    colors: ArrayLike


class LineBatchKeywords(DrawableKeywords, total=False):
    starts: ArrayLike
    ends: ArrayLike
    widths: ArrayLike
    colors: ArrayLike


class CircleBatch(ColumnBatch):
    """Draws `count` circles in index order. Its columns work like a SpriteBatch's."""

    _form = rows.BOX
    _stroke: float

    positions: Array = column("positions", "float32 (n, 2): the centres.")
    radii: Array = column("radii", "float32 (n,).")
    radius = uniform("radius", "radii")
    stroke: Field[float, float] = stroke_field

    def __init__(
        self,
        count: int,
        radius: float = 1,
        *,
        stroke: float = 0,
        capacity: int | None = None,
        **attributes: Unpack[CircleBatchKeywords],
    ) -> None:
        self._layout = {
            "positions": Column(rows.POSITIONS, np.float32, (2,), 0),
            "radii": Column(rows.ROTATIONS, np.float32, (), arguments.length(radius, "radius")),
            "colors": COLORS,
        }
        self.stroke = stroke
        self._allocate(count, capacity)
        super().__init__(**attributes)  # type: ignore[misc]

    def _changed(self) -> None:
        store(self, "corner", FULLY_ROUND)
        store(self, "stroke", self._stroke)

    def _row_areas(self) -> Area:
        radii = np.maximum(self._lanes("radii") + self._stroke / 2, 0)
        return Area(Affine(radii, 0.0, 0.0, radii, *self._lanes("positions")), is_round=True)

    def _local_bounds(self) -> Rect | None:
        centres, radii = self._wire_values("positions"), self._wire_values("radii")[:, None]
        return rect_around([centres - radii, centres + radii], self._stroke / 2)


class LineBatch(ColumnBatch):
    """Draws `count` lines in index order. Its columns work like a SpriteBatch's."""

    _form = rows.LINE
    _cap: Cap

    starts: Array = column("starts", "float32 (n, 2).")
    ends: Array = column("ends", "float32 (n, 2).")
    widths: Array = column("widths", "float32 (n,).")
    width = uniform("width", "widths")
    cap = setting("cap", checked_cap, "As a Line's, for all of them.")

    def __init__(
        self,
        count: int,
        width: float = 1,
        *,
        cap: Cap = "butt",
        capacity: int | None = None,
        **attributes: Unpack[LineBatchKeywords],
    ) -> None:
        self._layout = {
            "starts": Column(rows.POSITIONS, np.float32, (2,), 0),
            "ends": Column(rows.SCALES, np.float32, (2,), 0),
            "widths": Column(rows.ROTATIONS, np.float32, (), arguments.length(width, "width")),
            "colors": COLORS,
        }
        self.cap = cap
        self._allocate(count, capacity)
        super().__init__(**attributes)  # type: ignore[misc]

    def _changed(self) -> None:
        store(self, "corner", FULLY_ROUND if self._cap == "round" else 0)

    def _row_areas(self) -> Area:
        (x1, y1), (x2, y2) = self._lanes("starts"), self._lanes("ends")
        return Area(line_frame(x1, y1, x2, y2, self._lanes("widths"), self._cap == "round"))

    def _local_bounds(self) -> Rect | None:
        reach = self._wire_values("widths")[:, None] / 2
        tips = self._wire_values("starts"), self._wire_values("ends")
        return rect_around([tip + side * reach for tip in tips for side in (-1, 1)])
