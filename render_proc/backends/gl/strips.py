"""Rasterises paths and fills into sparse strips, as Vello's hybrid renderer does.

A pixel's coverage depends on all the edges of its shape, which no single quad can know. So it is computed here, in
float64, for the tiles that an outline passes through. A run of such tiles becomes a quad with a mask, and a run of
inside tiles a solid quad. The GPU shades and blends them, in the same draw call as the sprites around them.
"""

import ctypes
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render_proc.kernels.declare import Bytes, Floats, IntRows, Ints, helper, kernel, routine, struct
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.scratch import Scratch
from render_proc.pipeline.viewport import Viewport
from shm.protocol.rows import FILL, IN_PIXELS, PATH

_TILE_BITS = 4
_TILE = 1 << _TILE_BITS
# What one upload holds beyond the needs of the largest single shape. More than that is drawn in turns.
_SPARE_MASK_BYTES, _SPARE_QUADS = 1 << 22, 1 << 16
_HALF_LEVEL = 0.5 / 255
# The first byte of the masks is always 255, and solid quads read that.
_SOLID = 0


@struct
class _Work(ctypes.Structure):
    # These two cover one shape's box, and are all zeros between shapes.
    canvas: Floats  # by pixel: a path's coverage, or how much a fill's differs from the pixel to its left
    tiles: Ints  # 0 if untouched; else 1, plus how many of its pixels a path cannot cover any further
    sums: Floats  # a fill's running coverage, for each row of a tile
    masks: Bytes
    quads: IntRows  # slot, element or first byte of the mask, x | y << 16, width | height << 16
    a: float  # the viewport's matrix and scissor
    b: float
    c: float
    d: float
    x: float
    y: float
    left: int
    bottom: int
    right: int
    top: int
    pixel_ratio: float


@helper
def _point(high: Any, low: Any, element: int, column: int, matrix: Any) -> tuple[float, float]:
    x = np.float64(high[element, 0]) + np.float64(low[element, column])
    y = np.float64(high[element, 1]) + np.float64(low[element, column + 1])
    return matrix[0] * x + matrix[2] * y + matrix[4], matrix[1] * x + matrix[3] * y + matrix[5]


@helper
def _floor_within(value: float, low: int, high: int) -> int:
    """For bounds that are not negative. NaN gives `low`."""
    return int(min(value, high)) if value > low else low


@helper
def _tiles_in(pixels: int) -> int:
    return (pixels + _TILE - 1) >> _TILE_BITS


@routine
def _add_edge(canvas: Floats, tiles: Ints, width: int, height: int, x0: float, y0: float, x1: float, y1: float) -> None:
    """Adds the signed area to the right of the edge, as differences along each row."""
    sign = 1.0
    if y1 < y0:
        x0, y0, x1, y1, sign = x1, y1, x0, y0, -1.0
    if not (y1 > 0 and y0 < height and math.isfinite(x0 + y0 + x1 + y1)):
        return
    slope = (x1 - x0) / (y1 - y0) if y1 > y0 else 0.0
    for row in range(_floor_within(y0, 0, height - 1), _floor_within(y1, 0, height - 1) + 1):
        low, high = max(y0, row), min(y1, row + 1)
        enters, leaves = x0 + (low - y0) * slope, x1 if high == y1 else x0 + (high - y0) * slope
        left, right, rise = min(enters, leaves), max(enters, leaves), sign * (high - low)
        if left >= width:
            continue
        start, end = _floor_within(left, 0, width - 1), _floor_within(right, 0, width - 1)
        for tile in range(start >> _TILE_BITS, (min(end + 1, width - 1) >> _TILE_BITS) + 1):
            tiles[(row >> _TILE_BITS) * _tiles_in(width) + tile] = 1
        if right <= 0:
            canvas[row * width] += rise
            continue
        per_pixel = rise / (right - left) if right > left else 0.0
        if left < 0:
            canvas[row * width] -= left * per_pixel
        for column in range(start, end + 1):
            near, far = max(left, column), min(right, column + 1)
            share, middle = (far - near) * per_pixel if right > left else rise, (near + far) / 2 - column
            canvas[row * width + column] += share * (1 - middle)
            if column + 1 < width:
                canvas[row * width + column + 1] += share * middle


@helper
def _span(segment: Any, low: float, high: float, reach: float, start: int, end: int) -> tuple[int, int]:
    """The columns whose centres are within `reach` of the part of a rising segment between two heights."""
    x0, y0, x1, y1, slope = segment
    enters, leaves = x0 if low <= y0 else x0 + (low - y0) * slope, x1 if high >= y1 else x0 + (high - y0) * slope
    left, right = min(enters, leaves) - reach, max(enters, leaves) + reach
    return _floor_within(left + 0.5, start, end), _floor_within(right + 0.5, start, end)


