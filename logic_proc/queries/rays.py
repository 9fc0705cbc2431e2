"""What a ray meets first."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logic_proc.base import arguments
from logic_proc.base.geometry import Point, Vec2
from logic_proc.base.outlines import Points
from logic_proc.base.ragged import least_of_each
from logic_proc.nodes.column_batch import ColumnBatch
from logic_proc.nodes.node import Node
from logic_proc.queries.bodies import Bodies, Indices, Nodes, in_pieces, of_nodes, of_rows
from logic_proc.queries.box_tree import overlapping_boxes

# Which ray, which body, the fraction of the ray's length, and the two parts of a normal of any length.
Crossings: TypeAlias = tuple[Indices, Indices, NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]

_SPARE = 1e-9  # of a body's size: a ray along the seam between two must not slip through
_NONE: Crossings = np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0), np.zeros(0), np.zeros(0)


class RayHit(NamedTuple):
    """`target` is a node, a batch's row or a PlacedTile. `normal` is zero for a ray that starts inside it."""

    target: Any
    point: Vec2
    normal: Vec2
    distance: float


class RayHits(NamedTuple):
    """A row for each ray. One that meets nothing has the target -1, its own end and length, and a zero normal."""

    targets: Indices
    points: Points
    normals: Points
    distances: NDArray[np.float64]


def raycast(things: Nodes, start: Point, end: Point) -> RayHit | None:
    """The first node of a list or subtree, or row of a batch, on the way from `start` to `end`."""
    listed, hits = _cast(things, *one_ray(start, end))
    index = int(hits.targets[0])
    return None if index < 0 else only_hit(hits, index if listed is None else listed[index])


def raycast_many(things: Nodes, starts: ArrayLike, ends: ArrayLike) -> RayHits:
    """`raycast` for (n, 2) points, or one that all rays share. Targets are indices into the list or batch."""
    is_one_node = isinstance(things, Node) and not isinstance(things, ColumnBatch)
    return _cast([things] if is_one_node else things, *many_rays(starts, ends))[1]  # type: ignore[list-item]


def one_ray(start: Point, end: Point) -> tuple[Points, Points]:
    return arguments.points([arguments.pair(start, "start")], "start"), arguments.points(
        [arguments.pair(end, "end")], "end"
    )


def many_rays(starts: ArrayLike, ends: ArrayLike) -> tuple[Points, Points]:
    first, second = arguments.points(np.atleast_2d(starts), "starts"), arguments.points(np.atleast_2d(ends), "ends")
    if len(first) != len(second) and 1 not in (len(first), len(second)):
        raise ValueError(f"there are {len(first)} starts and {len(second)} ends")
    first, second = np.broadcast_arrays(first, second)
    return first, second


def only_hit(hits: RayHits, target: Any) -> RayHit:
    return RayHit(target, Vec2(*hits.points[0].tolist()), Vec2(*hits.normals[0].tolist()), float(hits.distances[0]))


@np.errstate(all="ignore")
def _cast(things: Nodes, starts: Points, ends: Points) -> tuple[list[Node] | None, RayHits]:
    listed, found = (None, of_rows(things)) if isinstance(things, ColumnBatch) else of_nodes(things)
    met = _all_crossings(found, starts, ends)
    if (exact := in_pieces(found, met[1])) is not None:
        found, met = exact, _all_crossings(exact, starts, ends)
    return listed, first_hits([(met[0], found.owners[met[1]], *met[2:])], starts, ends)


