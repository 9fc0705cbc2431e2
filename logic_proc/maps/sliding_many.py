"""Sliding an array of boxes. Numpy takes those among upright blocks, and `slide` the rest."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logic_proc.base.ragged import least_of_each, spread
from logic_proc.maps.blocks import is_slope
from logic_proc.maps.sliding import SKIN, slide
from logic_proc.maps.solids import SolidLayer, Solids
from logic_proc.nodes.node import Node

_MANY_CELLS = 256  # a box that sweeps more goes alone, which bounds the memory
# The rows of a table of blocks: four sides; whether it stops a move to the left, down, right and up; and these.
_STOPS, _SLOPE, _ONE_WAY, _TILE, _FIELDS = 4, 8, 9, 10, 11


class Movements(NamedTuple):
    """Where boxes came to, how far that is, and the id of the tile that stopped each of their sides, or 0."""

    rects: NDArray[np.float64]
    offsets: NDArray[np.float64]
    left: NDArray[np.uint32]
    right: NDArray[np.uint32]
    bottom: NDArray[np.uint32]
    top: NDArray[np.uint32]


def slide_many(
    solids: Solids, tile_map: Node, rects: ArrayLike, offsets: ArrayLike, rise: float, drop: ArrayLike
) -> Movements:
    boxes, wanted, drops = _checked(rects, offsets, drop)
    low, size = boxes[:2], boxes[2:]
    swept = np.vstack([low + np.minimum(wanted, 0), low + size + np.maximum(wanted, 0)])
    if solids.has_slopes:
        swept[1] -= abs(wanted[0]) * rise + 2 * SKIN
    cells = (swept[2:] - swept[:2]) / np.array(solids.grid.tile_size)[:, None] + 1
    alone = cells[0] * cells[1] > _MANY_CELLS
    swept[:, alone] = -np.inf
    owners, blocks = np.zeros(0, np.intp), np.zeros((_FIELDS, 0))
    for layer, (a, b, c, d, x, y) in solids.placed_layers(tile_map):
        if (a, b, c, d) == (1, 0, 0, 1) and np.isfinite(x + y):
            more_owners, more_blocks = _blocks_in(layer, swept, np.array([[x], [y], [x], [y]]))
            owners, blocks = np.append(owners, more_owners), np.hstack([blocks, more_blocks])
        else:
            alone[:] = True
    alone[owners[blocks[_SLOPE] > 0]] = True
    blocks[_STOPS : _STOPS + 4, (blocks[_ONE_WAY] > 0) & drops[owners]] = 0

    moved, gone, stoppers = boxes.copy(), wanted.copy(), np.zeros((2, 2, len(drops)), np.uint32)
    for axis, across in (0, 1), (1, 0):
        near, distance = moved.take(owners, axis=1), wanted[axis].take(owners)
        before, after = blocks[:2] - near[:2] - near[2:], near[:2] - blocks[2:4]
        gaps = np.where(distance > 0, before[axis], after[axis])
        stops = np.where(distance > 0, blocks[_STOPS + 2 + axis], blocks[_STOPS + axis] * (distance < 0)) > 0
        stops &= (gaps >= -SKIN) & (gaps < abs(distance)) & (np.maximum(before[across], after[across]) < -SKIN)
        hits = stops.nonzero()[0]
        hits = hits[least_of_each(owners[hits], gaps[hits])]
        is_forward = distance[hits] > 0
        gone[axis, owners[hits]] = np.where(is_forward, gaps[hits], 0.0 - gaps[hits])
        stoppers[axis, is_forward.astype(np.intp), owners[hits]] = blocks[_TILE, hits]
        moved[axis] += gone[axis]

    sides = stoppers.reshape(4, -1)
    if alone.any():
        asked = zip(np.vstack([boxes, wanted]).T[alone].tolist(), drops[alone].tolist(), strict=True)
        each = [slide(solids, tile_map, x, y, w, h, dx, dy, rise, falls) for (x, y, w, h, dx, dy), falls in asked]
        results = np.array([[*one.rect, *one.offset, *[tile.id if tile else 0 for tile in one[2:]]] for one in each]).T
        moved[:, alone], gone[:, alone], sides[:, alone] = results[:4], results[4:6], results[6:]
    return Movements(moved.T.copy(), gone.T.copy(), *sides)


def _checked(
    rects: ArrayLike, offsets: ArrayLike, drop: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.bool_]]:
    """As (4, n), (2, n) and (n,)."""
    boxes, wanted, drops = np.asarray(rects, np.float64), np.asarray(offsets, np.float64), np.asarray(drop, bool)
    boxes = boxes.reshape(0, 4) if boxes.shape == (0,) else boxes
    wanted = wanted.reshape(0, 2) if wanted.shape == (0,) else wanted
    if boxes.ndim != 2 or boxes.shape[1] != 4:
        raise ValueError(f"rects must have shape (n, 4), not {boxes.shape}")
    count = len(boxes)
    if wanted.shape not in ((2,), (count, 2)):
        raise ValueError(f"offsets must have shape (2,) or ({count}, 2), not {wanted.shape}")
    if drops.shape not in ((), (count,)):
        raise ValueError(f"drop must be one switch or have shape ({count},), not {drops.shape}")
    boxes = boxes.T.copy()
    if not (np.isfinite(boxes).all() and np.isfinite(wanted).all() and (boxes[2:] >= 0).all()):
        raise ValueError("slide_many takes finite offsets, and finite rects of no negative size")
    return boxes, np.broadcast_to(wanted, (count, 2)).T.copy(), np.broadcast_to(drops, count)


def _blocks_in(
    layer: SolidLayer, swept: NDArray[np.float64], shift: NDArray[np.float64]
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Each block that a swept box may meet: the index of that box, and the block's column of a table."""
    if "blocks" not in layer.cache:
        layer.cache["blocks"] = _table(layer)
    table, counts = layer.cache["blocks"]
    owners, kinds, down, across = layer.cells_in(swept - shift)
    cell, within = spread(counts[kinds])
    blocks = table.take((counts.cumsum() - counts)[kinds[cell]] + within, axis=1)
    blocks[:4] += np.array(layer.corners(down[cell], across[cell]) * 2) + shift
    return owners[cell], blocks


def _table(layer: SolidLayer) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """The blocks of every obstacle, and how many each has."""
    table = []
    for obstacle in layer.obstacles.values():
        for block in obstacle.blocks:
            normal = block[4]
            stops = [True] * 4 if normal is None else [normal[0] > 0, normal[1] > 0, normal[0] < 0, normal[1] < 0]
            table.append([*block[:4], *stops, is_slope(block), obstacle.one_way, obstacle.tile.id])
    counts = np.array([len(obstacle.blocks) for obstacle in layer.obstacles.values()], np.intp)
    return np.array(table, np.float64).reshape(-1, _FIELDS).T.copy(), counts
