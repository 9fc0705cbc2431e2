"""Moving a box until something solid stops it. Games do this for every walker, so it works on plain numbers."""

import math
from typing import Any, NamedTuple

from logic_proc.base.geometry import Rect, Vec2
from logic_proc.maps.blocks import Block, is_slope
from logic_proc.maps.solids import Solids
from logic_proc.maps.tile_layer import PlacedTile
from logic_proc.nodes.node import Node

# A box that rests on a tile is in it by a rounding error as often as not. This deep still counts as touching.
SKIN = 1e-6
_PARALLEL = 1e-9
_SHORT = 64  # pixels: a longer move looks up each of its two legs, and not the whole area between them

_new = tuple.__new__


class Movement(NamedTuple):
    """Where a box came to, how far that is, and the tile that stopped each of its sides, if any."""

    rect: Rect
    offset: Vec2
    left: PlacedTile | None
    right: PlacedTile | None
    bottom: PlacedTile | None
    top: PlacedTile | None


def steepest_rise(max_slope: float) -> float:
    """Up for each pixel along, with a little to spare so that 45 takes a diagonal."""
    if not 0 <= max_slope < 90:
        raise ValueError(f"max_slope is in degrees, at least 0 and less than 90, not {max_slope!r}")
    return math.tan(math.radians(max_slope)) * (1 + 1e-6)


def slide(
    solids: Solids,
    tile_map: Node,
    x: float,
    y: float,
    w: float,
    h: float,
    dx: float,
    dy: float,
    rise: float,
    drop: bool,
) -> Movement:
    left, right = (x + dx, x + w) if dx < 0 else (x, x + w + dx)
    reach = abs(dx) * rise + 2 * SKIN if solids.has_slopes else 0.0  # how far slopes can take it up or down
    is_short = -_SHORT < dx < _SHORT or -_SHORT < dy < _SHORT
    bottom, top = (y, y + h) if not is_short else (y + dy, y + h) if dy < 0 else (y, y + h + dy)
    blocks = solids.blocks_in(tile_map, left, bottom - reach, right, top + reach)
    if is_short and not blocks:
        return _new(Movement, (_new(Rect, (x + dx, y + dy, w, h)), _new(Vec2, (dx, dy)), None, None, None, None))

    if drop:
        blocks = [block for block in blocks if not block[5]]
    ground = _sweep(blocks, x, y, w, h, 0.0, -1.0, 2 * SKIN)[1] if reach and dx and dy < 0 else None
    along, climbed, wall = _walk(blocks, x, y, w, h, dx, rise) if dx else (0.0, 0.0, None)
    x, y = x + along, y + climbed
    if not is_short:
        blocks = solids.blocks_in(tile_map, x, y + min(dy, 0) - reach, x + w, y + h + max(dy, 0))
        blocks = [block for block in blocks if not (drop and block[5])]
    floor = None
    if ground is not None:  # it keeps its feet on a slope that falls away
        fall, floor = _sweep(blocks, x, y, w, h, 0.0, -1.0, abs(along) * rise - dy)
        if floor is not None and not (_is_walkable(floor, rise) or _is_walkable(ground, rise)):
            floor = None
    if floor is None:
        fall, floor = _sweep(blocks, x, y, w, h, 0.0, -1.0 if dy < 0 else 1.0, abs(dy)) if dy else (0.0, None)
    up = 0.0 - fall if dy < 0 else fall

    side = wall and wall[6][0].placed(*wall[6][1:])
    end = floor and floor[6][0].placed(*floor[6][1:])
    sides = ((side, None) if dx < 0 else (None, side)) + ((end, None) if dy < 0 else (None, end))
    return _new(Movement, (_new(Rect, (x, y + up, w, h)), _new(Vec2, (along, climbed + up)), *sides))


def _is_walkable(block: Block, rise: float) -> bool:
    normal = block[4]
    return normal is not None and is_slope(block) and abs(normal[0]) <= rise * normal[1]


def _walk(
    blocks: list[Block], x: float, y: float, w: float, h: float, dx: float, rise: float
) -> tuple[float, float, Any]:
    """Along x, and up any slopes on the way. Returns how far it got along and up, and what stopped it."""
    way, wanted = -1.0 if dx < 0 else 1.0, abs(dx)
    along = climbed = gradient = 0.0
    leg = wanted
    while True:
        gone, block = _sweep(blocks, x + way * along, y + climbed, w, h, way, gradient, leg)
        is_there = block is None and leg == wanted - along
        along, climbed = along + gone, climbed + gone * gradient
        if is_there:
            return dx, climbed, None
        if block is None:  # at the top of a slope
            gradient, leg = 0.0, wanted - along
        elif block[4] and _is_walkable(block, rise) and block[1] - SKIN <= y + climbed < block[3]:
            gradient = abs(block[4][0]) / block[4][1]
            leg = min(wanted - along, (block[3] - y - climbed) / gradient)
        else:
            return 0.0 - along if dx < 0 else along, climbed, block


def _sweep(
    blocks: list[Block], x: float, y: float, w: float, h: float, ux: float, uy: float, room: float
) -> tuple[float, Any]:
    """How many times (ux, uy) the box can move, up to `room`, and the block that is then in its way."""
    stopper = None
    west, east = (x + ux * room, x + w + SKIN) if ux < 0 else (x - SKIN, x + w + ux * room)
    south, north = (y + uy * room, y + h + SKIN) if uy < 0 else (y - SKIN, y + h + uy * room)
    if not ux:  # what only touches its flanks is not in its way
        west, east = x + SKIN, x + w - SKIN
    elif not uy:
        south, north = y + SKIN, y + h - SKIN
    for block in blocks:
        left, bottom, right, top, normal, one_way, _ = block
        if top < south or bottom > north or right < west or left > east:
            continue
        if normal is None and not (ux and uy):
            gap = (left - x - w if ux > 0 else x - right) if ux else (bottom - y - h if uy > 0 else y - top)
            if -SKIN <= gap < room:
                room, stopper = gap, block
            continue
        spans = [(left - x - w, right - x, ux), (bottom - y - h, top - y, uy)]
        if normal is not None:
            nx, ny = normal
            if nx * ux + ny * uy > -_PARALLEL:
                continue
            away = (nx * (left + right - 2 * x - w) + ny * (bottom + top - 2 * y - h)) / 2
            half = (abs(nx) * w + abs(ny) * h) / 2
            spans.append((away - half, away + half, nx * ux + ny * uy))
        gap = _first_touch(spans)
        if gap < room and not (one_way and ux and y + gap * uy < bottom - SKIN):
            room, stopper = gap, block
    return room, stopper


def _first_touch(spans: list[tuple[float, float, float]]) -> float:
    """Two shapes overlap while, on every axis, the time multiplied by the speed lies between a low and a high.

    Infinity if they overlap already, never will, or only graze.
    """
    touches = enters = -math.inf
    leaves = math.inf
    for low, high, speed in spans:
        if speed:
            near, far, pace = (low, high, speed) if speed > 0 else (-high, -low, -speed)
            touches, enters = max(touches, near / pace), max(enters, (near + SKIN) / pace)
            leaves = min(leaves, max(far - SKIN, near + 2 * SKIN) / pace)  # a point still meets a line
        elif low > -SKIN or high < SKIN:
            return math.inf
    return max(touches, -SKIN) if 0 <= enters < leaves else math.inf
