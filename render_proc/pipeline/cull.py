"""Cull: turns a group's queue into entries, leaving out what cannot touch the view.

An entry is a slot and an element, and draws as one quad, or as a whole path or fill. In place of an element
it may hold a marker.
"""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render_proc.kernels.declare import FloatRows, IntRows, Ints, Longs, helper, kernel, struct
from render_proc.pipeline.measure import MIXED_PAGES, REACH_X, REACH_Y
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.order import run_end, top_down
from render_proc.pipeline.scratch import Scratch
from render_proc.pipeline.transform import STYLE_KIND_MASK, STYLE_KIND_SHIFT
from render_proc.pipeline.viewport import View
from render_proc.pipeline.visibility import CULL_RESULTS, FAR, NEAR, VISIBLE, VisibilityCache
from shm.protocol.errors import ProtocolError
from shm.protocol.rows import BATCH, FILL, LINE, MESH, PATH, PLAIN, QUAD, Y_SORT

# Markers: a quad node; a large batch that is drawn straight from its columns; a group or custom command.
NO_ELEMENT, WHOLE_BATCH, COMMAND = -1, -2, -3

# Smaller batches are listed element by element, so that they can share a draw call.
LARGE_BATCH = 2048
# A large batch is drawn whole if this much of its box is in view: testing each sprite would cost more.
MOSTLY = 0.75
# Pixels that a shape's smooth edge may reach past its bounds. The back ends keep to this.
EDGE_PIXELS = 3.0
# Quads that are taken one by one before looking for a run again.
_BETWEEN_RUNS = 64


class Listing(NamedTuple):
    """The arrays are valid until the next cull or ordering."""

    entries: NDArray[np.int32]
    stretches: NDArray[np.int32]  # where each batch, or each stretch of quads with one style, starts; then the end
    drawn: int
    culled: int


@struct
class Query(ctypes.Structure):
    """The two boxes of a VisibilityCache, which of its results are `valid`, and the group's floating origin."""

    left: float
    bottom: float
    right: float
    top: float
    near_left: float
    near_bottom: float
    near_right: float
    near_top: float
    valid: int
    origin_x: float
    origin_y: float


