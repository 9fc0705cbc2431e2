"""Tiled's objects, completed from their templates and moved into our coordinates."""

import contextlib
import copy
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pytiled_parser import Size, tiled_object

from logic_proc.base import files
from logic_proc.base.geometry import Point, Vec2, placement
from logic_proc.maps.grids import Grid
from logic_proc.maps.objects import MapObject
from logic_proc.maps.tile_sprites import pose_in
from logic_proc.maps.tiled.parts import Part
from logic_proc.maps.tilesets import Tile, Tiles
from logic_proc.nodes.node import Node
from logic_proc.nodes.sprite import Sprite
from logic_proc.text.label import Label
from shm.protocol.errors import AssetNotFoundError

# The point of a tile object's box that lies at its position, as a fraction from the bottom left.
ALIGNMENTS = {
    (vertical + horizontal or "center"): Vec2(x, y)
    for vertical, y in (("top", 1), ("", 0.5), ("bottom", 0))
    for horizontal, x in (("left", 0), ("", 0.5), ("right", 1))
}
_FROM_TEMPLATE = {"name": {"name"}, "class_": {"type", "class"}, "rotation": {"rotation"}, "visible": {"visible"}}

_Read = tuple[Any, dict[str, Any]]  # pytiled-parser's object, and its properties


class ObjectReader:
    def __init__(self, tiles: Tiles, first_id_of: Callable[[Part], int]) -> None:
        self._tiles, self._first_id_of = tiles, first_id_of
        self._templates: dict[Path, _Read] = {}
        self._paths: dict[tuple[Path, str], Path] = {}

    def _template(self, part: Part) -> _Read:
        key = part.file, part.attributes["template"]
        file = self._paths[key] = self._paths.get(key) or part.neighbour(key[1])
        if file not in self._templates:
            with files.loading(file):
                template = Part.read(file, "template")
                if len(held := template.children("object")) != 1:
                    raise ValueError("a template holds one object")
                parsed = held[0].as_object()
                if isinstance(parsed, tiled_object.Tile):
                    for reference in template.children("tileset")[:1]:
                        parsed.gid += self._first_id_of(reference) - reference.whole("firstgid")
                self._templates[file] = parsed, held[0].properties()
        return self._templates[file]

    def _whole(self, part: Part) -> _Read:
        parsed, properties = part.as_object(), part.properties()
        if part.attributes.get("template"):
            base, inherited = self._template(part)
            parsed, properties = _completed(parsed, base, set(part.attributes)), copy.deepcopy(inherited) | properties
        if not math.isfinite(sum((*parsed.coordinates, *parsed.size, parsed.rotation))):
            raise ValueError(f"object {parsed.id} has a position, size or rotation that is not finite")
        return parsed, properties

    def read(self, part: Part, grid: Grid, offset: Point = (0, 0)) -> MapObject:
        """An object on a layer that lies at `offset` in the map. Its node is placed within that layer."""
        parsed, properties = self._whole(part)

        def placed(x: float, y: float) -> Vec2:
            point = parsed.coordinates.x + x, parsed.coordinates.y + y
            return Vec2(*grid.from_tiled(*grid.project(*point)))

        origin, shape, size = placed(0, 0), type(parsed).__name__.lower(), Vec2(*parsed.size)
        tile, kind = None, parsed.class_
        node: Node | None = None
        if shape == "tile":
            tile = self._tiles.require(parsed.gid)
            size = Vec2(size.x or tile.texture.size[0], size.y or tile.texture.size[1])
            anchor = ALIGNMENTS[tile.tileset.alignment or grid.default_alignment]
            outline = _box(Vec2(-anchor.x * size.x, -anchor.y * size.y), size)
            node = _sprite(tile, parsed, origin, outline[0], size, grid)
            kind, properties = kind or tile.type, copy.deepcopy(tile.properties) | properties
        elif shape == "text":
            outline, node = _box(Vec2(0, -size.y), size), _label(parsed, origin)
        elif shape in ("rectangle", "ellipse"):
            outline = [placed(*corner) - origin for corner in _box(Vec2(0, size.y), Vec2(size.x, -size.y))]
        else:
            outline = [placed(*point) - origin for point in getattr(parsed, "points", [(0, 0)])]
        if node is not None:
            node.name, node.visible = parsed.name or None, parsed.visible
            node.opacity = 255 * float(part.attributes.get("opacity", 1))
        turn = placement(*(origin + offset), float(parsed.rotation), 1, 1)
        points = tuple(Vec2(*turn.apply(*point)) for point in outline)
        position = points[0] if shape in ("rectangle", "ellipse", "text") else origin + offset
        return MapObject(
            parsed.id, parsed.name, kind, shape, position, size, parsed.rotation, bool(parsed.visible), points,
            properties, getattr(parsed, "text", None), tile, node,
        )  # fmt: skip


def _box(corner: Vec2, size: Vec2) -> list[Vec2]:
    return [corner + Vec2(x * size.x, y * size.y) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]


def _completed(own: Any, base: Any, stated: set[str]) -> Any:
    """An object with whatever it does not state taken from its template."""
    whole = copy.copy(base if isinstance(own, tiled_object.Rectangle) else own)
    whole.id, whole.coordinates = own.id, own.coordinates
    whole.size = Size((own if "width" in stated else base).size[0], (own if "height" in stated else base).size[1])
    for name, keys in _FROM_TEMPLATE.items():
        setattr(whole, name, getattr(own if keys & stated else base, name))
    return whole


def _sprite(tile: Tile, parsed: tiled_object.Tile, origin: Vec2, corner: Vec2, box: Vec2, grid: Grid) -> Sprite:
    """At the object's own position, so that it turns about the same point as in Tiled."""
    width, height = tile.texture.size
    pose = pose_in(box, tile.tileset, (width, height), parsed.gid, grid)
    scale = abs(pose.scale_x), abs(pose.scale_y)
    x, y = placement(corner.x + pose.x, corner.y + pose.y, float(pose.rotation), *scale).unapply(0, 0)
    return Sprite(
        tile.texture,
        position=origin,
        rotation=parsed.rotation + pose.rotation,
        scale=scale,
        anchor=(0.5 + x / width, 0.5 + y / height),
        flip_x=pose.scale_x < 0,
        flip_y=pose.scale_y < 0,
    )


def _label(parsed: tiled_object.Text, top_left: Vec2) -> Label:
    across = {"center": 0.5, "right": 1}.get(parsed.horizontal_align, 0)
    down = {"center": 0.5, "bottom": 1}.get(parsed.vertical_align, 0)
    turn = placement(*top_left, float(parsed.rotation), 1, 1)
    label = Label(
        parsed.text,
        font_size=parsed.font_size,
        text_color=parsed.color,
        max_width=parsed.size.width if parsed.wrap else None,
        align="center" if across == 0.5 else "right" if across else "left",
        anchor=(across, 1 - down),
        position=turn.apply(across * parsed.size.width, -down * parsed.size.height),
        rotation=parsed.rotation,
    )
    if parsed.font_family != "sans-serif":
        with contextlib.suppress(AssetNotFoundError):  # Tiled, too, stands in for a font that is not installed
            label.font = parsed.font_family
    return label
