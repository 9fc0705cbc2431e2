"""The four corners of a quad, in vector arithmetic, for the transform stage."""

from typing import Any

import numpy as np

from render_proc.kernels import simd
from render_proc.kernels.declare import FloatRows, helper
from render_proc.pipeline.catalog import SIZE_X, SIZE_Y
from render_proc.pipeline.measure import LARGEST, picture_box
from render_proc.pipeline.mirror import RECORD
from shm.protocol import rows

_RECORD_FLOATS = RECORD.itemsize // 4
_NO_PART_OF_A_LOOK = "z", "global_z", "arrival", "extent_x", "extent_y", "corner", "stroke", "generation", "touched"


def _look_mask() -> list[int]:
    row = np.full(rows.NODE.itemsize, 255, np.uint8).view(rows.NODE)
    for name in _NO_PART_OF_A_LOOK:
        row[name] = 0
    return row.view(np.int64).tolist()


_LOOK_MASK = _look_mask()


@simd.formula
def look_alike(node_words: simd.Memory, sprite: Any, other: Any) -> Any:
    """Whether two nodes have one parent, and rows that differ in nothing that shapes or colours a sprite."""
    words, differences = len(_LOOK_MASK), simd.splat(0, simd.I64, 2)
    for at in {min(at, words - 2) for at in range(0, words, 2)}:
        if any(mask := _LOOK_MASK[at : at + 2]):
            ones, others = (node_words.load(slot * words + at, 2) for slot in (sprite, other))
            differences |= (ones ^ others) & simd.vector(mask, simd.I64)
    return simd.reduce("or", differences) == 0


@helper
def sprite_box(regions: FloatRows, region: int, node: Any) -> tuple[float, float, float, float]:
    """In the node's own space. A flip swaps two sides."""
    left, bottom, right, top = picture_box(regions, region, node)
    if node.flags & rows.FLIP_X:
        mirrored = (1.0 - 2.0 * node.anchor_x) * regions[region, SIZE_X]
        left, right = mirrored - left, mirrored - right
    if node.flags & rows.FLIP_Y:
        mirrored = (1.0 - 2.0 * node.anchor_y) * regions[region, SIZE_Y]
        bottom, top = mirrored - bottom, mirrored - top
    return np.float64(left), np.float64(bottom), np.float64(right), np.float64(top)


@simd.formula
def corner_offsets(axes: Any, box: Any) -> Any:
    """From a node's position: to the two lower corners of its box, to the two upper, and to those of their bounds."""
    (a, b, c, d), (left, bottom, right, top) = axes, box
    along, up = simd.pack((a, b), simd.F64), simd.pack((c, d), simd.F64)
    one, two, three, four = (along * x + up * y for y in (bottom, top) for x in (left, right))
    least, most = (pick(pick(one, two), pick(three, four)) for pick in (simd.minimum, simd.maximum))
    return one.shuffled(range(4), two), three.shuffled(range(4), four), least.shuffled(range(4), most)


@simd.formula
def put_corners(record_floats: simd.Memory, bounds: simd.Memory, slot: Any, offsets: Any, x: Any, y: Any) -> Any:
    """Writes them and their bounds. Returns whether they are all finite."""
    position = simd.pack((x, y), simd.F64).shuffled([0, 1, 0, 1])
    lower, upper, box = ((each + position).to(simd.F32) for each in offsets)
    record_floats.store(_RECORD_FLOATS * slot, lower)
    record_floats.store(_RECORD_FLOATS * slot + 4, upper)
    bounds.store(4 * slot, box)
    sums = abs(box) + abs(box).shuffled([2, 3, 0, 1])
    return sums[0] + sums[1] < LARGEST