@helper
def quads_of(node: Any) -> tuple[int, int]:
    """How many quads a batch draws, and how many elements apart they start."""
    count = np.int64(node.count)
    if node.form == PATH or node.form == FILL:
        return min(count, 1), 1  # type: ignore[return-value]
    return (count // 3, 3) if node.form == MESH else (count, 1)  # type: ignore[return-value]


@helper
def element_box(
    at: Any,
    x: float,
    y: float,
    reach: tuple[float, float],
    is_line: bool,
    positions: FloatRows,
    ends: FloatRows,
    element: int,
) -> tuple[float, float, float, float]:
    """A box around one element of a batch that is placed by `at`, but with its origin at (x, y)."""
    along, up = np.float64(positions[element, 0]), np.float64(positions[element, 1])
    wide, high = np.float64(reach[0]), np.float64(reach[1])
    if is_line:
        half_x, half_y = (ends[element, 0] - along) / 2, (ends[element, 1] - up) / 2
        along, up = along + half_x, up + half_y
        wide, high = wide + abs(at.a * half_x) + abs(at.c * half_y), high + abs(at.b * half_x) + abs(at.d * half_y)
    x, y = x + at.a * along + at.c * up, y + at.b * along + at.d * up
    return x - wide, y - high, x + wide, y + high


@helper
def _overlaps(bounds: FloatRows, slot: int, box: Any) -> bool:
    across = (bounds[slot, 0] <= box[2]) & (bounds[slot, 2] >= box[0])
    return bool(across & (bounds[slot, 1] <= box[3]) & (bounds[slot, 3] >= box[1]))


@helper
def _single(box: Any) -> Any:
    return np.float32(box[0]), np.float32(box[1]), np.float32(box[2]), np.float32(box[3])


@helper
def _kind(style: int) -> int:
    return (style >> (32 + STYLE_KIND_SHIFT)) & STYLE_KIND_MASK


@helper
def _list_quads(
    queue: Ints, start: int, box: Any, near: Any, valid: int, bounds: FloatRows, packed_styles: Longs,
    entries: IntRows, count: int, stretches: Ints, stretch_count: int,
) -> tuple[int, int, int]:  # fmt: skip
    """Nearly every node is a quad, so they have a tight loop. Returns where it met another, and the new counts."""
    last_listed = -1
    while start < len(queue):
        # Quads that are known to be visible come in long runs, which are listed whole.
        end = run_end(queue, start, len(queue), packed_styles, last_listed) if valid & VISIBLE else start
        for offset in range(end - start):
            to = np.uint64(count + offset)
            entries[to, 0], entries[to, 1] = queue[np.uint64(start + offset)], NO_ELEMENT
        count, start = count + end - start, min(end + _BETWEEN_RUNS, len(queue))
        for at in range(end, start):
            slot = np.uint32(queue[np.uint64(at)])
            style = packed_styles[slot]
            if not style & valid:
                if _kind(style) != QUAD:
                    return at, count, stretch_count
                found = VISIBLE if _overlaps(bounds, slot, box) else NEAR if _overlaps(bounds, slot, near) else FAR
                style = packed_styles[slot] = style & ~CULL_RESULTS | found
            is_visible = style & VISIBLE != 0
            if is_visible & (style != last_listed):
                stretches[stretch_count], last_listed = count, style
                stretch_count += 1
            entries[np.uint64(count), 0], entries[np.uint64(count), 1] = slot, NO_ELEMENT
            count += is_visible
    return len(queue), count, stretch_count


@kernel
def list_entries(
    mirror: Mirror, query: Query, queue: Ints, entries: IntRows, stretches: Ints, to_sort: IntRows
) -> tuple[int, int, int, int, int]:
    """Returns the counts of entries (-1 if they do not fit), stretches, batches to sort, and quads drawn and culled."""
    count = stretch_count = sort_count = drawn = culled = at = 0
    bounds, packed_styles, positions, ends = mirror.bounds, mirror.packed_styles, mirror.positions, mirror.scales
    left, bottom, right, top, valid = query.left, query.bottom, query.right, query.top, query.valid
    box = _single((left, bottom, right, top))
    near = _single((query.near_left, query.near_bottom, query.near_right, query.near_top))
    while True:
        before, first = count, at
        at, count, stretch_count = _list_quads(
            queue, at, box, near, valid, bounds, packed_styles, entries, count, stretches, stretch_count
        )
        drawn += count - before
        culled += at - first - (count - before)
        stretches[stretch_count] = count  # the start of the next node's, if it has entries
        if at == len(queue):
            return count, stretch_count, sort_count, drawn, culled
        slot = np.uint32(queue[at])
        at += 1
        x0, y0, x1, y1 = bounds[slot, 0], bounds[slot, 1], bounds[slot, 2], bounds[slot, 3]
        kind = _kind(packed_styles[slot])
        if kind == PLAIN:
            continue
        if kind != BATCH:
            entries[count, 0], entries[count, 1] = slot, COMMAND
            count, stretch_count = count + 1, stretch_count + 1
            continue
        node = mirror.nodes[slot]
        quads, step = quads_of(node)
        if not _overlaps(bounds, slot, box):
            culled += quads
            continue
        is_mesh = node.form >= PATH
        sorts = node.flags & Y_SORT != 0 and not is_mesh
        shown = (min(x1, right) - max(x0, left)) * (min(y1, top) - max(y0, bottom))
        mostly_shown = is_mesh or shown >= MOSTLY * (x1 - x0) * (y1 - y0)
        if quads >= LARGE_BATCH and mostly_shown and not sorts and mirror.styles[slot, 0] != MIXED_PAGES:
            entries[count, 0], entries[count, 1] = slot, WHOLE_BATCH
            count, stretch_count = count + 1, stretch_count + 1
            drawn += quads
            continue
        if count + quads + len(queue) >= len(entries):
            return -1, 0, 0, 0, 0
        before, place, is_line = count, mirror.world[slot], node.form == LINE
        reach = mirror.extents[slot, REACH_X], mirror.extents[slot, REACH_Y]
        x, y = place.tx - query.origin_x, place.ty - query.origin_y
        for quad in range(quads):
            element = np.uint32(node.first + quad * step)
            low_x, low_y, high_x, high_y = element_box(place, x, y, reach, is_line, positions, ends, element)
            if is_mesh | (low_x <= right) & (high_x >= left) & (low_y <= top) & (high_y >= bottom):
                entries[count, 0], entries[count, 1] = slot, element
                count += 1
        drawn += count - before
        culled += quads - (count - before)
        stretch_count += count > before
        if sorts:
            to_sort[sort_count, 0], to_sort[sort_count, 1], to_sort[sort_count, 2] = slot, before, count
            sort_count += 1


class Culler:
    def __init__(self, mirror: Mirror, enabled: bool, pairs: Scratch) -> None:
        self._mirror, self._enabled = mirror, enabled
        self._entries, self._stretches, self._to_sort = pairs, Scratch(np.int32), Scratch(np.int32, 3)

    def __call__(self, whole_queue: NDArray[np.int32], view: View, visibility: VisibilityCache) -> Listing:
        mirror = self._mirror
        wide, high = (span * (EDGE_PIXELS + view.slack) if self._enabled else np.inf for span in view.pixel)
        left, bottom, right, top = view.box
        packed_styles = mirror.packed_styles
        queue = visibility.move_to((left - wide, bottom - high, right + wide, top + high), whole_queue, packed_styles)
        entries, to_sort = self._entries(2 * len(queue) + mirror.element_count + 1), self._to_sort(len(queue))
        stretches = self._stretches(len(queue) + 1)
        query = Query(*visibility.box, *visibility.near, visibility.valid, *view.origin)
        count, stretch_count, sort_count, drawn, culled = list_entries(
            mirror, query, queue, entries, stretches, to_sort
        )
        if count < 0:
            raise ProtocolError("malformed frame: batches share elements")
        for slot, start, end in to_sort[:sort_count].tolist():
            a, b, c, d, *_ = mirror.world[slot].item()
            elements = entries[start:end, 1]
            x, y = mirror.positions.take(elements, axis=0).T
            heights = (view.up[0] * a + view.up[1] * b) * x + (view.up[0] * c + view.up[1] * d) * y
            elements[:] = elements.take(top_down(heights))
        return Listing(entries[:count], stretches[: stretch_count + 1], drawn, culled + len(whole_queue) - len(queue))
