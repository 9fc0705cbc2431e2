"""TileMap: layers of tiles, pictures and objects on one grid."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from logic_proc.base import arguments, files
from logic_proc.base.geometry import Point, Rect, Vec2
from logic_proc.maps.grids import Cell, Orthogonal
from logic_proc.maps.layers import MapLayer, MapPart, ObjectLayer
from logic_proc.maps.objects import MapObject
from logic_proc.maps.sliding import Movement, slide, steepest_rise
from logic_proc.maps.sliding_many import Movements, slide_many
from logic_proc.maps.solids import Solids
from logic_proc.maps.tile_layer import PlacedTile, TileLayer, check_cells, tile_numbers
from logic_proc.maps.tile_rays import TileRays
from logic_proc.maps.tile_sprites import Palette
from logic_proc.maps.tilesets import SheetLayout, Tile, Tiles, Tileset, solidity
from logic_proc.nodes.node import Node, NodeKeywords
from logic_proc.queries.rays import RayHit, RayHits, many_rays, one_ray, only_hit
from logic_proc.resources.texture import Filter, Texture, TextureSource, resolved_filter

if TYPE_CHECKING:
    from logic_proc.maps.tiled.map_file import MapFile

_MAX_SLOPE = 50.0
_USUAL_RISE = steepest_rise(_MAX_SLOPE)


class TileMap(MapPart):
    """Made by `load` or `from_array`. Its origin is its bottom left, and its points are in its own space."""

    type = ""
    """Its class in Tiled."""

    def __init__(self, palette: Palette, layers: Iterable[MapLayer], **attributes: Unpack[NodeKeywords]) -> None:
        if not isinstance(palette, Palette):
            raise TypeError("make a TileMap with TileMap.load(path) or TileMap.from_array(array, tiles)")
        super().__init__(**attributes)
        self._t2d_palette, self._t2d_time = palette, 0.0
        self._t2d_solids = Solids(palette.grid)
        self.properties: dict[str, Any] = {}
        self.background: tuple[int, ...] | None = None
        for layer in layers:
            self.add(layer)
        self._t2d_all_layers = list(_layers_under(self))
        self.layers: dict[str, Any] = {}
        """Every layer by name, from the bottom up, those in groups too. Of namesakes, the lowest."""
        for layer in self._t2d_all_layers:
            self.layers.setdefault(layer.name or "", layer)
        self.objects: list[MapObject] = [
            each for layer in self._t2d_all_layers if isinstance(layer, ObjectLayer) for each in layer.objects
        ]
        self._t2d_stop_sharing()

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        filter: Filter | None = None,
        show_shapes: bool = False,
        **attributes: Unpack[NodeKeywords],
    ) -> Self | Any:
        """A map saved by Tiled, as TMX or JSON. `show_shapes` draws its plain shapes, as the editor does.

        A .world file gives what `TileWorld.load` does, which is the `Any`. Call that where the type matters.
        """
        from logic_proc.maps.tile_world import TileWorld
        from logic_proc.maps.tiled.documents import read_document
        from logic_proc.maps.tiled.images import Images
        from logic_proc.maps.tiled.map_file import MapFile

        file, filter = Path(os.path.abspath(path)), resolved_filter(filter)
        with files.loading(file):
            element = read_document(file, "map", "world")
            content = MapFile(element, Images(filter), show_shapes) if element.kind == "map" else None
            if content is None and cls is not TileMap:
                raise ValueError(f"a world has several maps, and cannot be one {cls.__name__}; TileWorld.load reads it")
        if content is None:
            return TileWorld.load(file, filter=filter, show_shapes=show_shapes, **attributes)
        return cls.t2d_of(content, **attributes)

    @classmethod
    def t2d_of(cls, content: "MapFile", **attributes: Unpack[NodeKeywords]) -> Self:
        tile_map = cls(content.palette, content.layers, **attributes)
        tile_map.properties, tile_map.background = content.properties, content.background
        if content.type and cls.type is TileMap.type:  # a subclass may have its own use for the name
            vars(tile_map).setdefault("type", content.type)
        return tile_map

    @classmethod
    def from_array(
        cls,
        array: ArrayLike | Mapping[str, ArrayLike],
        tiles: "TextureSource | Sequence[TextureSource]",
        tile_size: int | Point | None = None,
        *,
        margin: int = 0,
        spacing: int = 0,
        solid: Iterable[int] = (),
        one_way: Iterable[int] = (),
        shapes: Mapping[int, ArrayLike] | None = None,
        filter: Filter | None = None,
        **attributes: Unpack[NodeKeywords],
    ) -> Self:
        """An orthogonal map of ids, top row first: 0 is an empty cell, and 1 the first of `tiles`.

        `array` becomes the layer "tiles", or is a dict of layers by name. `tiles` is a sheet to cut into
        `tile_size`, or a list of pictures, of which the first gives the default `tile_size`.
        `shapes` gives tiles, by id, a collision polygon measured from their bottom left, and makes them solid.
        """
        named = array if isinstance(array, Mapping) else {"tiles": array}
        sizes = {np.shape(values) for values in named.values()}
        if len(sizes) != 1 or len(shape := next(iter(sizes))) != 2 or 0 in shape:
            raise ValueError(f"a map takes arrays of one shape, (rows, columns), not {sorted(sizes)}")
        check_cells(len(named) * shape[0] * shape[1])
        catalog = Tiles()
        size = _add_tileset(catalog, tiles, tile_size, margin, spacing, filter)
        for tile_id in solid:
            catalog.require(tile_id).solid = True
        for tile_id in one_way:
            catalog.require(tile_id).one_way = True
        for tile_id, points in (shapes or {}).items():
            tile = catalog.require(tile_id)
            tile.shapes, tile.solid = [_polygon(points)], True
        palette = Palette(Orthogonal(range(shape[1]), range(shape[0]), size), catalog)
        layers = [TileLayer(palette, tile_numbers(values)) for values in named.values()]
        for layer, name in zip(layers, named, strict=True):
            layer.name = name
        return cls(palette, layers, **attributes)

    def _t2d_stop_sharing(self) -> None:
        if any(tile.animation for tileset in self._t2d_palette.tiles.tilesets for tile in tileset.tiles.values()):
            self.schedule(self._t2d_animate)

    def _t2d_animate(self, dt: float) -> None:
        self._t2d_time += 1000 * dt
        self._t2d_palette.tiles.clock.reach(self._t2d_time)

    def t2d_local_bounds(self) -> Rect:
        return Rect(0, 0, *self.size)

    @property
    def size(self) -> Vec2:
        """In pixels: the box around all cells."""
        return self._t2d_palette.grid.size

    @property
    def tile_size(self) -> Vec2:
        return Vec2(*self._t2d_palette.grid.tile_size)

    @property
    def orientation(self) -> str:
        return self._t2d_palette.grid.orientation

    @property
    def columns(self) -> range:
        """The numbers of its columns. Those of an infinite map are Tiled's, and may start below zero."""
        return self._t2d_palette.grid.columns

    @property
    def rows(self) -> range:
        return self._t2d_palette.grid.rows

    @property
    def tiles(self) -> Mapping[int, Tile]:
        """Every kind of tile in its tilesets, by id."""
        return self._t2d_palette.tiles

    def object(self, name_or_id: str | int) -> MapObject:
        """The first object with this name, or the one with this id."""
        for each in self.objects:
            if name_or_id in (each.name, each.id):
                return each
        raise KeyError(f"the map has no object {name_or_id!r}")

    def cell_at(self, point: Point) -> Cell | None:
        """The column and row at a point, or None outside the map."""
        return self._t2d_palette.grid.held_cell_at(*arguments.pair(point, "point"))

    def cell_rect(self, cell: Cell) -> Rect:
        """The upright box around a cell."""
        return self._t2d_palette.grid.box(*cell)

    def _t2d_tile_layers(self) -> list[TileLayer]:
        return [layer for layer in self._t2d_all_layers if isinstance(layer, TileLayer) and self in layer.t2d_lineage()]

    def tile_at(self, point: Point) -> PlacedTile | None:
        """The tile in the cell at a point, from the highest visible layer that has one."""
        shown = (
            layer for layer in reversed(self._t2d_tile_layers()) if all(g.visible for g in layer.t2d_with_groups())
        )
        return next(filter(None, (layer.tile_at(point) for layer in shown)), None)

    def solid_tiles(self, rect: Point) -> list[PlacedTile]:
        """The solid tiles of all layers, hidden ones too, whose cells overlap (x, y, width, height)."""
        return [placed for layer in self._t2d_tile_layers() for placed in layer.tiles_in(rect, solid=True)]

    def _t2d_current_solids(self) -> Solids:
        if self._t2d_solids.version != solidity.version:
            if self.orientation != "orthogonal":
                raise ValueError(f"slides and rays need an orthogonal map, and this one is {self.orientation}")
            layers = [layer for layer in self._t2d_all_layers if isinstance(layer, TileLayer)]
            self._t2d_solids.refresh(layers, solidity.version)
        return self._t2d_solids

    def slide(self, rect: Point, offset: Point, *, max_slope: float = _MAX_SLOPE, drop: bool = False) -> Movement:
        """Move the box (x, y, width, height) by `offset`, along x and then along y, as far as solid tiles let it.

        It walks up and down slopes of at most `max_slope` degrees. With `drop`, one-way platforms let it through.
        """
        try:
            (x, y, width, height), (dx, dy) = rect, offset
            is_plain = type(total := x + y + width + height + dx + dy + 0.0) is float and total - total == 0
            is_plain = is_plain and width >= 0 <= height
        except (TypeError, ValueError):
            is_plain = False
        if not is_plain:
            (x, y, width, height), (dx, dy) = arguments.rect(rect, "rect"), arguments.pair(offset, "offset")
            if not math.isfinite(dx + dy):
                raise ValueError(f"slide takes a finite offset, not {offset}")
        rise = _USUAL_RISE if max_slope is _MAX_SLOPE else steepest_rise(max_slope)
        solids = self._t2d_current_solids()
        return slide(solids, self, x + 0.0, y + 0.0, width + 0.0, height + 0.0, dx + 0.0, dy + 0.0, rise, drop)

    def slide_many(
        self, rects: ArrayLike, offsets: ArrayLike, *, max_slope: float = _MAX_SLOPE, drop: ArrayLike = False
    ) -> Movements:
        """`slide` for (n, 4) boxes. `offsets` and `drop` are for all of them, or for each."""
        return slide_many(self._t2d_current_solids(), self, rects, offsets, steepest_rise(max_slope), drop)

    def raycast(self, start: Point, end: Point) -> RayHit | None:
        """The first solid tile on the way from `start` to `end`. Rays pass through one-way tiles."""
        cast = TileRays(self._t2d_current_solids(), self, *one_ray(start, end))
        target = int(cast.hits.targets[0])
        return None if target < 0 else only_hit(cast.hits, cast.tile(target))

    def raycast_many(self, starts: ArrayLike, ends: ArrayLike) -> RayHits:
        """`raycast` for (n, 2) points, or one that all rays share. Targets are tile ids."""
        return TileRays(self._t2d_current_solids(), self, *many_rays(starts, ends)).with_tile_ids()


