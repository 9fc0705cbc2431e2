"""Transform: places the dirty nodes of a group and their descendants, in the group's own space.

The camera is no part of this, so panning transforms nothing. For each node that draws, it writes:

- `bounds`: a box around it; NaN if it is hidden or not finite, and infinite for a group or custom command.
- `looks`: its page, and its style (see STYLE_*). A node that is not drawn looks like a plain one.
- `records`: what the vertex shader reads. A sprite is its four corners, so that sprites which share a
  corner agree on it to the bit and leave no seam. Anything else is its transform and two more numbers.

All three are relative to the group's floating origin, since float32 is too coarse far from it.
"""

import math
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from render_proc.pipeline.catalog import FLAGS, HEIGHT, OFFSET_X, OFFSET_Y, SIZE_X, SIZE_Y, TURNED, WIDTH
from render_proc.pipeline.kernel import (
    Bytes,
    FloatRows,
    Floats,
    Ids,
    IntRows,
    Ints,
    Nodes,
    Poses,
    WordRows,
    array_of,
    helper,
    kernel,
)
from render_proc.pipeline.mirror import BLOCK_BITS, MOVED, WORLD, Mirror
from render_proc.pipeline.scratch import Scratch
from shm import rows
from shm.rows import BATCH, BOX, INDEX_MASK, LINE, MESH, PATH, PICTURE, PLACES, PLAIN, QUAD, SIZES

Worlds: TypeAlias = Annotated[NDArray[Any], array_of(WORLD)]

# A style is a blend, then a material's index, then these.
STYLE_KEY_MASK = (1 << 22) - 1
STYLE_SHAPED = 1 << 22
STYLE_KIND_SHIFT = 23
# The page of a batch whose sprites lie on several.
MIXED_PAGES = -1
# `extents` is the box around a batch's positions, then how far an element reaches from its own.
REACH = 4

_RECORD_BATCH, _RECORD_REPEAT, _RECORD_ON_GRID = 8, 16, 32
_LARGEST = 1e37


@helper
def _turn(degrees: float) -> tuple[float, float]:
    """Cosine and sine, exact at right angles."""
    if degrees == 0.0:
        return 1.0, 0.0
    quarters = np.rint(degrees / 90.0)
    rest = math.radians(degrees - 90.0 * quarters)
    sine = math.sin(rest)
    cosine = math.sqrt(1.0 - sine * sine)
    quadrant = quarters - 4.0 * np.floor(quarters / 4.0)
    if quadrant >= 2.0:
        cosine, sine = -cosine, -sine
    return (-sine, cosine) if quadrant == 1.0 or quadrant == 3.0 else (cosine, sine)


@helper
def _picture_box(
    regions: FloatRows, region: int, anchor_x: float, anchor_y: float
) -> tuple[float, float, float, float]:
    turned = np.int32(regions[region, FLAGS]) & TURNED
    left = regions[region, OFFSET_X] - anchor_x * regions[region, SIZE_X]
    bottom = regions[region, OFFSET_Y] - anchor_y * regions[region, SIZE_Y]
    width, height = regions[region, HEIGHT if turned else WIDTH], regions[region, WIDTH if turned else HEIGHT]
    return left, bottom, left + width, bottom + height