@routine
def _add_segment(
    canvas: Floats, tiles: Ints, width: int, height: int, x0: float, y0: float, x1: float, y1: float, pen: Any
) -> None:
    """Raises each pixel to the coverage of a round-capped line, which is measured in the path's own space."""
    a, b, c, d, radius, reach_x, reach_y, even_scale, most = pen
    if y1 < y0:
        x0, y0, x1, y1 = x1, y1, x0, y0
    bottom, top = _floor_within(y0 - reach_y + 0.5, 0, height), _floor_within(y1 + reach_y + 0.5, 0, height)
    if bottom >= top or max(x0, x1) < -reach_x or min(x0, x1) > width + reach_x:
        return
    segment = x0, y0, x1, y1, (x1 - x0) / (y1 - y0) if y1 > y0 else 0.0
    run_x, run_y = a * (x1 - x0) + c * (y1 - y0), b * (x1 - x0) + d * (y1 - y0)
    per_run = 1 / max(run_x * run_x + run_y * run_y, 1e-300)
    for band in range(bottom >> _TILE_BITS, _tiles_in(top)):
        low, high = max(bottom, band * _TILE), min(top, (band + 1) * _TILE)
        left, right = _span(segment, low + 0.5 - reach_y, high - 0.5 + reach_y, reach_x, 0, width)
        for tile in range(left >> _TILE_BITS, _tiles_in(right)):
            at, tile_end = band * _tiles_in(width) + tile, min(width, (tile + 1) * _TILE)
            state = np.int64(tiles[at])
            if state > (tile_end - tile * _TILE) * min(_TILE, height - band * _TILE):
                continue
            for row in range(low, high):
                start, end = _span(segment, row + 0.5 - reach_y, row + 0.5 + reach_y, reach_x, tile * _TILE, tile_end)
                for column in range(start, end):
                    pixel = np.uint64(row * width + column)
                    if canvas[pixel] >= most:
                        continue
                    across, up = column + 0.5 - x0, row + 0.5 - y0
                    x, y = a * across + c * up, b * across + d * up
                    along = min(max((x * run_x + y * run_y) * per_run, 0.0), 1.0)
                    x, y = x - along * run_x, y - along * run_y
                    distance, scale = math.sqrt(x * x + y * y), even_scale
                    if not even_scale:  # pixels to a unit, in the direction away from the line
                        x, y = (x / distance, y / distance) if distance > 0 else (0.0, 1.0)
                        scale = 1 / math.sqrt((a * x + b * y) ** 2 + (c * x + d * y) ** 2)
                    covered = min(0.5 + (radius - distance) * scale, 1.0) - max(0.5 - (radius + distance) * scale, 0.0)
                    if covered > canvas[pixel]:
                        canvas[pixel] = covered
                        state = max(state, 1) + (canvas[pixel] >= most)
            tiles[at] = state


@helper
def _pen(matrix: Any, radius: float) -> Any:
    """The inverse matrix, the radius, its reach in pixels, the scale if that is even, and the most it can cover."""
    a, b, c, d, _, _ = matrix
    wide, high, area = math.sqrt(a * a + c * c), math.sqrt(b * b + d * d), a * d - b * c
    is_even = abs(wide - high) <= 1e-6 * wide and abs(a * b + c * d) <= 1e-6 * wide * high
    edge, thickest = (0.5, 2 * radius * wide) if is_even else (1.0, 2 * radius * (wide + high))
    reach_x, reach_y, most = radius * wide + edge, radius * high + edge, max(min(thickest, 1.0) - _HALF_LEVEL, 1e-6)
    return d / area, -b / area, -c / area, a / area, radius, reach_x, reach_y, wide * is_even, most


@routine
def _emit(work: _Work, slot: int, is_fill: bool, box: Any, count: int, used: int) -> tuple[int, int]:
    """Turns the canvas into quads and masks, and leaves it blank. Returns the new counts of both."""
    canvas, tiles, sums, masks, quads = work.canvas, work.tiles, work.sums, work.masks, work.quads
    left, bottom, width, height = box
    columns = _tiles_in(width)
    for band in range(_tiles_in(height)):
        low, tile = band * _TILE, 0
        lines = min(_TILE, height - low)
        for line in range(lines):
            sums[line] = 0
        while tile < columns:
            start, is_touched = tile * _TILE, tiles[band * columns + tile] != 0
            while tile < columns and (tiles[band * columns + tile] != 0) == is_touched:
                tiles[band * columns + tile] = 0
                tile += 1
            length = min(tile * _TILE, width) - start
            quads[count, 0], quads[count, 1] = slot, used if is_touched else _SOLID
            quads[count, 2], quads[count, 3] = left + start | bottom + low << 16, length | lines << 16
            count += is_touched or (is_fill and abs(sums[0]) > 0.5)
            for line in range(lines * is_touched):
                covered = sums[line]
                for column in range(length):
                    pixel = np.uint64((low + line) * width + start + column)
                    covered = covered + canvas[pixel] if is_fill else canvas[pixel]
                    canvas[pixel] = 0
                    masks[np.uint64(used + column)] = np.uint8(min(abs(covered), 1.0) * 255 + 0.5)
                sums[line] = covered
                used += length
    return count, used


