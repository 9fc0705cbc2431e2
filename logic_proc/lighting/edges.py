"""The directed edges of solid things, as (4, n) arrays of x0, y0, x1 and y1. The solid is on an edge's left."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logic_proc.base.geometry import Affine

Edges: TypeAlias = NDArray[np.float64]
Boxes: TypeAlias = NDArray[np.float64]  # (4, n): left, bottom, right and top
Indices: TypeAlias = NDArray[np.intp]

NONE = np.zeros((4, 0))
SQUARE = (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)


def of_loop(points: ArrayLike) -> Edges:
    """Around what the points enclose, whichever way they wind."""
    starts = np.asarray(points, np.float64).T
    edges = np.vstack([starts, np.roll(starts, -1, axis=1)])
    return edges if (edges[0] * edges[3] - edges[1] * edges[2]).sum() >= 0 else turned_round(edges)


def of_path(points: ArrayLike) -> Edges:
    """Both sides of a line of no width. A point that holds NaN leaves a gap."""
    path = np.asarray(points, np.float64).T
    edges = np.vstack([path[:, :-1], path[:, 1:]])
    edges = edges[:, np.isfinite(edges).all(axis=0)]
    return np.hstack([edges, turned_round(edges)])


def turned_round(edges: Edges) -> Edges:
    return edges[[2, 3, 0, 1]]


def transformed(frame: Affine, edges: Edges) -> Edges:
    """By one frame, or one for each. The solid stays on the left in a mirror too."""
    moved = np.array([*frame.apply(edges[0], edges[1]), *frame.apply(edges[2], edges[3])])
    is_mirrored = frame.a * frame.d < frame.b * frame.c
    return np.where(is_mirrored, turned_round(moved), moved) if np.any(is_mirrored) else moved


def inverse(frame: Affine) -> Affine:
    """Not finite for one that is flat."""
    a, b, c, d, x, y = frame
    share = np.divide(1.0, a * d - b * c)
    return Affine(d * share, -b * share, -c * share, a * share, (c * y - d * x) * share, (b * x - a * y) * share)


def boxes_through(frame: Affine, boxes: Boxes) -> Boxes:
    """The upright boxes around what the frame, or each one's own, makes of them."""
    x, y = frame.apply((boxes[0] + boxes[2]) / 2, (boxes[1] + boxes[3]) / 2)
    wide, high = (boxes[2] - boxes[0]) / 2, (boxes[3] - boxes[1]) / 2
    wide, high = abs(frame.a) * wide + abs(frame.c) * high, abs(frame.b) * wide + abs(frame.d) * high
    return np.array([x - wide, y - high, x + wide, y + high])


def clipped(edges: Edges, half_size: ArrayLike) -> tuple[Edges, Indices]:
    """Their parts within a box about the origin, and the edge that each is a part of."""
    starts, ways = edges[:2], edges[2:] - edges[:2]
    half = np.reshape(half_size, (-1, 1))
    low, high = (-half - starts) / ways, (half - starts) / ways  # 0 / 0 for an edge along a side, which is left out
    first = np.maximum(np.minimum(low, high).max(axis=0), 0)
    last = np.minimum(np.maximum(low, high).min(axis=0), 1)
    kept = (first < last).nonzero()[0]
    edges, ways = edges[:, kept], ways[:, kept]
    # Measured from each end, so that a corner which two edges share stays one point.
    edges[:2] += ways * first[kept]
    edges[2:] -= ways * (1 - last[kept])
    return edges, kept
