"""Any shape as convex pieces, so that queries need an exact test only for parallelograms, ellipses and triangles.

Pieces are a (7, n) array: the six numbers of an Affine, and which figure it is applied to.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.geometry import Affine
from logic_proc.base.outlines import Points
from logic_proc.base.ragged import spread

Pieces: TypeAlias = NDArray[np.float64]

# The square from -1 to 1, the disc inside it, and its lower left half.
SQUARE, DISC, TRIANGLE = range(3)
_SLIVER = 1e-12  # a triangle this thin for its length is left over from rounding


def pieces(frames: Affine, figure: Any) -> Pieces:
    return np.array(np.broadcast_arrays(*frames, figure), np.float64).reshape(7, -1)


def transformed(transform: Affine, found: Pieces) -> Pieces:
    return np.array([*(transform @ Affine(*found[:6])), found[6]])


def of_triangles(first: Points, second: Points, third: Points) -> Pieces:
    return pieces(Affine(*(second - first).T / 2, *(third - first).T / 2, *(second + third).T / 2), TRIANGLE)


def of_path(points: Points, width: float) -> Pieces:
    """A line with round joins and caps. Pieces at a gap hold NaN, and so count for nothing."""
    starts, ends = points[:-1], points[1:]
    with np.errstate(all="ignore"):
        x, y = (ends - starts).T / 2
        aside = width / 2 / np.hypot(x, y)
        sides = pieces(Affine(x, y, -y * aside, x * aside, *(starts + ends).T / 2), SQUARE)
    return np.hstack([sides, pieces(Affine(width / 2, 0, 0, width / 2, *points.T), DISC)])


def of_fill(starts: Points, ends: Points) -> Pieces:
    """What lies inside edges that do not cross: cut level with each corner into trapezoids, and those in two."""
    levels = np.unique(starts[:, 1])
    first, last = np.sort(levels.searchsorted([starts[:, 1], ends[:, 1]]), axis=0)
    edges, within = spread(last - first)
    bands = first[edges] + within

    def at(which: NDArray[np.intp], y: NDArray[np.float64]) -> Points:
        (x1, y1), (x2, y2) = starts[which].T, ends[which].T
        return np.column_stack([x1 + (x2 - x1) * ((y - y1) / (y2 - y1)), y])

    order = np.lexsort([at(edges, (levels[bands] + levels[bands + 1]) / 2)[:, 0], bands])
    trapezoids = np.array([bands[order[::2]], edges[order[::2]], edges[order[1::2]]])
    bottom, top, left, right = _stacked(*trapezoids)
    corners = [at(side, levels[level]) for level in (bottom, top) for side in (left, right)]
    found = np.hstack([of_triangles(*corners[:3]), of_triangles(*corners[:0:-1])])
    a, b, c, d = found[:4]
    return found[:, abs(a * d - b * c) > _SLIVER * (a * a + b * b + c * c + d * d)]


def of_mask(mask: NDArray[np.bool_]) -> Pieces:
    """The set cells of a grid whose first row is at the bottom, as rectangles."""
    rows, columns = np.diff(mask, axis=1, prepend=False, append=False).nonzero()
    bottom, top, left, right = _stacked(rows[::2], columns[::2], columns[1::2])
    return pieces(Affine((right - left) / 2, 0, 0, (top - bottom) / 2, (left + right) / 2, (bottom + top) / 2), SQUARE)


def _stacked(bands: NDArray[np.intp], left: NDArray[np.intp], right: NDArray[np.intp]) -> tuple[NDArray[np.intp], ...]:
    """Joins spans that have the same sides in one band after another. Returns bottom, top, left and right."""
    order = np.lexsort([bands, right, left])
    bands, left, right = bands[order], left[order], right[order]
    begins = np.ones(len(bands), bool)
    begins[1:] = (np.diff(bands) != 1) | (np.diff(left) != 0) | (np.diff(right) != 0)
    return bands[begins], bands[np.roll(begins, -1)] + 1, left[begins], right[begins]