@kernel
def _rasterise(mirror: Mirror, work: _Work, entries: IntRows) -> tuple[int, int, int]:
    """Returns how many entries there was room for, and the counts of quads and of mask bytes that they gave."""
    positions, ends, residues, nodes = mirror.positions, mirror.scales, mirror.residues, mirror.nodes
    canvas, tiles, quads = work.canvas, work.tiles, work.quads
    count, used, work.masks[_SOLID] = 0, 1, 255
    pixel = work.pixel_ratio, 0.0, 0.0, work.pixel_ratio, 0.0, 0.0
    for at in range(len(entries)):
        slot = int(entries[at, 0])
        node = nodes[slot]
        if count == len(quads):
            return at, count, used
        if node.form != PATH and node.form != FILL:
            quads[count, 0], quads[count, 1] = slot, entries[at, 1]
            count += 1
            continue
        own, first, end = mirror.world[slot], np.int64(node.first), np.int64(node.first) + node.count
        a, b = work.a * own.a + work.c * own.b, work.b * own.a + work.d * own.b
        c, d = work.a * own.c + work.c * own.d, work.b * own.c + work.d * own.d
        x, y = work.a * own.tx + work.c * own.ty + work.x, work.b * own.tx + work.d * own.ty + work.y
        is_fill, matrix = node.form == FILL, (a, b, c, d, x, y)
        if a * d == b * c or not (is_fill or node.stroke > 0):
            continue
        pen = _pen(pixel if node.blend & IN_PIXELS else matrix, np.float64(node.stroke) / 2)
        reach_x, reach_y = (0.0, 0.0) if is_fill else (pen[5], pen[6])
        x0, y0, x1, y1 = np.inf, np.inf, -np.inf, -np.inf
        for element in range(first, end):
            across, up = _point(positions, residues, element, 0, matrix)
            if math.isfinite(across + up):
                x0, y0, x1, y1 = min(x0, across), min(y0, up), max(x1, across), max(y1, up)
        left = _floor_within(x0 - reach_x, work.left, work.right)
        bottom = _floor_within(y0 - reach_y, work.bottom, work.top)
        width = _floor_within(x1 + reach_x + 1, left, work.right) - left
        height = _floor_within(y1 + reach_y + 1, bottom, work.top) - bottom
        if width == 0 or height == 0:
            continue
        if used + width * height > len(work.masks) or count + _tiles_in(width) * _tiles_in(height) > len(quads):
            return at, count, used
        matrix, x1, y1 = (a, b, c, d, x - left, y - bottom), np.nan, np.nan
        for element in range(first, end):
            x0, y0 = _point(positions, residues, element, 0, matrix)
            if is_fill:
                x1, y1 = _point(ends, residues, element, 2, matrix)
                _add_edge(canvas, tiles, width, height, x0, y0, x1, y1)
            elif math.isfinite(x0 + y0 + x1 + y1):
                _add_segment(canvas, tiles, width, height, x0, y0, x1, y1, pen)
            x1, y1 = x0, y0
        count, used = _emit(work, slot, is_fill, (left, bottom, width, height), count, used)
    return len(entries), count, used


class Strips:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._canvas, self._tiles, self._sums = Scratch(np.float32), Scratch(np.int32), np.zeros(_TILE, np.float32)
        self._masks, self._quads = Scratch(np.uint8), Scratch(np.int32, 4)

    def __call__(
        self, entries: NDArray[np.int32], viewport: Viewport
    ) -> Iterator[tuple[NDArray[np.int32], NDArray[np.uint8]]]:
        """The entries with each path and fill replaced by its strips, and their masks, a portion at a time."""
        left, bottom, right, top = viewport.scissor
        pixels, tiles = (right - left) * (top - bottom), _tiles_in(right - left) * _tiles_in(top - bottom)
        masks, quads = self._masks(pixels + _SPARE_MASK_BYTES), self._quads(tiles + _SPARE_QUADS)
        space = self._canvas(pixels), self._tiles(tiles), self._sums, masks, quads
        work = _Work(*space, *viewport.matrix, *viewport.scissor, viewport.pixel_ratio)
        while len(entries):
            taken, count, used = _rasterise(self._mirror, work, entries)
            entries = entries[taken:]
            if count:
                yield quads[:count], masks[:used]
