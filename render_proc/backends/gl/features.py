"""Which parts of the quad shader each stretch of a draw needs.

Software drivers and weak GPUs pay for every part of a shader at every pixel, whether it is taken or not. So a mixed
draw is cut wherever a stretch of one kind is large enough to be worth a draw call of its own.
"""

import numpy as np
from numpy.typing import NDArray

from render_proc.kernels.declare import FloatRows, IntRows, helper, kernel
from render_proc.pipeline.batch import Draw
from render_proc.pipeline.catalog import FLAGS, NEAREST
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.scratch import Scratch
from render_proc.pipeline.transform import STYLE_SHAPED
from render_proc.pipeline.viewport import KernelView, View
from shm.protocol.rows import INDEX_MASK, LINE, MESH, PICTURE, REPEAT

# Pictures need none of these. WRAPS filters across the joins of a mesh that repeats.
# UNTEXTURED takes a part away instead, so a stretch has it only if all its quads do.
SHAPES, MESHES, WRAPS, STRIPS, UNTEXTURED = 1, 2, 4, 8, 16
FEATURE_NAMES = {SHAPES: "SHAPES", MESHES: "MESHES", WRAPS: "WRAPS", STRIPS: "STRIPS", UNTEXTURED: "UNTEXTURED"}

# Both in pixels shaded.
_COST_OF_A_QUAD, _WORTH_A_CALL = 16, 1 << 16


@helper
def _features(mirror: Mirror, regions: FloatRows, slot: int) -> int:
    node = mirror.nodes[slot]
    if node.form != MESH:
        return 0 if node.form == PICTURE else UNTEXTURED | (SHAPES if node.form <= LINE else STRIPS)
    is_nearest = np.int32(regions[mirror.frames[node.first] & INDEX_MASK, FLAGS]) & NEAREST
    return MESHES | WRAPS if node.flags & REPEAT and not is_nearest else MESHES


@kernel
def _features_of(mirror: Mirror, regions: FloatRows, slot: int) -> int:
    return _features(mirror, regions, slot)


@kernel
def _cut(mirror: Mirror, regions: FloatRows, view: KernelView, entries: IntRows, parts: IntRows) -> int:
    """Writes each part's length and features, and returns how many there are."""
    bounds, styles, pixels_a_unit = mirror.bounds, mirror.styles, 1 / (view.pixel_x * view.pixel_y)
    count = start = kind = 0
    last_slot, cost, may_join = -1, 0.0, False
    for at in range(len(entries) + 1):
        slot = int(entries[at, 0]) if at < len(entries) else 0
        if slot == last_slot:
            continue
        last_slot, own = slot, -1 if slot == 0 else 0
        if slot and styles[slot, 1] & STYLE_SHAPED:
            own = _features(mirror, regions, slot)
        if at and own != kind:
            is_small = cost + _COST_OF_A_QUAD * (at - start) < _WORTH_A_CALL
            if not (is_small and may_join):
                parts[count, 0], parts[count, 1] = 0, kind
                count += 1
            parts[count - 1, 0] += at - start
            parts[count - 1, 1] = (parts[count - 1, 1] | kind) & ~((parts[count - 1, 1] ^ kind) & UNTEXTURED)
            start, cost, may_join = at, 0.0, is_small
        kind = own
        wide = min(bounds[slot, 2], view.right) - max(bounds[slot, 0], view.left)
        high = min(bounds[slot, 3], view.top) - max(bounds[slot, 1], view.bottom)
        cost += max(wide, 0.0) * max(high, 0.0) * pixels_a_unit
    return count


class Splitter:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror, self._parts = mirror, Scratch(np.int32, 2)

    def __call__(self, draw: Draw, entries: NDArray[np.int32], view: View) -> list[list[int]]:
        """The length and features of each part of a draw that has shapes, in order."""
        mirror, regions = self._mirror, self._mirror.catalog.regions
        if draw.slot:
            return [[draw.count, _features_of(mirror, regions, draw.slot)]]
        parts, own = self._parts(draw.count), entries[draw.first : draw.first + draw.count]
        return parts[: _cut(mirror, regions, KernelView.of(view), own, parts)].tolist()  # type: ignore[no-any-return]
