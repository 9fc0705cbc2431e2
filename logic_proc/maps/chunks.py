"""A tile layer is drawn as chunks: batches of neighbouring cells, which the renderer culls by their bounds.

Where tiles overlap, square chunks would break Tiled's order: a tile can cover one that is up and to the right,
in a later chunk. So chunks are parallelograms in line and place, leaning by as many places a line as a tile
can reach. Then whatever a tile covers is in its own chunk or an earlier one.

All chunks of a layer have one transform, so that neighbours agree on their shared corners to the last bit.

A layer that is sorted by depth is drawn as strips instead. Each is one line of cells, and a child of the layer that
lies at that line's foot, so that `y_sort` puts the layer's other children between them.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logic_proc.base.interrupts import uninterrupted
from logic_proc.maps.tile_sprites import Palette
from logic_proc.maps.tilesets import solidity
from logic_proc.nodes.built_batch import BuiltBatch
from logic_proc.nodes.drawable import Blend
from logic_proc.nodes.node import Node
from shm.protocol import rows

CHUNK_CELLS = 1024
_CELLS_AT_ONCE = 1 << 18
_BAND = 1 << 26  # a chunk's key is band * _BAND + its number in the band, which is exact as a z
_BEHIND = 1 / 64  # pixels: a child that stands level with a strip is in front of it
OWN_PLACE = -1e-300  # the z of a layer's own picture: over children with z < 0, and under the rest however they sort


class Chunks(Node):
    """The numbers in a layer's cells, top row first, and the batches that show them."""

    def __init__(self, palette: Palette, numbers: NDArray[np.uint32], blend: Blend) -> None:
        super().__init__(z=OWN_PLACE)
        self.palette, self.numbers = palette, np.zeros(numbers.shape, np.uint32)
        self.used: set[int] = set()  # every number that a cell has held, but 0
        self.edits = 0  # counts changes to the cells
        self.in_strips, self._t2d_blend = False, blend
        self._t2d_by_key: dict[int, Chunk] = {}
        grid = palette.grid
        self._t2d_lean = math.ceil((palette.span + grid.wobble) / grid.pitch) - 1
        # The more a chunk leans, the flatter it must be for its bounds to stay tight.
        self._t2d_lines = max(1, math.isqrt(CHUNK_CELLS // (self._t2d_lean + 1)))
        self._t2d_places = CHUNK_CELLS // self._t2d_lines
        self.replace(numbers)

    def _t2d_parts(self) -> Iterable["Chunk"]:
        return self._t2d_by_key.values()

    def _t2d_key(self, down: Any, across: Any) -> Any:
        grid = self.palette.grid
        line, place = grid.to_order(across + grid.columns.start, down + grid.rows.start)
        if self.in_strips:
            return line
        band, within = divmod(line, self._t2d_lines)
        return band * _BAND + (place + self._t2d_lean * within) // self._t2d_places

    def _t2d_touch(self, key: int) -> None:
        self.edits += 1
        if key not in self._t2d_by_key:
            self._t2d_add_chunk(key)
        self._t2d_by_key[key].t2d_changed()

    @uninterrupted
    def _t2d_add_chunk(self, key: int) -> None:
        chunk = self._t2d_by_key[key] = Chunk(global_z=self.global_z)
        chunk.t2d_source, chunk.t2d_key, chunk.blend = self, key, self._t2d_blend
        if self.in_strips and self.t2d_parent is not None:
            self.t2d_parent.add(chunk).y = self._t2d_foot(key)
        else:
            self.add(chunk).z = key

    def _t2d_foot(self, line: int) -> float:
        """Where a line's tiles stand: on the bottom of a square cell, and in the middle of any other."""
        grid = self.palette.grid
        box = grid.box(*grid.from_order(line, 0))
        return (box.bottom if grid.orientation == "orthogonal" else box.center.y) + _BEHIND

    def strips(self) -> Iterable["Chunk"]:
        return self._t2d_parts() if self.in_strips else ()

    @uninterrupted
    def regroup(self, in_strips: bool) -> None:
        for chunk in self._t2d_by_key.values():
            chunk.detach()
            chunk.t2d_source = None
        self._t2d_by_key, self.in_strips = {}, in_strips
        numbers = self.numbers.copy()
        self.numbers[numbers != 0] = 0
        self.replace(numbers)

    def _t2d_learn(self, numbers: list[int]) -> None:
        self.palette.learn(numbers)
        if new := {number for number in numbers if number and number not in self.used}:
            solidity.version += 1
            self.used |= new

    def set(self, down: int, across: int, number: int) -> None:
        if self.numbers[down, across] != number:
            self._t2d_learn([number])
            self._t2d_touch(self._t2d_key(down, across))
            self.numbers[down, across] = number

    @uninterrupted
    def replace(self, numbers: NDArray[np.uint32]) -> None:
        """Nothing changes unless every number is that of a tile."""
        keys: set[int] = set()
        step = max(1, _CELLS_AT_ONCE // numbers.shape[1])
        for top in range(0, len(numbers), step):
            strip = numbers[top : top + step]
            changed = strip != self.numbers[top : top + step]
            down, across = changed.nonzero()
            self._t2d_learn(_distinct(strip[changed]))
            keys.update(_distinct(self._t2d_key(down + top, across)))
        np.copyto(self.numbers, numbers, where=numbers != self.numbers)  # empty stretches stay unbacked by memory
        for key in sorted(keys):
            self._t2d_touch(key)

    def _t2d_lines_and_places(self, key: int) -> tuple[Any, Any]:
        grid = self.palette.grid
        if self.in_strips:
            ends = [grid.to_order(grid.columns[across], grid.rows[down])[1] for across in (0, -1) for down in (0, -1)]
            return key, np.arange(min(ends), max(ends) + 1)
        band, number = divmod(key + _BAND // 2, _BAND)
        within = np.arange(self._t2d_lines)[:, None]
        place = (number - _BAND // 2) * self._t2d_places + np.arange(self._t2d_places) - self._t2d_lean * within
        return band * self._t2d_lines + within, place

    def elements(self, key: int) -> dict[int, ArrayLike]:
        grid = self.palette.grid
        column, row = grid.from_order(*self._t2d_lines_and_places(key))
        down, across = row - grid.rows.start, column - grid.columns.start
        height, width = len(grid.rows), len(grid.columns)
        inside = (across >= 0) & (across < width) & (down >= 0) & (down < height)
        cells = (down * width + across)[inside]
        numbers = self.numbers.take(cells)
        filled = numbers.nonzero()[0]
        down, across = np.divmod(cells.take(filled), width)
        poses = self.palette.look_up(numbers.take(filled))
        if self.in_strips:
            poses[:, 1] -= self._t2d_foot(key)
        x, y = grid.bottom_left(across + grid.columns.start, down + grid.rows.start)
        return {
            rows.POSITIONS: np.column_stack([x + poses[:, 0], y + poses[:, 1]]),
            rows.ROTATIONS: poses[:, 2],
            rows.SCALES: poses[:, 3:5],
            rows.FRAMES: poses[:, 5],
        }


def _distinct(values: NDArray[Any]) -> list[int]:
    """Neighbours are mostly alike, and dropping them first is cheaper than sorting them."""
    return np.unique(np.append(values[:1], values[1:][values[1:] != values[:-1]])).tolist()  # type: ignore[no-any-return]


class Chunk(BuiltBatch):
    t2d_source: Chunks | None = None
    t2d_key = 0

    def _t2d_build(self) -> dict[int, ArrayLike]:
        return {rows.POSITIONS: np.zeros((0, 2))} if self.t2d_source is None else self.t2d_source.elements(self.t2d_key)
