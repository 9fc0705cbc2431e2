"""A Tiled map as a grid, tiles and layers."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from logic_proc.base import arguments
from logic_proc.base.geometry import Rect, Vec2
from logic_proc.maps.grids import Grid, Isometric, Orthogonal, Staggered
from logic_proc.maps.layers import ImageLayer, MapLayer, ObjectLayer
from logic_proc.maps.tile_layer import TileLayer, check_cells
from logic_proc.maps.tile_sprites import Palette
from logic_proc.maps.tiled import tile_data
from logic_proc.maps.tiled.documents import MAX_DEPTH
from logic_proc.maps.tiled.elements import LAYER_KINDS, Element
from logic_proc.maps.tiled.images import Images
from logic_proc.maps.tiled.object_reader import BOXES
from logic_proc.maps.tiled.properties import is_set, is_solid, properties_of
from logic_proc.maps.tiled.shape_objects import USUAL_COLOR, marker_of
from logic_proc.maps.tiled.tileset_files import TilesetReader
from logic_proc.nodes.drawable import Blend, Drawable
from logic_proc.nodes.node import Node
from logic_proc.nodes.sprite import Sprite
from shm.protocol.rows import BLENDS

# Positions are float32, which holds half pixels exactly up to here.
MAX_PIXELS = 1 << 23
_MAX_CELL_NUMBER = 1 << 24


class MapFile:
    def __init__(self, element: Element, images: Images, show_shapes: bool, other_cells: int = 0) -> None:
        """`other_cells`, those of a world's other maps, count towards the limit."""
        self.cells, self._other_cells = 0, other_cells
        self._show_shapes, self.type = show_shapes, element.text("class", "")
        self._is_infinite = element.flag("infinite")
        self._grid = _grid(element, *self._extent(element))
        self._images = images
        self._tilesets = TilesetReader(self._images)
        for reference in element.find_all("tileset"):
            self._tilesets.add(reference)
        self.tileset_files = self._tilesets.first_ids.keys()
        self.palette = Palette(self._grid, self._tilesets.tiles)
        self.properties, self.background = properties_of(element), element.color("backgroundcolor")
        origin = (element.number(f"parallaxorigin{axis}", 0) for axis in "xy")
        self._parallax_origin = Vec2(*self._grid.from_tiled(*origin))
        self.layers = [self._layer(each, Vec2(0, 0)) for each in element.find_all(*LAYER_KINDS)]
        for layer in self.layers:
            _tint_only_pictures(layer)

    def _extent(self, element: Element) -> tuple[range, range]:
        """The columns and rows, checked against the limit before anything is unpacked."""
        layers = list(_tile_layers(element, 0))
        areas = [_area(patch) for layer in layers for patch, _ in _patches(layer) if self._is_real(patch)]
        columns, rows = _area(element)
        if self._is_infinite and areas:
            columns, rows = (
                range(min(each.start for each in side), max(each.stop for each in side))
                for side in zip(*areas, strict=True)
            )
        if not (columns and rows):
            raise ValueError(f"a map cannot have {len(columns)}x{len(rows)} cells")
        self.cells = max(len(columns) * len(rows) * len(layers), sum(len(across) * len(down) for across, down in areas))
        check_cells(self.cells + self._other_cells)
        return columns, rows

    def _is_real(self, patch: Element) -> bool:
        """An empty layer of an infinite map has no chunks, and its own size means nothing."""
        return patch.kind == "chunk" or not self._is_infinite

    def _layer(self, element: Element, outer_offset: Vec2) -> MapLayer:
        name, offset = element.text("name", ""), Vec2(element.number("offsetx", 0), -element.number("offsety", 0))
        blend = _blend(element, name)
        layer: MapLayer
        match element.kind:
            case "layer":
                layer = self._tile_layer(element, name, blend)
            case "objectgroup":
                layer = self._object_layer(element, outer_offset + offset, blend)
            case "imagelayer":
                layer = self._image_layer(element, blend)
            case _:
                layer = MapLayer()
                for member in element.find_all(*LAYER_KINDS):
                    layer.add(self._layer(member, outer_offset + offset))
        layer.name, layer.type, layer.properties = name, element.text("class", ""), properties_of(element)
        layer.position, layer.visible = offset, element.flag("visible", True)
        layer.opacity = 255 * element.number("opacity", 1)
        layer.color = element.color("tintcolor") or layer.color
        layer.parallax = element.number("parallaxx", 1), element.number("parallaxy", 1)
        layer.t2d_parallax_origin = self._parallax_origin
        if isinstance(layer, TileLayer):
            layer.solid, layer.one_way = is_solid(layer.properties, False), is_set(layer.properties, "one_way")
            layer.depth_sort = is_set(layer.properties, "depth_sort")
        return layer

    def _tile_layer(self, element: Element, name: str, blend: Blend) -> TileLayer:
        grid = self._grid
        numbers = np.zeros((len(grid.rows), len(grid.columns)), np.uint32)
        try:
            for patch, content in _patches(element):
                columns, rows = _area(patch)
                if not self._is_real(patch) and not (content.strip() if isinstance(content, str) else content):
                    continue
                if not (columns and rows and grid.holds(columns[0], rows[0]) and grid.holds(columns[-1], rows[-1])):
                    raise ValueError(f"its {len(columns)}x{len(rows)} cells do not fit the map")
                top, left = rows.start - grid.rows.start, columns.start - grid.columns.start
                cells = tile_data.decode(content, *_coding(element), len(columns), len(rows))
                numbers[top : top + len(rows), left : left + len(columns)] = cells
            return TileLayer(self.palette, numbers, blend)
        except ValueError as error:
            raise ValueError(f"layer {name!r}: {error}") from error

    def _object_layer(self, element: Element, offset: Vec2, blend: Blend) -> ObjectLayer:
        layer = ObjectLayer()
        layer.objects = [self._tilesets.objects.read(each, self._grid, offset) for each in element.find_all("object")]
        for each in layer.objects if self._show_shapes else ():
            if each.node is None:
                each.node = marker_of(each, element.color("color") or USUAL_COLOR, offset)
        drawn = [each for each in layer.objects if each.node is not None]
        if element.text("draworder", "topdown") == "topdown":
            # Tiled sorts by the point that it saves, which for a box or a text is the top left.
            drawn.sort(key=lambda each: -(each.points[3] if each.shape in BOXES else each.position).y)
        for each in drawn:
            for node in (layer.add(each.node), *each.node.children):
                if isinstance(node, Drawable):
                    node.blend = blend
        return layer

    def _image_layer(self, element: Element, blend: Blend) -> ImageLayer:
        image, repeats = self._images.of(element), (element.flag("repeatx"), element.flag("repeaty"))
        # Before layers had offsets, an image layer had an x and a y.
        x, y = (0 if "offsetx" in element.attributes else element.number(axis, 0) for axis in "xy")
        corner, area = Vec2(*self._grid.from_tiled(x, y)), Rect(0, 0, *self._grid.size)
        layer = ImageLayer(image.texture if image else None, corner, repeats, area)
        if layer.sprite is not None:
            layer.sprite.blend = blend
        return layer


