"""Tiled's objects, completed from their templates and moved into our coordinates."""

import contextlib
import copy
import math

from logic_proc.base.geometry import Point, Vec2, placement
from logic_proc.maps.grids import Grid
from logic_proc.maps.objects import MapObject
from logic_proc.maps.tile_sprites import pose_in
from logic_proc.maps.tiled.elements import Element
from logic_proc.maps.tiled.properties import properties_of
from logic_proc.maps.tiled.templates import SHAPES, Templates
from logic_proc.maps.tiled.text_objects import label_of
from logic_proc.maps.tilesets import Tile, Tiles
from logic_proc.nodes.node import Node
from logic_proc.nodes.sprite import Sprite

# The point of a tile object's box that lies at its position, as a fraction from the bottom left.
ALIGNMENTS = {
    (vertical + horizontal or "center"): Vec2(x, y)
    for vertical, y in (("top", 1), ("", 0.5), ("bottom", 0))
    for horizontal, x in (("left", 0), ("", 0.5), ("right", 1))
}
BOXES = "rectangle", "ellipse", "capsule", "text"


class ObjectReader:
    def __init__(self, tiles: Tiles, templates: Templates) -> None:
        self._tiles, self._templates = tiles, templates

    def read(self, element: Element, grid: Grid, offset: Point = (0, 0)) -> MapObject:
        """An object on a layer that lies at `offset` in the map. Its node is placed within that layer."""
        element = self._templates.apply(element)
        left, top, rotation = element.number("x", 0), element.number("y", 0), element.number("rotation", 0)
        size = Vec2(element.number("width", 0), element.number("height", 0))
        name, kind, visible = element.text("name", ""), element.text("type", ""), element.flag("visible", True)

        def placed(x: float, y: float) -> Vec2:
            return Vec2(*grid.from_tiled(*grid.project(left + x, top + y)))

        origin, properties, figure = placed(0, 0), properties_of(element), element.find(*SHAPES)
        shape, tile, text = figure.kind if figure else "rectangle", None, None
        node: Node | None = None
        if gid := element.integer("gid", 0):
            shape, tile = "tile", self._tiles.require(gid)
            size = Vec2(size.x or tile.texture.size[0], size.y or tile.texture.size[1])
            anchor = ALIGNMENTS[tile.tileset.alignment or grid.default_alignment]
            outline = _box(Vec2(-anchor.x * size.x, -anchor.y * size.y), size)
            node = _sprite(tile, gid, origin, rotation, outline[0], size, grid)
            kind, properties = kind or tile.type, copy.deepcopy(tile.properties) | properties
        elif figure is None or shape in ("ellipse", "capsule"):
            outline = [placed(*corner) - origin for corner in _box(Vec2(0, size.y), Vec2(size.x, -size.y))]
        elif shape == "text":
            outline, text = _box(Vec2(0, -size.y), size), figure.content
            node = label_of(figure, origin, rotation, size)
        elif shape == "point":
            outline = [Vec2(0, 0)]
        else:
            outline = [placed(*point) - origin for point in _points(figure, element)]
        if node is not None:
            node.name, node.visible, node.opacity = name or None, visible, 255 * element.number("opacity", 1)
        turn = placement(*(origin + offset), rotation, 1, 1)
        points = tuple(Vec2(*turn.apply(*point)) for point in outline)
        position = points[0] if shape in BOXES else origin + offset
        return MapObject(
            element.integer("id", 0), name, kind, shape, position, size, rotation, visible, points, properties,
            text, tile, node,
        )  # fmt: skip


def _box(corner: Vec2, size: Vec2) -> list[Vec2]:
    return [corner + Vec2(x * size.x, y * size.y) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]


def _points(figure: Element, owner: Element) -> list[tuple[float, float]]:
    with contextlib.suppress(TypeError, ValueError):
        points = [(float(x), float(y)) for x, y in figure.content]
        if points and math.isfinite(sum(map(sum, points))):
            return points
    raise ValueError(f"the points of object {owner.integer('id', 0)} are not pairs of finite numbers")


def _sprite(tile: Tile, gid: int, origin: Vec2, rotation: float, corner: Vec2, box: Vec2, grid: Grid) -> Sprite:
    """At the object's own position, so that it turns about the same point as in Tiled."""
    width, height = tile.texture.size
    pose = pose_in(box, tile.tileset, (width, height), gid, grid)
    scale = abs(pose.scale_x), abs(pose.scale_y)
    x, y = placement(corner.x + pose.x, corner.y + pose.y, float(pose.rotation), *scale).unapply(0, 0)
    return Sprite(
        tile.texture,
        position=origin,
        rotation=rotation + pose.rotation,
        scale=scale,
        anchor=(0.5 + x / width, 0.5 + y / height),
        flip_x=pose.scale_x < 0,
        flip_y=pose.scale_y < 0,
    )
