"""What a tile puts in the way of a moving box: upright boxes, and the sides of any other outline."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from logic_proc.base.geometry import Affine, Rect, Vec2
from logic_proc.maps.objects import MapObject
from logic_proc.maps.tile_sprites import Palette

# Left, bottom, right and top; None for a box, else the outward normal of the side that is its diagonal; whether it is
# one-way; and what it belongs to. A plain tuple, as each slide makes several.
Block: TypeAlias = tuple[float, float, float, float, tuple[float, float] | None, bool, Any]

_ELLIPSE_SIDES = 16
_ROUNDING = 9  # decimals: a quarter turn leaves a level side a little off


class Outline(NamedTuple):
    points: list[Vec2]
    is_closed: bool

    def moved(self, transform: Affine) -> "Outline":
        moved = (transform.apply(*point) for point in self.points)
        return self._replace(points=[Vec2(*(round(float(each), _ROUNDING) for each in point)) for point in moved])


def outlines_of(palette: Palette, number: int) -> list[Outline]:
    """Of the tile with this id and flags, from the bottom left of its cell."""
    tile = palette.tiles[number]
    if not tile.shapes:
        width, height = palette.grid.tile_size
        return [Outline([Vec2(0, 0), Vec2(width, 0), Vec2(width, height), Vec2(0, height)], True)]
    found = [Outline(outline_points(shape), shape.shape != "polyline") for shape in tile.shapes]
    return [outline.moved(palette.picture_to_cell(number)) for outline in found]


def outline_points(shape: MapObject, sides: int = _ELLIPSE_SIDES) -> list[Vec2]:
    if shape.shape == "capsule":
        return _capsule(sides, *shape.points)
    return _ellipse(sides, *shape.points) if shape.shape == "ellipse" else list(shape.points)


def _capsule(sides: int, *corners: Vec2) -> list[Vec2]:
    """Half a circle at each end of the box's longer side."""
    along, across = corners[1] - corners[0], corners[3] - corners[0]
    center = corners[0] + (along + across) / 2
    if along.length < across.length:
        along, across = across, -along
    if along.length == across.length or not across.length:
        return _ellipse(sides, *corners)
    outwards = along * (across.length / along.length / 2)
    angles = (math.tau * side / sides for side in range(sides // 2 + 1))
    end = [along / 2 + outwards * (math.sin(angle) - 1) - across / 2 * math.cos(angle) for angle in angles]
    return [center + point for point in end] + [center - point for point in end]


def _ellipse(sides: int, *corners: Vec2) -> list[Vec2]:
    across, up = (corners[1] - corners[0]) / 2, (corners[3] - corners[0]) / 2
    angles = (math.tau * side / sides for side in range(sides))
    return [corners[0] + across * (1 + math.cos(angle)) + up * (1 + math.sin(angle)) for angle in angles]


def upright_box(outline: Outline) -> Rect | None:
    """The outline as a Rect, if it is one."""
    points = outline.points
    xs, ys = (sorted(set(axis)) for axis in zip(*points, strict=True))
    if len(xs) == len(ys) == 1 or (
        outline.is_closed and len(xs) == len(ys) == 2 and all(a.x == b.x or a.y == b.y for a, b in _sides(points))
    ):
        return Rect(xs[0], ys[0], xs[-1] - xs[0], ys[-1] - ys[0])
    return None


def _sides(points: list[Vec2]) -> Iterator[tuple[Vec2, Vec2]]:
    return zip(points, points[1:] + points[:1], strict=True)


def blocks_of(outlines: Iterable[Outline], one_way: bool, owner: Any = None) -> Iterator[Block]:
    """A one-way tile has only the sides that face up."""
    for outline in outlines:
        if not one_way and (box := upright_box(outline)) is not None:
            yield box.left, box.bottom, box.right, box.top, None, False, owner
            continue
        points = outline.points if outline.is_closed else outline.points + outline.points[-2:0:-1]
        if sum(start.cross(end) for start, end in _sides(points)) < 0:
            points = points[::-1]
        for start, end in _sides(points):
            normal = Vec2(end.y - start.y, start.x - end.x).normalized()
            if normal.y > 0 if one_way else start != end:
                (left, right), (bottom, top) = sorted((start.x, end.x)), sorted((start.y, end.y))
                yield left, bottom, right, top, (normal.x, normal.y), one_way, owner


def is_slope(block: Block) -> bool:
    return block[4] is not None and all(block[4])
