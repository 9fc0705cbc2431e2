"""TileLayer: a number for each cell, to read, to set and to ask about."""

import operator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logic_proc.base import arguments
from logic_proc.base.geometry import Affine, Point, Rect, Vec2, seen_through
from logic_proc.maps.chunks import Chunk, Chunks
from logic_proc.maps.grids import Cell
from logic_proc.maps.layers import MapLayer
from logic_proc.maps.tile_sprites import Palette
from logic_proc.maps.tilesets import ID_MASK, Tile, solidity
from logic_proc.nodes.drawable import Blend
from logic_proc.nodes.node import Node

MAX_CELLS = 1 << 25


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise ValueError(f"{count:,} cells are past the limit of {MAX_CELLS:,} in all layers of a map or world")


def tile_numbers(values: ArrayLike) -> NDArray[np.uint32]:
    """A plain cast would turn -1 into a flipped tile, and 1.5 into 1."""
    given = np.asarray(values)
    if given.dtype == np.uint32:
        return given
    if given.dtype.kind not in "buif":
        raise TypeError(f"tile ids are whole numbers, not {given.dtype}")
    with np.errstate(invalid="ignore"):
        numbers = given.astype(np.uint32)
    if (wrong := numbers != given).any():
        raise ValueError(f"{given[wrong][0]} is not a tile id; ids are whole numbers from 1, and 0 is an empty cell")
    return numbers


class PlacedTile(NamedTuple):
    """A tile in a cell of a layer, as it was when it was asked for."""

    layer: "TileLayer"
    cell: Cell
    tile: Tile
    flags: int

    @property
    def id(self) -> int:
        return self.tile.id

    @property
    def type(self) -> str:
        return self.tile.type

    @property
    def properties(self) -> dict[str, Any]:
        return self.tile.properties

    @property
    def rect(self) -> Rect:
        """The box around its cell, in the map's space."""
        return self.layer.cell_rect(self.cell)

    @property
    def outlines(self) -> list[list[Vec2]]:
        """The points of each of the tile's collision shapes in the map's space, flipped as the tile is."""
        palette = self.layer.t2d_chunks.palette
        x, y = palette.grid.bottom_left(*self.cell)
        transform = self.layer.t2d_to_map() @ Affine(tx=x, ty=y) @ palette.picture_to_cell(self.id | self.flags)
        return [[Vec2(*map(float, transform.apply(*point))) for point in shape.points] for shape in self.tile.shapes]


