"""What each of many lights reaches, as triangles, in one pass of numpy.

Each light is at the origin of a space of its own, where it spans the square from -1 to 1. The directions of its edges'
ends cut that into sectors. No edge ends inside a sector, so one edge stops all of its rays, unless two cross there.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.ragged import spread
from logic_proc.lighting.edges import SQUARE, Edges, Indices, of_loop

Floats = NDArray[np.float64]

_SIDES = of_loop(SQUARE)
_TURN = 8.0  # more than a full turn, so that `light * _TURN + angle` sorts by light and then by angle
_THIN = 1e-9  # twice the area of a light's triangle with an edge that it sees end on
_HAIR = 1e-6
_SAMPLES = np.array([[1e-3], [1 - 1e-3]])  # how far across a sector its two rays are cast
_MOST_ROUNDS = 6  # of cutting sectors where edges cross


class Triangles(NamedTuple):
    corners: Floats  # (3 n, 2), light by light
    counts: Indices  # of each light's corners


class _Walls(NamedTuple):
    """Edges as the light sees them."""

    lights: Indices
    angles: Floats  # (2, n): of the two ends, anticlockwise
    lines: Floats  # (2, n): its dot product with a direction is that ray's nearness: 1 over the distance to the edge
    is_entry: NDArray[np.bool_]  # whether rays go into the solid here
    is_bound: NDArray[np.bool_]  # whether it is a side of the light's square


class _Sectors(NamedTuple):
    lights: Indices
    angles: Floats  # (2, n)
    stops: Indices  # (2, n): the walls that stop its first ray and its last
    entries: Indices  # (2, n): those by which these rays first enter a solid, or else leave the square


def lit_triangles(half_cones: Floats, lights: Indices, edges: Edges, lights_solids: bool) -> Triangles:
    """`edges` lie within the squares of their `lights`. Each shines up to `half_cones` radians either side of +x.

    A ray stops where it first enters a solid or, with `lights_solids`, where it next leaves one. So a solid that holds
    the light does not stop it.
    """
    count = len(half_cones)
    walls, each = _walls(count, lights, edges), np.arange(count)
    cut_lights = np.concatenate([walls.lights, walls.lights, each, each, each, each])
    cuts = np.concatenate([*walls.angles, -half_cones, half_cones, np.full(count, -math.pi), np.full(count, math.pi)])
    for _ in range(_MOST_ROUNDS):
        sectors = _sectors(walls, cut_lights, cuts, half_cones, lights_solids)
        crossed, crossings = _crossings(walls, sectors)
        if not len(crossed):
            break
        cut_lights, cuts = np.append(cut_lights, crossed), np.append(cuts, crossings)
    return _triangles(walls, _joined(sectors), count)


def _walls(count: int, lights: Indices, edges: Edges) -> _Walls:
    x0, y0, x1, y1 = edges
    if (is_end_on := abs(x0 * y1 - y0 * x1) < _THIN).any():  # a light on a wall's face counts as outside it
        inwards = np.array([y0 - y1, x1 - x0]) * (is_end_on * _HAIR / np.hypot(x1 - x0, y1 - y0))
        edges = edges + np.vstack([inwards, inwards])
    is_bound = np.arange(len(lights) + 4 * count) >= len(lights)
    lights, edges = np.append(lights, np.arange(count).repeat(4)), np.hstack([edges, np.tile(_SIDES, count)])
    areas = edges[0] * edges[3] - edges[1] * edges[2]
    if not (is_seen := abs(areas) >= _THIN).all():
        lights, edges, areas, is_bound = lights[is_seen], edges[:, is_seen], areas[is_seen], is_bound[is_seen]
    angles, is_entry = np.arctan2(edges[1::2], edges[::2]), areas < 0
    lines = np.array([edges[3] - edges[1], edges[0] - edges[2]]) / areas
    return _Walls(lights, np.where(is_entry, angles[::-1], angles), lines, is_entry, is_bound)


def _sectors(walls: _Walls, cut_lights: Indices, cuts: Floats, half_cones: Floats, lights_solids: bool) -> _Sectors:
    """`cuts` starts with the walls' angles."""
    _, chosen, places = np.unique(cut_lights * _TURN + cuts, return_index=True, return_inverse=True)
    lights, starts = cut_lights[chosen], cuts[chosen]
    angles, count = np.array([starts, np.append(starts[1:], -math.pi)]), len(starts)
    rays = angles[0] + (angles[1] - angles[0]) * _SAMPLES

    # Each wall, paired with every sector that it spans. Its light's sectors form a ring.
    totals = np.bincount(lights)
    ring_starts, ring_sizes = (totals.cumsum() - totals)[walls.lights], totals[walls.lights]
    first, last = places[: 2 * len(walls.lights)].reshape(2, -1) - ring_starts
    wall, within = spread((last - first) % ring_sizes)
    sector = (first[wall] + within) % ring_sizes[wall] + ring_starts[wall]

    across, up = walls.lines.take(wall, axis=1)
    is_entry, is_bound = walls.is_entry[wall], walls.is_bound[wall]
    stops, entries = np.zeros((2, 2, count), np.intp)

    def nearest(nearness: Floats, found: Indices) -> Floats:
        """Notes each sector's nearest wall in `found`, and gives each pair that wall's nearness."""
        greatest: Floats = np.zeros(count)
        np.maximum.at(greatest, sector, nearness)
        theirs: Floats = greatest.take(sector)
        is_nearest = nearness == theirs
        found[sector[is_nearest]] = wall[is_nearest]
        return theirs

    for side, (cos, sin) in enumerate(zip(np.cos(rays), np.sin(rays), strict=True)):
        nearness = across * cos[sector] + up * sin[sector]
        entered = nearest(nearness * (is_entry | is_bound), entries[side])
        if lights_solids:
            nearest(nearness * (~is_entry & (nearness <= entered * (1 + _HAIR))), stops[side])
    stops = stops if lights_solids else entries
    kept = ((angles[1] - angles[0] > _THIN) & (abs(rays[0]) < half_cones[lights])).nonzero()[0]
    return _Sectors(lights[kept], angles[:, kept], stops[:, kept], entries[:, kept])


