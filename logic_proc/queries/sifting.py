"""Sorts a batch's rows by their positions alone, so that only those along a region's edge need the exact test."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.geometry import Affine, Rect, seen_through
from logic_proc.nodes.area import Area
from logic_proc.nodes.column_batch import ColumnBatch
from logic_proc.queries.bodies import Indices

_WORTH_SIFTING = 400  # rows
_ROUNDING = 1e-6  # several times float32's, in which the rows are sifted


def sift(batch: ColumnBatch, region: Area) -> tuple[Indices | None, NDArray[np.bool_] | None]:
    """Of an upright region of the world: the rows that may reach into it, and a mask of others that surely do.

    None stands for every row in the first place, and for no row in the second.
    """
    placed, (wide, _, _, high, x, y) = batch.t2d_world_transform(), region.frame
    box = seen_through(placed, Rect(x - wide, y - high, 2 * wide, 2 * high))
    if box is None or batch.count < _WORTH_SIFTING:
        return None, None
    if min(abs(wide), abs(high)) < 1e-3 * abs(placed.a * placed.d - placed.b * placed.c) ** 0.5:
        return batch.t2d_rows_near(box), None  # a point or a line has no inside

    # In the space where the region runs from -1 to 1 about the origin.
    centre = placed.unapply(x, y)
    a, b, c, d, _, _ = Affine(1 / wide, 0.0, 0.0, 1 / high) @ placed
    (xs, ys), reach = batch.t2d_places()
    error = _ROUNDING * (abs(centre[0]) + abs(centre[1]) + box.width + box.height + reach)
    stretch = math.hypot(a, c), math.hypot(b, d)
    if not (error + reach) * max(stretch) < 1:  # rows as large as the region, or long lines
        return batch.t2d_rows_near(box), None
    across, up, unit = xs - centre[0], ys - centre[1], 1.0
    if b or c:
        across, up = a * across + c * up, b * across + d * up
    elif abs(a) == abs(d):  # the usual case: scale the limits, and not the rows
        unit = 1 / abs(a)
    else:
        across *= a
        up *= d

    if region.is_round:
        squared = np.add(np.square(across, out=across), np.square(up, out=up), out=across)
        most = math.hypot(*stretch) if b or c else max(stretch)
    else:
        across, up = np.abs(across, out=across), np.abs(up, out=up)

    def within(margin: float) -> Any:
        if region.is_round:
            return squared < (unit * max(0.0, 1 + margin * most)) ** 2
        return (across < unit * (1 + margin * stretch[0])) & (up < unit * (1 + margin * stretch[1]))

    near = within(reach + error)
    if np.count_nonzero(near) < _WORTH_SIFTING:
        return np.flatnonzero(near), None
    inside = within(-error)
    inside &= batch.t2d_touch_their_places()
    near ^= inside
    return np.flatnonzero(near), inside