@helper
def _in_float_order(bits: np.int32) -> np.int32:
    """Maps a float's bits to an integer of the same order, and back."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@helper
def _widen(box: Ints, points: Ints) -> None:
    # As integers, because a loop of float minima does not vectorise. NaN sorts beyond infinity.
    low_x, low_y, high_x, high_y = box[0], box[1], box[2], box[3]
    for at in range(len(points) // 2):
        x, y = _in_float_order(points[2 * at]), _in_float_order(points[2 * at + 1])
        low_x, low_y, high_x, high_y = min(low_x, x), min(low_y, y), max(high_x, x), max(high_y, y)
    box[0], box[1], box[2], box[3] = low_x, low_y, high_x, high_y


@kernel
def _measure_batches(
    batches: Ints,
    nodes: Nodes,
    dirty: Bytes,
    position_bits: Ints,
    scale_bits: Ints,
    scalars: Floats,
    scales: FloatRows,
    frames: Ids,
    regions: FloatRows,
    region_pages: Ints,
    extents: FloatRows,
    extent_bits: IntRows,
    looks: IntRows,
) -> None:
    for slot in batches:
        node = nodes[slot]
        first, end = np.int64(node.first), np.int64(node.first) + node.count
        if dirty[slot] & PLACES or node.form == LINE:
            box = extent_bits[slot]
            box[0] = box[1] = 0x7F800000
            box[2] = box[3] = -0x7F800001
            _widen(box, position_bits[2 * first : 2 * end])
            if node.form == LINE:
                _widen(box, scale_bits[2 * first : 2 * end])
            for side in range(4):
                box[side] = _in_float_order(box[side])
        if not dirty[slot] & SIZES:
            continue
        reach, page = 0.0, 0
        if node.form == PICTURE or node.form == MESH:
            last_region, wide, high = -1, 0.0, 0.0
            for element in range(first, end):
                region = frames[element] & INDEX_MASK
                if region != last_region:
                    last_region = region
                    page = region_pages[region] if page == 0 or page == region_pages[region] else MIXED_PAGES
                    left, bottom, right, top = _picture_box(regions, region, node.anchor_x, node.anchor_y)
                    wide, high = max(-left, right), max(-bottom, top)
                across, up = wide * scales[element, 0], high * scales[element, 1]
                if reach < across * across + up * up < _LARGEST:
                    reach = across * across + up * up
            reach = math.sqrt(reach) if node.form == PICTURE else 0.0
        elif node.form == BOX or node.form == LINE:
            for element in range(first, end):
                if reach < scalars[element] < _LARGEST:
                    reach = scalars[element]
            reach = reach + node.stroke / 2 if node.form == BOX else reach / 2
        elif node.form == PATH:
            reach = node.stroke / 2
        extents[slot, REACH], looks[slot, 0] = reach, page


@kernel
def _place(
    group: int, members: Ints, everything: bool, parents: Ints, nodes: Nodes, poses: Poses, dirty: Bytes,
    world: Worlds, placed: Ints, batches: Ints,
) -> tuple[int, int]:  # fmt: skip
    """Lists the nodes that it placed, and the batches whose elements changed. Returns how many of each."""
    placed_count = batch_count = 0
    for member in members:
        slot = np.uint32(member)
        parent = np.uint32(parents[slot])
        if not (everything or dirty[slot] or (parent != group and dirty[parent])):
            continue
        dirty[slot] |= MOVED
        placed[placed_count] = slot
        placed_count += 1
        node, pose, out = nodes[slot], poses[slot], world[slot]
        if node.kind == BATCH and dirty[slot] & (PLACES | SIZES):
            batches[batch_count] = slot
            batch_count += 1

        cosine, sine = _turn(pose.rotation)
        a, b, c, d = cosine * node.scale_x, -sine * node.scale_x, sine * node.scale_y, cosine * node.scale_y
        if node.skew_x != 0 or node.skew_y != 0:
            along_x, along_y = (
                math.tan(math.radians(np.float64(node.skew_x))),
                math.tan(math.radians(np.float64(node.skew_y))),
            )
            a, b, c, d = a + c * along_y, b + d * along_y, a * along_x + c, b * along_x + d
        x, y, color, unit = pose.x, pose.y, node.color, np.float32(1 / 255)
        red, green = np.float32(color & 255) * unit, np.float32(color >> 8 & 255) * unit
        blue, alpha = np.float32(color >> 16 & 255) * unit, np.float32(color >> 24) * unit
        alpha *= np.float32(min(node.opacity, 255.0) if node.opacity > 0 else 0.0) * unit
        hidden = node.flags & rows.HIDDEN != 0
        if parent != group:
            up = world[parent]
            a, b, c, d = up.a * a + up.c * b, up.b * a + up.d * b, up.a * c + up.c * d, up.b * c + up.d * d
            x, y = up.a * x + up.c * y + up.tx, up.b * x + up.d * y + up.ty
            red, green, blue, alpha = red * up.red, green * up.green, blue * up.blue, alpha * up.alpha
            hidden |= up.alpha < 0
        out.a, out.b, out.c, out.d, out.tx, out.ty = a, b, c, d, x, y
        out.red, out.green, out.blue, out.alpha = red, green, blue, np.float32(-1) if hidden else alpha
    return placed_count, batch_count


@helper
def _byte(channel: np.float32) -> int:
    return np.int64(channel * np.float32(255) + np.float32(0.5))  # type: ignore[return-value]


@kernel
def _pack(
    placed: Ints, origin_x: float, origin_y: float, nodes: Nodes, world: Worlds, extents: FloatRows,
    regions: FloatRows, region_pages: Ints, dirty: Bytes, bounds: FloatRows, looks: IntRows, records: FloatRows,
    record_words: WordRows, changed_blocks: Bytes,
) -> None:  # fmt: skip
    for member in placed:
        slot = np.uint32(member)
        dirty[slot] = 0
        node, at = nodes[slot], world[slot]
        if node.kind == PLAIN:
            continue
        a, b, c, d, x, y = at.a, at.b, at.c, at.d, at.tx - origin_x, at.ty - origin_y
        if at.alpha < 0 or not abs(a) + abs(b) + abs(c) + abs(d) + abs(x) + abs(y) < _LARGEST:
            bounds[slot, 0], looks[slot, 1] = np.nan, PLAIN << STYLE_KIND_SHIFT
            continue
        shaped = STYLE_SHAPED * (node.form != PICTURE)
        looks[slot, 1] = node.blend | (node.material & INDEX_MASK) << 2 | shaped | node.kind << STYLE_KIND_SHIFT
        left, bottom, right, top, margin = -np.inf, -np.inf, np.inf, np.inf, 0.0
        if node.kind == QUAD and node.form == PICTURE:
            region = node.content & INDEX_MASK
            left, bottom, right, top = _picture_box(regions, region, node.anchor_x, node.anchor_y)
            if node.flags & rows.FLIP_X:
                mirrored = (1.0 - 2.0 * node.anchor_x) * regions[region, SIZE_X]
                left, right = mirrored - left, mirrored - right
            if node.flags & rows.FLIP_Y:
                mirrored = (1.0 - 2.0 * node.anchor_y) * regions[region, SIZE_Y]
                bottom, top = mirrored - bottom, mirrored - top
            records[slot, 0], records[slot, 1] = x + a * left + c * bottom, y + b * left + d * bottom
            records[slot, 2], records[slot, 3] = x + a * right + c * bottom, y + b * right + d * bottom
            records[slot, 4], records[slot, 5] = x + a * left + c * top, y + b * left + d * top
            records[slot, 6], records[slot, 7] = x + a * right + c * top, y + b * right + d * top
            record_words[slot, 9], looks[slot, 0] = region, region_pages[region]
        elif node.kind <= BATCH:
            shift_x, shift_y, margin = 0.0, 0.0, node.stroke / 2
            extra_x, extra_y = np.float64(node.extent_x), np.float64(node.extent_y)
            if node.kind == BATCH:
                extra_x, extra_y, margin = node.anchor_x, node.anchor_y, extents[slot, REACH]
                left, bottom, right, top = (
                    extents[slot, 0],
                    extents[slot, 1],
                    extents[slot, 2],
                    extents[slot, 3],
                )
            elif node.form == BOX:
                shift_x, shift_y = (0.5 - node.anchor_x) * extra_x, (0.5 - node.anchor_y) * extra_y
                left, bottom = shift_x - extra_x / 2, shift_y - extra_y / 2
                right, top = left + extra_x, bottom + extra_y
            else:
                left, bottom, right, top = node.anchor_x, node.anchor_y, extra_x, extra_y
                shift_x, shift_y, extra_x, extra_y = left, bottom, right - left, top - bottom
            if node.kind == QUAD:
                looks[slot, 0] = 0
            records[slot, 0], records[slot, 1], records[slot, 2], records[slot, 3] = a, b, c, d
            records[slot, 4], records[slot, 5] = x + a * shift_x + c * shift_y, y + b * shift_x + d * shift_y
            records[slot, 6], records[slot, 7] = extra_x, extra_y
            records[slot, 9], records[slot, 11] = node.corner, node.stroke
        record_words[slot, 8] = _byte(at.red) | _byte(at.green) << 8 | _byte(at.blue) << 16 | _byte(at.alpha) << 24
        flags = _RECORD_REPEAT * (node.flags & rows.REPEAT != 0) | _RECORD_ON_GRID * (node.flags & rows.ON_GRID != 0)
        record_words[slot, 10] = node.form | _RECORD_BATCH * (node.kind == BATCH) | flags
        changed_blocks[slot >> BLOCK_BITS] = 1

        middle_x, middle_y = (left + right) / 2, (bottom + top) / 2
        wide, high = abs(right - left) / 2 + margin, abs(top - bottom) / 2 + margin
        x, y = x + a * middle_x + c * middle_y, y + b * middle_x + d * middle_y
        wide, high = abs(a) * wide + abs(c) * high, abs(b) * wide + abs(d) * high
        if not abs(x) + abs(y) + wide + high < _LARGEST:  # one stray element must not hide its batch
            x, y, wide, high = np.nan if node.kind == QUAD else 0.0, 0.0, np.inf, np.inf
        bounds[slot, 0], bounds[slot, 1], bounds[slot, 2], bounds[slot, 3] = (
            x - wide,
            y - high,
            x + wide,
            y + high,
        )


class Transformer:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._placed, self._batches = Scratch(np.int32), Scratch(np.int32)

    def __call__(self, group: int, members: NDArray[np.int32], origin: tuple[float, float], everything: bool) -> int:
        """Returns how many nodes it transformed."""
        mirror, catalog = self._mirror, self._mirror.catalog
        placed, batches = self._placed(len(members)), self._batches(len(members))
        placed_count, batch_count = _place(
            group, members, everything, mirror.parents, mirror.nodes, mirror.poses, mirror.dirty, mirror.world,
            placed, batches,
        )  # fmt: skip
        if batch_count:
            positions, scalars, scales, _, frames, _ = mirror.elements.values()
            _measure_batches(
                batches[:batch_count], mirror.nodes, mirror.dirty, positions.view(np.int32).ravel(),
                scales.view(np.int32).ravel(), scalars, scales, frames, catalog.regions, catalog.region_pages,
                mirror.extents, mirror.extents.view(np.int32), mirror.looks,
            )  # fmt: skip
        _pack(
            placed[:placed_count], *origin, mirror.nodes, mirror.world, mirror.extents, catalog.regions,
            catalog.region_pages, mirror.dirty, mirror.bounds, mirror.looks, mirror.records,
            mirror.records.view(np.uint32), mirror.changed_records,
        )  # fmt: skip
        return placed_count