def _crossings(walls: _Walls, sectors: _Sectors) -> tuple[Indices, Floats]:
    """The lights and angles at which one wall takes over from another inside a sector."""
    split = (sectors.stops[0] != sectors.stops[1]).nonzero()[0]
    if not len(split):
        return split, np.zeros(0)
    # The stop changes where two stops cross, or where one passes in front of the entry.
    met = np.vstack([sectors.stops[:, split], sectors.entries[:, split]])
    first, last, split = met[[0, 0, 0, 1, 1]].ravel(), met[[1, 2, 3, 2, 3]].ravel(), np.tile(split, 5)
    (start, end), (across, up) = sectors.angles[:, split], walls.lines[:, first] - walls.lines[:, last]
    angles = start + (np.arctan2(across, -up) - start) % math.pi
    is_inside = (angles > start + _HAIR) & (angles < end - _HAIR) & (abs(across) + abs(up) > _HAIR)
    return sectors.lights[split[is_inside]], angles[is_inside]


def _joined(sectors: _Sectors) -> _Sectors:
    """Neighbours that one wall stops become one. Walls belong to one light, so this never joins two."""
    lights, angles, stops, entries = sectors
    is_first = np.ones(len(lights) + 1, bool)
    is_first[1:-1] = (stops[0, 1:] != stops[0, :-1]) | (stops[1, 1:] != stops[1, :-1]) | (stops[0, 1:] != stops[1, 1:])
    is_first[1:-1] |= angles[0, 1:] - angles[1, :-1] > _HAIR  # the dark behind a cone
    first, last = is_first[:-1], is_first[1:]
    return _Sectors(lights[first], np.array([angles[0, first], angles[1, last]]), stops[:, first], entries[:, first])


def _triangles(walls: _Walls, sectors: _Sectors, count: int) -> Triangles:
    """Where neighbours differ in length, the longer gets a corner at the shorter's. Else their seam could sparkle."""
    lights, angles, stops, _ = sectors
    rays = np.array([np.cos(angles), np.sin(angles)])  # axis, side, sector
    nearness = (walls.lines[:, stops] * rays).sum(axis=0)
    far = 1 / np.maximum(nearness, abs(rays).max(axis=0))

    totals = np.bincount(lights, minlength=count)
    ends, following = totals.cumsum()[totals > 0], np.arange(1, len(lights) + 1)
    following[ends - 1] = ends - totals[totals > 0]
    before = (abs(rays[:, 1] - rays[:, 0, following]).sum(axis=0) < _HAIR).nonzero()[0]
    after, near = following[before], far.copy()
    rays[:, 1, before] = rays[:, 0, after]
    near[1, before] = near[0, after] = np.minimum(far[1, before], far[0, after])
    is_longer = far > near + _HAIR

    points = np.zeros((len(lights), 5, 2))
    points[:, 1:3], points[:, 3:] = (rays * near).T, (rays * np.where(is_longer, far, near)).T
    is_drawn = np.column_stack([np.ones(len(lights), bool), *is_longer])
    corners = points[:, [[0, 1, 2], [1, 3, 4], [1, 4, 2]]][is_drawn].reshape(-1, 2)
    return Triangles(corners, 3 * np.bincount(lights, is_drawn.sum(axis=1), count).astype(np.intp))