def _polygon(points: ArrayLike) -> MapObject:
    corners = tuple(Vec2(*point) for point in arguments.points(points, "each of shapes").tolist())
    if len(corners) < 3:
        raise ValueError(f"a collision polygon needs at least 3 points, not {len(corners)}")
    return MapObject(0, "", "", "polygon", Vec2(0, 0), Vec2(0, 0), 0, True, corners, {})


def _layers_under(node: Node) -> Iterator[MapLayer]:
    for child in node.children:
        if isinstance(child, MapLayer):
            yield child
            yield from _layers_under(child)


def _add_tileset(
    catalog: Tiles, source: Any, tile_size: Any, margin: int, spacing: int, filter: Filter | None
) -> tuple[int, int]:
    """Returns the size of a cell."""
    is_sheet = isinstance(source, Texture | str | os.PathLike)
    pictures = [
        each if isinstance(each, Texture) else Texture.load(each, filter=filter)
        for each in ([source] if is_sheet else source)
    ]
    if not pictures or (is_sheet and tile_size is None):
        raise ValueError("tiles takes a sheet along with a tile_size, or a list of one or more pictures")
    size = arguments.pixel_size(
        np.broadcast_to(tile_size if tile_size is not None else pictures[0].size, 2), "tile_size"
    )
    if is_sheet:
        layout = SheetLayout(pictures[0].size, size, margin, spacing)
        catalog.add(
            Tileset("tiles", 1, layout.indices, [size], lambda at: pictures[0].region(*layout.rect(at)), catalog.clock)
        )
    else:
        sizes = {picture.size for picture in pictures}
        catalog.add(Tileset("tiles", 1, range(len(pictures)), sizes, pictures.__getitem__, catalog.clock))
    return size