def _has_untinted(node: Node) -> bool:
    if isinstance(node, ObjectLayer):
        return any(each.node is not None and each.tile is None for each in node.objects)
    return type(node) is MapLayer and any(map(_has_untinted, node.children))


def _tint_only_pictures(layer: Node) -> None:
    """Tiled tints no text and no shape, so a layer with those hands its tint to the rest of what it holds."""
    if not _has_untinted(layer):
        return
    tint, layer.color = arguments.rgba_bytes(layer.color), (255, 255, 255)
    for child in layer.children:
        if isinstance(child, MapLayer | Sprite) and min(tint) < 255:
            child.color = [round(a * b / 255) for a, b in zip(tint, arguments.rgba_bytes(child.color), strict=True)]
        _tint_only_pictures(child)


def _blend(layer: Element, name: str) -> Blend:
    mode = layer.text("mode", "normal")
    if mode not in BLENDS:
        raise ValueError(f"layer {name!r} has the blend mode {mode!r}; only {', '.join(BLENDS)} are supported")
    if mode != "normal" and layer.kind == "group":
        raise ValueError(f"group {name!r} has the blend mode {mode!r}; set it on the layers inside instead")
    return cast(Blend, mode)


def _tile_layers(element: Element, depth: int) -> Iterator[Element]:
    if depth > MAX_DEPTH:
        raise ValueError(f"groups are nested past the limit of {MAX_DEPTH}")
    for layer in element.find_all(*LAYER_KINDS):
        yield from [layer] if layer.kind == "layer" else _tile_layers(layer, depth + 1)


def _patches(layer: Element) -> list[tuple[Element, Any]]:
    """A tile layer's rectangles of cells, each with its text or list: its chunks, or else the layer itself."""
    if (data := layer.find("data")) is None:
        return []
    return [(chunk, chunk.content) for chunk in data.find_all("chunk")] or [(layer, data.content)]


def _coding(layer: Element) -> tuple[str, str]:
    data = layer.find_all("data")[0]
    return data.text("encoding", "csv"), data.text("compression", "")


def _area(element: Element) -> tuple[range, range]:
    x, y, width, height = (
        element.integer("x", 0),
        element.integer("y", 0),
        element.integer("width"),
        element.integer("height"),
    )
    if max(map(abs, (x, y, width, height))) > _MAX_CELL_NUMBER:
        raise ValueError(
            f"a {element.kind} of {width}x{height} cells at {(x, y)} is past the limit of {_MAX_CELL_NUMBER:,}"
        )
    return range(x, x + width), range(y, y + height)


def _grid(element: Element, columns: range, rows: range) -> Grid:
    size = arguments.pixel_size((element.integer("tilewidth"), element.integer("tileheight")), "the tile size")
    if max(len(columns) * size[0], len(rows) * size[1]) > MAX_PIXELS:
        raise ValueError(f"the map is past the limit of {MAX_PIXELS:,} pixels a side")
    orientation = element.choice("orientation", "orthogonal", "isometric", "staggered", "hexagonal")
    if orientation == "orthogonal":
        order = element.choice("renderorder", "right-down", "right-up", "left-down", "left-up")
        return Orthogonal(columns, rows, size, order)
    if orientation == "isometric":
        return Isometric(columns, rows, size, element.integer("height"))
    side = element.integer("hexsidelength", 0) if orientation == "hexagonal" else None
    axis, index = element.choice("staggeraxis", "y", "x"), element.choice("staggerindex", "odd", "even")
    return Staggered(columns, rows, size, side, axis, index)
