"""The broad phase: which upright boxes of two sets overlap, by a tree of boxes that numpy walks a level at a time."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Boxes: TypeAlias = NDArray[np.float64]  # (4, n): left, bottom, right, top
Pairs: TypeAlias = tuple[NDArray[np.intp], NDArray[np.intp]]

_BRANCHES = 4
_WORTH_A_TREE = 50_000  # pairs
_AT_ONCE = 1 << 14  # pairs that go down a level together, which bounds the memory
_NOTHING = np.array([[np.inf], [np.inf], [-np.inf], [-np.inf]])


def overlapping_boxes(first: Boxes, second: Boxes) -> Iterator[Pairs]:
    """Yields the pairs in lots, in no order."""
    if first.shape[1] * second.shape[1] <= _WORTH_A_TREE:
        left, right = overlap(first[:, :, None], second).nonzero()
        yield left, right
    elif first.shape[1] > second.shape[1]:
        yield from (pairs[::-1] for pairs in overlapping_boxes(second, first))
    else:
        order = _neighbours_together(second)
        levels = _levels(second.take(order, axis=1))
        waiting = [(len(levels), np.arange(first.shape[1]), np.zeros(first.shape[1], np.intp))]
        while waiting:
            height, seekers, branches = waiting.pop()
            if len(seekers) > _AT_ONCE:
                waiting.append((height, seekers[_AT_ONCE:], branches[_AT_ONCE:]))
                seekers, branches = seekers[:_AT_ONCE], branches[:_AT_ONCE]
            if not height:
                yield seekers, order[branches]
                continue
            hits = overlap(first.take(seekers, axis=1), levels[height - 1].take(branches, axis=2))
            child, pair = np.divmod(np.flatnonzero(hits), len(seekers) or 1)
            waiting.append((height - 1, seekers[pair], branches[pair] * _BRANCHES + child))


def overlap(first: Boxes, second: Boxes) -> NDArray[np.bool_]:
    return np.asarray((first[0] < second[2]) & (second[0] < first[2]) & (first[1] < second[3]) & (second[1] < first[3]))


def _levels(boxes: Boxes) -> list[Boxes]:
    """From the leaves up. Each is (side, child, parent)."""
    levels: list[Boxes] = []
    while not levels or boxes.shape[1] > 1:
        padded = np.hstack([boxes, _NOTHING.repeat(-boxes.shape[1] % _BRANCHES, axis=1)])
        levels.append(padded.reshape(4, -1, _BRANCHES).transpose(0, 2, 1).copy())
        boxes = np.vstack([levels[-1][:2].min(axis=1), levels[-1][2:].max(axis=1)])
    return levels


def _neighbours_together(boxes: Boxes) -> NDArray[np.intp]:
    """A Z-order over all four sides, so that boxes of unlike size part company as those far apart do."""
    sizes = boxes[2:] - boxes[:2]
    cell = np.partition(sizes, sizes.shape[1] // 8, axis=1)[:, sizes.shape[1] // 8].clip(min=1e-30)
    cells = np.floor(boxes / np.tile(cell, 2)[:, None])
    cells -= cells.min(axis=1, keepdims=True) * (abs(cells).max() < 1 << 50)  # unless that would round them
    if not 0 <= cells.min() <= cells.max() < 1 << 16:
        # Count only the cells that are in use, so that a far outlier does not crowd the others into one.
        cells = np.array([np.unique(side, return_inverse=True)[1] for side in cells])
    code = cells.astype(np.uint64) >> max(0, int(cells.max()).bit_length() - 16)
    for shift, mask in ((24, 0xFF000000FF), (12, 0xF000F000F000F), (6, 0x303030303030303), (3, 0x1111111111111111)):
        code = (code | code << shift) & mask
    return np.argsort(code[0] | code[1] << 1 | code[2] << 2 | code[3] << 3)