def _all_crossings(found: Bodies, starts: Points, ends: Points) -> Crossings:
    # The box around a long, slanting ray holds far more than the ray meets. Those around its parts do not.
    parts = min(32, 1 + math.isqrt(len(found.owners)) // 4) if len(starts) > 1 else 1
    stops = starts.T[:, :, None] + (ends - starts).T[:, :, None] * np.linspace(0, 1, parts + 1)
    low, high = np.minimum(stops[..., :-1], stops[..., 1:]), np.maximum(stops[..., :-1], stops[..., 1:])
    spare = 1e-6 + (high - low).max(axis=0, initial=0) / 8
    boxes = np.vstack([low - spare, high + spare]).reshape(4, -1)
    lots = overlapping_boxes(boxes, found.boxes)
    return _joined(crossings(found, which, rays // parts, starts, ends) for rays, which in lots)


def _joined(lots: Iterable[Crossings]) -> Crossings:
    return tuple(map(np.concatenate, zip(_NONE, *lots, strict=True)))  # type: ignore[return-value]


def crossings(found: Bodies, which: Indices, rays: Indices, starts: Points, ends: Points) -> Crossings:
    """Of pairs of a body and a ray, those that meet. Worked out where the body is the square from -1 to 1."""
    (a, b, c, d, tx, ty), is_round = found.areas(which)
    (x, y), (dx, dy), size = starts[rays].T, (ends - starts)[rays].T, a * d - b * c
    x, y = (d * (x - tx) - c * (y - ty)) / size, (a * (y - ty) - b * (x - tx)) / size
    dx, dy = (d * dx - c * dy) / size, (a * dy - b * dx) / size

    # It is inside from the last side that it enters by until the first that it leaves by.
    normals = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1)], float)
    outside, closing = np.array([x - 1, -x - 1, y - 1, -y - 1, x + y]), np.array([-dx, dx, -dy, dy, -dx - dy])
    is_whole = slice(None) if found.is_half is None else ~found.is_half[which]
    outside[4, is_whole], closing[4, is_whole] = -1, 0
    times, loose_times = outside / closing, (outside - _SPARE) / closing
    entries = np.where(closing > 0, times, -np.inf)
    side, enters = entries.argmax(axis=0), entries.max(axis=0)
    leaves = np.where(closing < 0, loose_times, np.inf).min(axis=0)
    meets = (np.where(closing > 0, loose_times, -np.inf).max(axis=0) <= leaves) & (
        (closing != 0) | (outside <= _SPARE)
    ).all(axis=0)
    is_inside = (np.where(closing > 0, outside + _SPARE, outside - 2 * _SPARE) < 0).all(axis=0)
    meets &= ((closing >= 0) | (outside < -_SPARE)).all(axis=0)  # not if it starts on the outline and leaves
    nx, ny = normals[side].T
    if is_round.any():
        speed, towards, beyond = dx * dx + dy * dy, -(x * dx + y * dy), x * x + y * y - 1
        time = (towards - np.sqrt(towards**2 - speed * beyond)) / speed
        is_inside = np.where(is_round, beyond < -_SPARE, is_inside)
        meets, enters = np.where(is_round, is_inside | (towards > 0), meets), np.where(is_round, time, enters)
        nx, ny = np.where(is_round, x + time * dx, nx), np.where(is_round, y + time * dy, ny)
    enters = np.where(is_inside, 0.0, enters.clip(min=0))
    hits = (meets & (enters <= 1)).nonzero()[0]
    nx, ny = (np.where(is_inside, 0.0, each / size)[hits] for each in (d * nx - b * ny, a * ny - c * nx))
    return rays[hits], which[hits], enters[hits], nx, ny


def first_hits(lots: Iterable[Crossings], starts: Points, ends: Points) -> RayHits:
    """The nearest crossing of each ray. The second array of each lot names the targets."""
    rays, targets, fractions, nx, ny = _joined(lots)
    first = least_of_each(rays, fractions)
    found, reach, normals = np.full(len(starts), -1, np.intp), np.ones(len(starts)), np.zeros((len(starts), 2))
    found[rays[first]], reach[rays[first]] = targets[first], fractions[first]
    length = np.hypot(nx[first], ny[first]).clip(min=1e-300)
    normals[rays[first]] = np.column_stack([nx[first] / length, ny[first] / length]) + 0.0
    way = (ends - starts) * reach[:, None]
    return RayHits(found, np.where(found[:, None] < 0, ends, starts + way), normals, np.hypot(*way.T))
