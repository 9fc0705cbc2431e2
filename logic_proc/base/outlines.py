"""Whether a point is on a figure of straight sides."""

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.geometry import Point

_ROUNDING = 1e-9


def is_near(starts: NDArray[np.float64], ends: NDArray[np.float64], point: Point, reach: float) -> bool:
    """Whether any of these segments comes within `reach` of the point."""
    sides, away = ends - starts, np.subtract(point, starts)
    along = (away * sides).sum(axis=-1) / np.maximum((sides * sides).sum(axis=-1), _ROUNDING**2)
    return bool((np.linalg.norm(away - sides * along.clip(0, 1)[..., None], axis=-1) <= reach + _ROUNDING).any())


def is_inside(corners: NDArray[np.float64], point: Point, margin: float = 0.0) -> bool:
    """Of one polygon, (n, 2), or any of several, (m, n, 2). The edge counts, and so does `margin` around it."""
    following = np.roll(corners, -1, axis=-2)
    (x1, y1), (x2, y2) = np.moveaxis(corners - point, -1, 0), np.moveaxis(following - point, -1, 0)
    crosses_ray = ((y1 > 0) != (y2 > 0)) & ((x1 * y2 > x2 * y1) == (y2 > y1))
    return bool((crosses_ray.sum(axis=-1) % 2).any()) or is_near(corners, following, point, margin)