class TileLayer(MapLayer):
    """`layer[column, row]` is a tile's id plus its flags, or 0. Rows count down from the top, as in Tiled.

    Points and rectangles are in the map's space, wherever the layer has been moved to.
    """

    _t2d_solid = _t2d_one_way = False
    __iter__ = None  # else Python would try layer[0], layer[1] and so on

    def __init__(self, palette: Palette, numbers: NDArray[np.uint32], blend: Blend = "normal") -> None:
        super().__init__()
        self.t2d_chunks = self.add(Chunks(palette, numbers, blend))

    @property
    def solid(self) -> bool:
        """Whether all its tiles count as solid."""
        return self._t2d_solid

    @solid.setter
    def solid(self, value: bool) -> None:
        solidity.version += 1
        self._t2d_solid = bool(value)

    @property
    def one_way(self) -> bool:
        """Whether all its tiles are platforms, which stop only what comes from above."""
        return self._t2d_one_way

    @one_way.setter
    def one_way(self, value: bool) -> None:
        solidity.version += 1
        self._t2d_one_way = bool(value)

    @property
    def depth_sort(self) -> bool:
        """Whether its tiles are sorted with its children, so that what is lower down is in front. Sets `y_sort`."""
        return self.t2d_chunks.in_strips

    @depth_sort.setter
    def depth_sort(self, value: bool) -> None:
        if bool(value) != self.depth_sort:
            self.y_sort = bool(value)
            self.t2d_chunks.regroup(bool(value))

    @property
    def children(self) -> tuple[Node, ...]:
        return tuple(child for child in super().children if not isinstance(child, Chunks | Chunk))

    def _t2d_parts(self) -> list[Node]:
        return [self.t2d_chunks]

    def _t2d_stop_sharing(self) -> None:
        super()._t2d_stop_sharing()
        self.add(self.t2d_chunks)
        for strip in self.t2d_chunks.strips():
            self.add(strip)

    def t2d_local_bounds(self) -> Rect:
        return Rect(0, 0, *self.t2d_chunks.palette.grid.size)

    def _t2d_index(self, cell: Cell) -> tuple[int, int]:
        grid = self.t2d_chunks.palette.grid
        try:
            column, row = map(operator.index, cell)
        except (TypeError, ValueError):
            raise TypeError(f"a cell is two whole numbers, column and row, not {cell!r}") from None
        if not grid.holds(column, row):
            raise IndexError(
                f"cell {(column, row)} is outside the map, whose columns are {grid.columns[0]} to "
                f"{grid.columns[-1]} and whose rows are {grid.rows[0]} to {grid.rows[-1]}"
            )
        return row - grid.rows.start, column - grid.columns.start

    def __getitem__(self, cell: Cell) -> int:
        return int(self.t2d_chunks.numbers[self._t2d_index(cell)])

    def __setitem__(self, cell: Cell, number: int) -> None:
        self.t2d_chunks.set(*self._t2d_index(cell), arguments.count(number, "a tile id", 0xFFFFFFFF))

    @property
    def array(self) -> NDArray[np.uint32]:
        """All cells, top row first. Read-only; assigning to it, with broadcasting, resends what differs."""
        view = self.t2d_chunks.numbers.view()
        view.flags.writeable = False
        return view

    @array.setter
    def array(self, values: ArrayLike) -> None:
        self.t2d_chunks.replace(np.broadcast_to(tile_numbers(values), self.t2d_chunks.numbers.shape))

    def cell_rect(self, cell: Cell) -> Rect:
        """The upright box around a cell."""
        transform = self.t2d_to_map()
        xs, ys = zip(
            *(transform.apply(*corner) for corner in self.t2d_chunks.palette.grid.box(*cell).corners), strict=True
        )
        return Rect(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))

    def cell_at(self, point: Point) -> Cell | None:
        """None outside the map."""
        try:
            return self.t2d_chunks.palette.grid.held_cell_at(
                *self.t2d_to_map().unapply(*arguments.pair(point, "point"))
            )
        except ZeroDivisionError:
            return None

    def _t2d_placed(self, cell: Cell, number: int) -> PlacedTile:
        return PlacedTile(self, cell, self.t2d_chunks.palette.tiles[number], number & ~ID_MASK)

    def tile_at(self, point: Point) -> PlacedTile | None:
        cell = self.cell_at(point)
        return self._t2d_placed(cell, self[cell]) if cell is not None and self[cell] else None

    def tiles_in(self, rect: Point, *, solid: bool = False) -> list[PlacedTile]:
        """The tiles, or only the solid ones, whose cells overlap (x, y, width, height). Top row first."""
        grid, tiles, transform = self.t2d_chunks.palette.grid, self.t2d_chunks.palette.tiles, self.t2d_to_map()
        asked = arguments.rect(rect, "rect")
        area = asked if transform == Affine() else seen_through(transform, asked)
        if area is None:
            return []
        columns, rows = grid.around(area)
        top, left = rows.start - grid.rows.start, columns.start - grid.columns.start
        window = self.t2d_chunks.numbers[top : top + len(rows), left : left + len(columns)].tolist()
        takes_all = self.solid or not solid
        return [
            self._t2d_placed((column, row), number)
            for row, numbers in zip(rows, window, strict=True)
            for column, number in zip(columns, numbers, strict=True)
            if number and (takes_all or tiles[number].solid) and grid.overlaps(column, row, area)
        ]
