"""A Tiled map as a grid, tiles and layers."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from logic_proc.base import arguments, files
from logic_proc.base.geometry import Rect, Vec2
from logic_proc.maps.grids import Grid, Isometric, Orthogonal, Staggered
from logic_proc.maps.layers import ImageLayer, MapLayer, ObjectLayer
from logic_proc.maps.tile_layer import TileLayer, check_cells
from logic_proc.maps.tile_sprites import Palette
from logic_proc.maps.tiled import tile_data
from logic_proc.maps.tiled.parts import Part, color
from logic_proc.maps.tiled.tileset_files import TilesetReader, is_solid
from logic_proc.resources.texture import Filter

MAX_DEPTH = 100
# Positions are float32, which holds half pixels exactly up to here.
MAX_PIXELS = 1 << 23
_MAX_CELL_NUMBER = 1 << 24


class MapFile:
    def __init__(self, file: Path, filter: Filter) -> None:
        part = Part.read(file, "map")
        self._is_infinite = files.truth(part.attributes.get("infinite", False))
        self._grid = _grid(part, *self._extent(part))
        self._tilesets = TilesetReader(filter)
        for reference in part.children("tileset"):
            self._tilesets.add(reference)
        self.palette = Palette(self._grid, self._tilesets.tiles)
        self.properties, self.background = part.properties(), color(part.attributes.get("backgroundcolor"))
        origin = (float(part.attributes.get(f"parallaxorigin{axis}", 0)) for axis in "xy")
        self._parallax_origin = Vec2(*self._grid.from_tiled(*origin))
        self.layers = [self._layer(each, Vec2(0, 0)) for each in part.children("layer")]

    def _extent(self, part: Part) -> tuple[range, range]:
        """The columns and rows, checked against the limit before anything is unpacked."""
        layers = list(_tile_layers(part, 0))
        areas = [_area(patch) for layer in layers for patch, _ in layer.patches() if self._is_real(patch)]
        columns, rows = _area(part)
        if self._is_infinite and areas:
            columns, rows = (
                range(min(each.start for each in side), max(each.stop for each in side))
                for side in zip(*areas, strict=True)
            )
        if not (columns and rows):
            raise ValueError(f"a map cannot have {len(columns)}x{len(rows)} cells")
        check_cells(len(columns) * len(rows) * len(layers))
        check_cells(sum(len(across) * len(down) for across, down in areas))
        return columns, rows

    def _is_real(self, patch: Part) -> bool:
        """An empty layer of an infinite map has no chunks, and its own size means nothing."""
        return patch.kind == "chunk" or not self._is_infinite

    def _layer(self, part: Part, outer_offset: Vec2) -> MapLayer:
        parsed = part.as_layer()
        offset = Vec2(parsed.offset.x, -parsed.offset.y)
        if not math.isfinite(sum((*offset, *parsed.parallax_factor, *self._parallax_origin, parsed.opacity))):
            raise ValueError(f"layer {parsed.name!r} has an offset, parallax or opacity that is not finite")
        if (mode := part.attributes.get("mode", "normal")) != "normal":
            raise ValueError(f"layer {parsed.name!r} has the blend mode {mode!r}, which is not supported")
        layer: MapLayer
        match part.kind:
            case "layer":
                layer = self._tile_layer(part, parsed.name)
            case "objectgroup":
                layer = self._object_layer(part, outer_offset + offset)
            case "imagelayer":
                layer = self._image_layer(part, (parsed.repeat_x, parsed.repeat_y))
            case "group":
                layer = MapLayer()
                for member in part.children("layer"):
                    layer.add(self._layer(member, outer_offset + offset))
            case kind:
                raise ValueError(f"layer {parsed.name!r} is of the unknown kind {kind!r}")
        layer.name, layer.type, layer.properties = parsed.name, parsed.class_ or "", part.properties()
        layer.position, layer.visible, layer.opacity = offset, parsed.visible, 255 * parsed.opacity
        layer.color = parsed.tint_color or layer.color
        layer.parallax, layer.t2d_parallax_origin = parsed.parallax_factor, self._parallax_origin
        if isinstance(layer, TileLayer):
            layer.solid = is_solid(layer.properties, False)
        return layer

    def _tile_layer(self, part: Part, name: str) -> TileLayer:
        grid = self._grid
        numbers = np.zeros((len(grid.rows), len(grid.columns)), np.uint32)
        try:
            for patch, content in part.patches():
                columns, rows = _area(patch)
                if not self._is_real(patch) and not (content.strip() if isinstance(content, str) else content):
                    continue
                if not (columns and rows and grid.holds(columns[0], rows[0]) and grid.holds(columns[-1], rows[-1])):
                    raise ValueError(f"its {len(columns)}x{len(rows)} cells do not fit the map")
                top, left = rows.start - grid.rows.start, columns.start - grid.columns.start
                cells = tile_data.decode(content, *part.coding(), len(columns), len(rows))
                numbers[top : top + len(rows), left : left + len(columns)] = cells
            return TileLayer(self.palette, numbers)
        except ValueError as error:
            raise ValueError(f"layer {name!r}: {error}") from error

    def _object_layer(self, part: Part, offset: Vec2) -> ObjectLayer:
        layer = ObjectLayer()
        layer.objects = [self._tilesets.objects.read(each, self._grid, offset) for each in part.children("object")]
        drawn = [each for each in layer.objects if each.node is not None]
        if part.attributes.get("draworder", "topdown") == "topdown":
            # Tiled sorts by the point that it saves, which for a text is the top left.
            drawn.sort(key=lambda each: -(each.points[3] if each.shape == "text" else each.position).y)
        for each in drawn:
            layer.add(each.node)
        return layer

    def _image_layer(self, part: Part, repeats: tuple[bool, bool]) -> ImageLayer:
        named = part.image()
        texture = self._tilesets.image(*named).texture if named else None
        # Before layers had offsets, an image layer had an x and a y.
        corner = self._grid.from_tiled(float(part.attributes.get("x", 0)), float(part.attributes.get("y", 0)))
        return ImageLayer(texture, Vec2(*corner), repeats, Rect(0, 0, *self._grid.size))


def _tile_layers(part: Part, depth: int) -> Iterator[Part]:
    if depth > MAX_DEPTH:
        raise ValueError(f"groups are nested past the limit of {MAX_DEPTH}")
    for layer in part.children("layer"):
        yield from [layer] if layer.kind == "layer" else _tile_layers(layer, depth + 1)


def _area(part: Part) -> tuple[range, range]:
    x, y, width, height = part.whole("x", 0), part.whole("y", 0), part.whole("width"), part.whole("height")
    if max(map(abs, (x, y, width, height))) > _MAX_CELL_NUMBER:
        raise ValueError(
            f"a {part.kind} of {width}x{height} cells at {(x, y)} is past the limit of {_MAX_CELL_NUMBER:,}"
        )
    return range(x, x + width), range(y, y + height)


def _setting(part: Part, name: str, *options: str) -> str:
    """The first option is the default."""
    return options[arguments.choice(part.attributes.get(name, options[0]), name, options)]


def _grid(part: Part, columns: range, rows: range) -> Grid:
    size = arguments.pixel_size((part.whole("tilewidth"), part.whole("tileheight")), "the tile size")
    if max(len(columns) * size[0], len(rows) * size[1]) > MAX_PIXELS:
        raise ValueError(f"the map is past the limit of {MAX_PIXELS:,} pixels a side")
    orientation = _setting(part, "orientation", "orthogonal", "isometric", "staggered", "hexagonal")
    if orientation == "orthogonal":
        order = _setting(part, "renderorder", "right-down", "right-up", "left-down", "left-up")
        return Orthogonal(columns, rows, size, order)
    if orientation == "isometric":
        return Isometric(columns, rows, size, part.whole("height"))
    side = part.whole("hexsidelength", 0) if orientation == "hexagonal" else None
    axis, index = _setting(part, "staggeraxis", "y", "x"), _setting(part, "staggerindex", "odd", "even")
    return Staggered(columns, rows, size, side, axis, index)
