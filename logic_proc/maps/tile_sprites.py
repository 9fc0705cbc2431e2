"""How the number in a cell is drawn: which region, where in the cell, and how flipped and turned."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.geometry import Affine, Point, Vec2, placement
from logic_proc.maps.grids import Grid
from logic_proc.maps.tilesets import Tile, Tiles, Tileset


class TilePose(NamedTuple):
    """A picture's centre from the bottom left of its box, and its rotation and scale about that centre."""

    x: float
    y: float
    rotation: float
    scale_x: float
    scale_y: float


def pose_in(box: Point, tileset: Tileset, size: Point, flags: int, grid: Grid) -> TilePose:
    """How Tiled fits a picture of `size` into `box`."""
    scale_x, scale_y = box[0] / size[0], box[1] / size[1]
    if tileset.keeps_aspect:
        scale_x = scale_y = min(scale_x, scale_y)
    x, y = box[0] / 2 + tileset.offset.x * scale_x, box[1] / 2 + tileset.offset.y * scale_y
    flip_x, flip_y, rotation = bool(flags & Tile.FLIP_X), bool(flags & Tile.FLIP_Y), 0
    if grid.turns_by_sixths:
        rotation = 60 * bool(flags & Tile.TURN_60) + 120 * bool(flags & Tile.TURN_120)
    elif flags & Tile.FLIP_DIAGONAL:
        flip_x, flip_y, rotation = flip_y, not flip_x, 90
        keep_corner = (box[1] - box[0]) / 2
        x, y = x + keep_corner, y - keep_corner
    return TilePose(x, y, rotation, -scale_x if flip_x else scale_x, -scale_y if flip_y else scale_y)


class Palette:
    """The poses of the numbers in use on a map, flags included, for numpy to look up."""

    def __init__(self, grid: Grid, tiles: Tiles) -> None:
        self.grid, self.tiles = grid, tiles
        self._known: dict[int, tuple[float, ...]] = {}
        self._numbers, self._rows = np.zeros(0, np.uint32), np.zeros((0, len(TilePose._fields) + 1))
        self.span = self._span()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def _pose_of(self, tileset: Tileset, size: Point, flags: int) -> TilePose:
        return pose_in(self.grid.tile_size if tileset.fills_cell else size, tileset, size, flags, self.grid)

    def _span(self) -> float:
        """The width that takes in any tile of the map's tilesets, however it is turned."""
        edges = [0.0, self.grid.tile_size[0]]
        for tileset in self.tiles.tilesets:
            for size in tileset.sizes:
                for flags in (0, Tile.FLIP_DIAGONAL):
                    pose = self._pose_of(tileset, size, flags)
                    half = Vec2(size[0] * abs(pose.scale_x), size[1] * abs(pose.scale_y)) / 2
                    reach = half.length if self.grid.turns_by_sixths else half.y if flags else half.x
                    edges += pose.x - reach, pose.x + reach
        return math.ceil(max(edges) - min(edges))

    def pose(self, number: int) -> TilePose:
        tile = self.tiles.require(number)
        return self._pose_of(tile.tileset, tile.texture.size, number)

    def picture_to_cell(self, number: int) -> Affine:
        """From the bottom left of a tile's picture to that of its cell."""
        width, height = self.tiles[number].texture.size
        return placement(*self.pose(number)) @ Affine(tx=-width / 2, ty=-height / 2)

    def learn(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            if number and number not in self._known:
                self._known[number] = (*self.pose(number), self.tiles[number].texture.t2d_id)

    def look_up(self, numbers: NDArray[np.uint32]) -> NDArray[np.float64]:
        """For each number that has been learnt, a row of its TilePose and then its region's id."""
        if len(self._numbers) != len(self._known):
            in_order = sorted(self._known)
            self._numbers = np.array(in_order, np.uint32)
            self._rows = np.array([self._known[number] for number in in_order])
        return self._rows.take(self._numbers.searchsorted(numbers), axis=0)
