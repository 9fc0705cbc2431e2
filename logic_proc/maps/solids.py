"""Finding what is solid in a map. Cells are read where they lie, so setting one costs nothing here."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.geometry import Affine, Rect, seen_through
from logic_proc.base.ragged import spread
from logic_proc.maps.blocks import Block, Outline, blocks_of, is_slope, outlines_of
from logic_proc.maps.grids import Grid
from logic_proc.maps.tile_layer import PlacedTile, TileLayer
from logic_proc.maps.tilesets import ID_MASK, Tile
from logic_proc.nodes.fields import columns
from logic_proc.nodes.node import Node


class Obstacle(NamedTuple):
    """A tile with its flags, from the bottom left of its cell."""

    tile: Tile
    flags: int
    one_way: bool
    outlines: list[Outline]
    blocks: list[Block]


class SolidLayer:
    """An orthogonal layer, and the obstacle for each of its numbers that is one."""

    def __init__(self, layer: TileLayer) -> None:
        palette = layer.t2d_chunks.palette
        self.layer, self.grid, self.numbers = layer, palette.grid, layer.t2d_chunks.numbers
        self.obstacles: dict[int, Obstacle] = {}
        for number in sorted(layer.t2d_chunks.used):
            tile = palette.tiles[number]
            if (one_way := tile.one_way or layer.one_way) or tile.solid or layer.solid:
                outlines = outlines_of(palette, number)
                blocks = list(blocks_of(outlines, one_way))
                self.obstacles[number] = Obstacle(tile, number & ~ID_MASK, one_way, outlines, blocks)
        self._sorted_numbers = np.array(list(self.obstacles), np.uint32)
        self.cache: dict[str, Any] = {}  # for tables that follow from the obstacles

    def placed(self, down: int, across: int, obstacle: Obstacle) -> PlacedTile:
        cell = across + self.grid.columns.start, down + self.grid.rows.start
        return tuple.__new__(PlacedTile, (self.layer, cell, obstacle[0], obstacle[1]))

    def cells_in(self, boxes: NDArray[np.float64]) -> tuple[NDArray[np.intp], ...]:
        """For (left, bottom, right, top) boxes of the layer's space, (4, n), each obstacle that one of them touches.

        Returns the box's index, the obstacle's index in `obstacles`, and the cell's index down and across.
        """
        (width, height), rows, places = self.grid.tile_size, len(self.grid.rows), len(self.grid.columns)
        left, right = (boxes[0] / width).clip(0, places), (boxes[2] / width + 1).clip(0, places)
        top, bottom = (rows - boxes[3] / height).clip(0, rows), (rows + 1 - boxes[1] / height).clip(0, rows)
        left, right, top, bottom = (side.astype(np.intp) for side in (left, right, top, bottom))
        wide = right - left
        which, within = spread(wide * (bottom - top))
        down, across = np.divmod(within, wide[which])
        down += top[which]
        across += left[which]
        numbers = self.numbers.take(down * places + across)
        filled = numbers.nonzero()[0]
        kinds = self._sorted_numbers.searchsorted(numbers[filled])
        is_solid = self._sorted_numbers.take(kinds, mode="clip") == numbers[filled]
        filled = filled[is_solid]
        return which[filled], kinds[is_solid], down[filled], across[filled]

    def corners(self, down: Any, across: Any) -> tuple[Any, Any]:
        """The bottom left of cells."""
        return across * self.grid.tile_size[0], (len(self.numbers) - 1 - down) * self.grid.tile_size[1]


class Solids:
    """The layers of a map that hold anything solid, as of one `solidity.version`."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.version, self.has_slopes = grid, -1, False
        self.layers: list[SolidLayer] = []
        self._lookups: list[tuple[SolidLayer, TileLayer, Any, dict[int, Obstacle]]] = []
        self._measures = *grid.tile_size, len(grid.columns), len(grid.rows)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return type(self)(self.grid)

    def refresh(self, layers: list[TileLayer], version: int) -> None:
        self.layers = [each for each in map(SolidLayer, layers) if each.obstacles]
        self._lookups = [(each, each.layer, each.numbers.reshape(-1).data, each.obstacles) for each in self.layers]
        obstacles = (obstacle for each in self.layers for obstacle in each.obstacles.values())
        self.has_slopes = any(is_slope(block) for obstacle in obstacles for block in obstacle.blocks)
        self.version = version

    def placed_layers(self, tile_map: Node) -> Iterator[tuple[SolidLayer, Affine]]:
        """Those that are still in the map, and where they lie in it."""
        return ((each, each.layer.t2d_to_map()) for each in self.layers if tile_map in each.layer.t2d_lineage())

    def blocks_in(self, tile_map: Node, left: float, bottom: float, right: float, top: float) -> list[Block]:
        """Of the cells that this box of the map touches. Each belongs to (solid layer, down, across, obstacle)."""
        found: list[Block] = []
        width, height, places, rows = self._measures
        for solid, layer, cells, obstacles in self._lookups:
            if (shift := _shift(layer, tile_map)) is None:
                found += _turned_blocks(solid, tile_map, Rect(left, bottom, right - left, top - bottom))
                continue
            x, y = shift
            first, last = math.floor((left - x) / width), math.floor((right - x) / width)
            lowest, highest = math.floor((bottom - y) / height), math.floor((top - y) / height)
            acrosses = range(first if first > 0 else 0, last + 1 if last < places else places)
            for down in range(rows - 1 - highest if highest < rows else 0, rows - lowest if lowest > 0 else rows):
                for across in acrosses:
                    if cells[down * places + across] in obstacles:
                        obstacle = obstacles[cells[down * places + across]]
                        u, v, owner = (
                            x + across * width,
                            y + (rows - 1 - down) * height,
                            (solid, down, across, obstacle),
                        )
                        for x1, y1, x2, y2, normal, one_way, _ in obstacle[4]:
                            found.append((u + x1, v + y1, u + x2, v + y2, normal, one_way, owner))
        return found


def _shift(layer: TileLayer, tile_map: Node) -> tuple[float, float] | None:
    """Where the layer lies in the map, unless it is turned, scaled or skewed, or has left."""
    node: Any = layer
    x = y = 0.0
    while node is not tile_map:
        if node is None or node.rotation:
            return None
        slot = node.t2d_slot
        if columns.scale_x[slot] != 1.0 or columns.scale_y[slot] != 1.0 or columns.skew_x[slot] or columns.skew_y[slot]:
            return None
        x, y, node = x + node.x, y + node.y, node.t2d_parent
    return (x, y) if x - x == y - y else None  # nor at NaN or infinity


def _turned_blocks(solid: SolidLayer, tile_map: Node, rect: Rect) -> Iterator[Block]:
    transform = solid.layer.t2d_to_map()
    area = seen_through(transform, rect) if tile_map in solid.layer.t2d_lineage() else None
    if area is None or not math.isfinite(sum(area)):
        return
    obstacles = list(solid.obstacles.values())
    found = solid.cells_in(np.array([[area.left], [area.bottom], [area.right], [area.top]]))
    for _, kind, down, across in zip(*(each.tolist() for each in found), strict=True):
        obstacle, cell = obstacles[kind], transform @ Affine(1, 0, 0, 1, *solid.corners(down, across))
        outlines = (outline.moved(cell) for outline in obstacle.outlines)
        yield from blocks_of(outlines, obstacle.one_way, (solid, down, across, obstacle))
