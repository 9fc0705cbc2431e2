"""Figures of straight sides: the area that an outline encloses, and whether a point is on one."""

import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.geometry import Point

Points: TypeAlias = NDArray[np.float64]
FillRule: TypeAlias = Literal["nonzero", "evenodd"]

_ROUNDING = 1e-9
# Clipper works in integers, but finds crossings in float64, which needs a few bits to spare.
_GRID_BITS = 48
_WORTH_TURNING = 200  # points


def resolve(outline: Points, holes: Sequence[Points], rule: FillRule) -> tuple[Points, Points]:
    """The starts and ends of the edges around what is filled. They do not cross, and the inside is on their left."""
    if len(outline) >= _WORTH_TURNING:
        # Clipper sweeps up the y axis, and pays for every edge that the sweep line crosses. The area under a plot of
        # 20,000 points is a hundred times quicker on its side.
        travel, (width, height) = np.abs(np.diff(outline, axis=0)).sum(axis=0), np.ptp(outline, axis=0)
        if width and height and travel[0] / width < travel[1] / height:
            starts, ends = _sweep(outline[:, ::-1], [hole[:, ::-1] for hole in holes], rule)
            return ends[:, ::-1], starts[:, ::-1]
    return _sweep(outline, holes, rule)


def _sweep(outline: Points, holes: Sequence[Points], rule: FillRule) -> tuple[Points, Points]:
    import pyclipper

    def encloses_an_area(clipper: pyclipper.Pyclipper, loop: list[list[int]], role: int) -> bool:
        try:
            return bool(clipper.AddPath(loop, role))
        except pyclipper.ClipperException:
            return False

    if len(outline) < 3:
        return outline[:0], outline[:0]
    origin = outline[0]
    loops = [loop - origin for loop in (outline, *holes) if len(loop) >= 3]
    unit = math.ldexp(1, max(math.frexp(max(np.abs(loop).max() for loop in loops))[1] - _GRID_BITS, -1000))
    outer, *inner = (np.rint(loop / unit).astype(np.int64).tolist() for loop in loops)
    clipper, fill = pyclipper.Pyclipper(), pyclipper.PFT_EVENODD if rule == "evenodd" else pyclipper.PFT_NONZERO
    if not encloses_an_area(clipper, outer, pyclipper.PT_SUBJECT):
        return outline[:0], outline[:0]
    for hole in inner:  # each is resolved alone, so that two which wind opposite ways do not cancel
        for loop in pyclipper.SimplifyPolygon(hole, fill):
            encloses_an_area(clipper, loop, pyclipper.PT_CLIP)
    return edges_of(clipper.Execute(pyclipper.CT_DIFFERENCE, fill, pyclipper.PFT_NONZERO), unit, origin)


def edges_of(found: list[list[list[int]]], unit: float, origin: Points) -> tuple[Points, Points]:
    """The starts and ends of the edges of Clipper's loops, which lie on a grid of `unit` about `origin`."""
    starts = [point for loop in found for point in loop]
    ends = [point for loop in found for point in (*loop[1:], loop[0])]
    edges = np.array([starts, ends], np.float64).reshape(2, -1, 2) * unit + origin
    return edges[0], edges[1]


def is_near(starts: NDArray[np.float64], ends: NDArray[np.float64], point: Point, reach: float) -> bool:
    """Whether any of these segments comes within `reach` of the point. One that is not finite does not."""
    is_whole = (np.isfinite(starts) & np.isfinite(ends)).all(axis=-1)
    starts, ends = starts[is_whole], ends[is_whole]
    sides, away = ends - starts, np.subtract(point, starts)
    spare = _ROUNDING * min(1.0, abs(sides).max(initial=0) + reach)  # less for a figure in tiny units
    along = (away * sides).sum(axis=-1) / np.maximum((sides * sides).sum(axis=-1), spare**2 or 1.0)
    return bool((np.linalg.norm(away - sides * along.clip(0, 1)[..., None], axis=-1) <= reach + spare).any())


def is_inside(starts: Points, ends: Points, point: Point) -> bool:
    """Of the edges of one figure, (n, 2), or any of several, (m, n, 2). The edges themselves count."""
    (x1, y1), (x2, y2) = np.moveaxis(starts - point, -1, 0), np.moveaxis(ends - point, -1, 0)
    crosses_ray = ((y1 > 0) != (y2 > 0)) & ((x1 * y2 > x2 * y1) == (y2 > y1))
    return bool((crosses_ray.sum(axis=-1) % 2).any()) or is_near(starts, ends, point, 0.0)
