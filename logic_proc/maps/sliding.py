"""Moving a box until something solid stops it."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from logic_proc.base.geometry import Point, Rect, Vec2, rect_around
from logic_proc.maps.tile_layer import PlacedTile

# A box that rests on a tile is in it by a rounding error as often as not. This deep still counts as touching.
_SKIN = 1e-6

SolidTiles = Callable[[Point], Iterable[PlacedTile]]


class Movement(NamedTuple):
    """Where a box came to, how far that is, and the tile that stopped each of its sides, if any."""

    rect: Rect
    offset: Vec2
    left: PlacedTile | None
    right: PlacedTile | None
    bottom: PlacedTile | None
    top: PlacedTile | None


def slide(solid_tiles: SolidTiles, rect: Rect, wanted: Vec2) -> Movement:
    if not math.isfinite(sum(wanted)):
        raise ValueError(f"slide takes a finite offset, not {wanted}")
    x, y, width, height = rect
    dx, wall = _sweep(solid_tiles, rect, 0, wanted.x)
    dy, floor = _sweep(solid_tiles, Rect(x + dx, y, width, height), 1, wanted.y)
    left, right = (wall, None) if wanted.x < 0 else (None, wall)
    bottom, top = (floor, None) if wanted.y < 0 else (None, floor)
    return Movement(Rect(x + dx, y + dy, width, height), Vec2(dx, dy), left, right, bottom, top)


def _sweep(solid_tiles: SolidTiles, box: Rect, axis: int, distance: float) -> tuple[float, PlacedTile | None]:
    """How far the box gets along one axis, and what is in its way."""
    if not distance:
        return 0.0, None
    way, across = list(box), 1 - axis
    way[axis] += min(distance, 0)
    way[axis + 2] += abs(distance)
    room, stopper = abs(distance), None
    for placed in solid_tiles(way):
        for block in _blocks(placed):
            gap = _gap(box, block, axis) if distance > 0 else _gap(block, box, axis)
            if -_SKIN <= gap < room and max(_gap(box, block, across), _gap(block, box, across)) < -_SKIN:
                room, stopper = gap, placed
    return room if distance > 0 else 0.0 - room, stopper


def _gap(lower: Rect, upper: Rect, axis: int) -> float:
    return upper[axis] - lower[axis] - lower[axis + 2]


def _blocks(placed: PlacedTile) -> Iterable[Rect]:
    return filter(None, map(rect_around, placed.outlines)) if placed.tile.shapes else [placed.rect]
