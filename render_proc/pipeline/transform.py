"""Transform: places the dirty nodes of a group and their descendants, in the group's own space.

The camera is no part of this, so panning transforms nothing, and zooming only what is sized in the screen's pixels.
For each node that draws, it writes:

- `bounds`: a box around it; NaN if it is hidden or not finite, and infinite for a group or custom command.
- `styles`: its page, and its style word (see STYLE_*). A node that is not drawn has a plain node's. Writing the
  word also drops the culling result that `visibility` caches in it.
- `records`: what a back end draws from. A sprite is its four corners, so that sprites which share a
  corner agree on it to the bit and leave no seam. So is a BOX quad with neither corner radius nor stroke,
  which has RECORD_CORNERS. Anything else is its transform and two more numbers. A MESH's includes its origin.

A PATH or a FILL is one entry, (slot, first element), however long it is. Its record gives its colour and stroke,
but its points reach the screen in float64, through `world` and the viewport's own matrix.

All three arrays are relative to the group's floating origin, since float32 is too coarse far from it. `world`, in
float64, is written only where something reads it later, which for most sprites is never.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render_proc.kernels.declare import Bytes, FloatRows, Ints, helper, kernel
from render_proc.kernels.simd import clamp, floor, formula, where
from render_proc.pipeline.catalog import Catalog
from render_proc.pipeline.corners import corner_offsets, look_alike, put_corners, sprite_box
from render_proc.pipeline.measure import LARGEST, REACH, REACH_X, REACH_Y
from render_proc.pipeline.mirror import BLOCK_BITS, HAS_CHILDREN, MOVED, SORTS, Mirror
from render_proc.pipeline.order import run_end
from render_proc.pipeline.scratch import Scratch
from render_proc.pipeline.viewport import Axes
from render_proc.pipeline.visibility import FAR
from shm.protocol import rows
from shm.protocol.rows import BATCH, BOX, INDEX_MASK, PICTURE, PLAIN, QUAD

# A style is a blend, then a material's index, then these. The bits above the kind belong to `visibility`.
STYLE_KEY_MASK = (1 << 22) - 1
STYLE_SHAPED = 1 << 22
STYLE_KIND_SHIFT, STYLE_KIND_MASK = 23, 7

# The flags of a record are its form, then these.
RECORD_BATCH, RECORD_REPEAT, RECORD_ON_GRID, RECORD_CORNERS, RECORD_IN_PIXELS = 8, 16, 32, 64, 128
_CIRCLE = 1e29  # a corner of this radius
_WHITE = 0xFFFFFFFF
_FLOAT32_ERROR = 2.0**-24


def _series(square: Any, first_power: int) -> Any:
    """Taylor's for a cosine (from 0) or a sine over its angle (from 1), to float64's precision within 45 degrees."""
    terms: list[Any] = [(-1.0) ** term / math.factorial(first_power + 2 * term) for term in range(8)]
    while len(terms) > 1:  # in pairs, which the processor works on side by side
        terms, square = (
            [low + high * square for low, high in zip(terms[::2], terms[1::2], strict=True)],
            square * square,
        )
    return terms[0]


@formula
def _cos_sin(degrees: Any) -> Any:
    """With no branch and no call, as a crowd's angles cannot be predicted."""
    quarters = floor(degrees * (1 / 90) + 0.5)
    rest = clamp(degrees - 90.0 * quarters, -46.0, 46.0) * (math.pi / 180) + 0.0 * degrees  # NaN stays NaN
    cosine, sine = _series(rest * rest, 0), rest * _series(rest * rest, 1)
    quadrant = quarters - 4.0 * floor(quarters * 0.25)
    is_odd, sign = abs(quadrant - 2.0) == 1.0, where(quadrant >= 2.0, -1.0, 1.0)
    return sign * where(is_odd, -sine, cosine), sign * where(is_odd, cosine, sine)


@helper
def cos_sin(degrees: float) -> tuple[float, float]:
    """Cosine and sine, exact at right angles."""
    return (1.0, 0.0) if degrees == 0.0 else _cos_sin(np.float64(degrees))


@helper
def _local(node: Any, degrees: float) -> tuple[float, float, float, float]:
    cosine, sine = cos_sin(degrees)
    a, b, c, d = cosine * node.scale_x, -sine * node.scale_x, sine * node.scale_y, cosine * node.scale_y
    if node.skew_x == 0 and node.skew_y == 0:
        return a, b, c, d
    along_x, along_y = math.tan(math.radians(np.float64(node.skew_x))), math.tan(math.radians(np.float64(node.skew_y)))
    return a + c * along_y, b + d * along_y, a * along_x + c, b * along_x + d


@helper
def _within(up: Any, a: float, b: float, c: float, d: float) -> Axes:
    return up[0] * a + up[2] * b, up[1] * a + up[3] * b, up[0] * c + up[2] * d, up[1] * c + up[3] * d


@helper
def _tinted(node: Any, above: Any) -> Any:
    unit, color = np.float32(1 / 255), node.color
    opacity = np.float32(min(node.opacity, 255.0) if node.opacity > 0 else 0.0) * unit
    red, green = np.float32(color & 255) * unit * above[0], np.float32(color >> 8 & 255) * unit * above[1]
    return (
        red,
        green,
        np.float32(color >> 16 & 255) * unit * above[2],
        np.float32(color >> 24) * unit * opacity * above[3],
    )


@helper
def _packed(color: Any) -> np.uint32:
    top, half = np.float32(255), np.float32(0.5)
    low = np.uint32(color[0] * top + half) | np.uint32(color[1] * top + half) << 8
    return np.uint32(low | np.uint32(color[2] * top + half) << 16 | np.uint32(color[3] * top + half) << 24)


@helper
def _style(node: Any) -> int:
    key = node.blend & rows.BLEND_MASK | (node.material & INDEX_MASK) << 2
    return int(key | STYLE_SHAPED * (node.form != PICTURE) | node.kind << STYLE_KIND_SHIFT)


@helper
def _position(up: Any, pose: Any) -> tuple[float, float]:
    return up[0] * pose.x + up[2] * pose.y + up[4], up[1] * pose.x + up[3] * pose.y + up[5]


@helper
def _box_in_pixels(node: Any, axes: Axes, unit: Axes) -> tuple[Axes, float, float]:
    """Axes that are a pixel long, and what they multiply its extent by. A circle's radius is in pixels as it is."""
    if node.corner >= _CIRCLE:
        return unit, 1.0, 1.0
    a, b, c, d = axes
    area = abs(unit[0] * unit[3] - unit[1] * unit[2])
    wide = math.sqrt((unit[3] * a - unit[2] * b) ** 2 + (unit[0] * b - unit[1] * a) ** 2) / area
    high = math.sqrt((unit[3] * c - unit[2] * d) ** 2 + (unit[0] * d - unit[1] * c) ** 2) / area
    if not (wide > 0 and high > 0):
        return axes, 1.0, 1.0
    return (a / wide, b / wide, c / high, d / high), wide, high


@helper
def _write_other(record: Any, node: Any, matrix: Any, stretch: Any, extents: FloatRows, slot: int) -> Any:
    a, b, c, d, x, y = matrix
    shift_x, shift_y, margin = 0.0, 0.0, node.stroke / 2
    u, v = node.extent_x * stretch[0], node.extent_y * stretch[1]
    if node.kind == BATCH:
        if node.form == rows.MESH:
            shift_x, shift_y = u, v
        u, v, margin = node.anchor_x, node.anchor_y, extents[slot, REACH]
        left, bottom = shift_x + extents[slot, 0], shift_y + extents[slot, 1]
        right, top = shift_x + extents[slot, 2], shift_y + extents[slot, 3]
        if node.form == rows.PATH or node.form == rows.FILL:  # `extents` leaves out the residues
            wide, high = _FLOAT32_ERROR * max(abs(left), abs(right)), _FLOAT32_ERROR * max(abs(bottom), abs(top))
            left, bottom, right, top = left - wide, bottom - high, right + wide, top + high
    elif node.form == BOX:
        shift_x, shift_y = (0.5 - node.anchor_x) * u, (0.5 - node.anchor_y) * v
        left, bottom, right, top = shift_x - u / 2, shift_y - v / 2, shift_x + u / 2, shift_y + v / 2
    else:
        left, bottom, right, top = node.anchor_x, node.anchor_y, u, v
        shift_x, shift_y, u, v = left, bottom, right - left, top - bottom
    record.a, record.b, record.c, record.d, record.u, record.v = a, b, c, d, u, v
    record.x, record.y = x + a * shift_x + c * shift_y, y + b * shift_x + d * shift_y
    record.detail, record.stroke = np.float32(node.corner).view(np.uint32), node.stroke
    record.flags = (
        node.form | RECORD_BATCH * (node.kind == BATCH) | RECORD_REPEAT * (node.flags & rows.REPEAT != 0)
        | RECORD_ON_GRID * (node.flags & rows.ON_GRID != 0)
    )  # fmt: skip
    has_pen = (node.form == rows.LINE) | (node.form == rows.PATH) | (node.kind == BATCH) & (node.form == BOX)
    record.flags |= RECORD_IN_PIXELS * (has_pen & (node.blend & rows.IN_PIXELS != 0))
    if (node.kind == QUAD) & (node.form == BOX) & (node.corner == 0) & (node.stroke == 0):
        record.flags |= RECORD_CORNERS
    return np.float64(left), np.float64(bottom), np.float64(right), np.float64(top), np.float64(margin)


@helper
def _next_dirty(members: Ints, start: int, group: int, parents: Ints, dirty: Bytes) -> int:
    for at in range(start, len(members)):
        slot = np.uint32(members[np.uint64(at)])
        parent = np.uint32(parents[slot])
        if dirty[slot] or (dirty[parent] and parent != group):
            return at
    return len(members)


@helper
def _is_like_last(mirror: Mirror, last: int, slot: int) -> bool:
    """Reading the rows is half of a moving crowd's cost, so the answer is kept for neighbouring slots."""
    is_next = slot == last + 1
    if is_next and mirror.like_next[last]:
        return True
    is_alike = look_alike(mirror.node_words, last, slot)
    mirror.like_next[last] |= is_next & is_alike
    return bool(is_alike)


@helper
def _place_leaves(
    mirror: Mirror, catalog: Catalog, members: Ints, start: int, group: int, parent: int, up: Any, above: Any,
    above_packed: int, origin_x: float, origin_y: float, all_moved: bool,
) -> tuple[int, int]:  # fmt: skip
    """Most nodes are plain sprites with no children, so a run of those siblings has a tight loop.

    Returns where it met any other node, and the union of their old styles.
    """
    nodes, poses, traits, dirty, styles = mirror.nodes, mirror.poses, mirror.traits, mirror.dirty, mirror.packed_styles
    old_styles, at = 0, start
    while at < len(members):
        slot = np.uint32(members[np.uint64(at)])
        node, rotation = nodes[slot], poses[slot].rotation
        is_special = (node.blend & rows.SCREEN_SIZED != 0) | (node.flags & rows.HIDDEN != 0)
        if is_special | (node.parent != parent) | (node.kind != QUAD) | (node.form != PICTURE):
            break
        a, b, c, d = _local(node, rotation)
        region = np.uint32(node.content & INDEX_MASK)
        offsets = corner_offsets(_within(up, a, b, c, d), sprite_box(catalog.regions, region, node))
        color = above_packed if node.color == _WHITE and node.opacity >= 255 else _packed(_tinted(node, above))
        style = np.int64(_style(node)) << 32 | np.uint32(catalog.region_pages[region])
        while True:  # over the sprites that differ from the first only in their position
            if traits[slot] & HAS_CHILDREN or not (all_moved or dirty[slot]):
                return at, old_styles >> 32
            x, y = _position(up, poses[slot])
            if not put_corners(mirror.record_floats, mirror.bounds, slot, offsets, x - origin_x, y - origin_y):
                return at, old_styles >> 32
            record = mirror.records[slot]
            record.color, record.detail, record.flags = color, region, PICTURE
            old_styles |= styles[slot]
            styles[slot], mirror.owners[slot], dirty[slot] = style, group, 0
            mirror.changed_records[np.uint32(slot >> BLOCK_BITS)] = 1
            at += 1
            if at == len(members):
                break
            last, slot = slot, np.uint32(members[np.uint64(at)])
            if poses[slot].rotation != rotation or not _is_like_last(mirror, last, slot):
                break
    return at, old_styles >> 32


@kernel
def transform(
    mirror: Mirror, catalog: Catalog, group: int, members: Ints, everything: bool, origin_x: float, origin_y: float,
    unit_a: float, unit_b: float, unit_c: float, unit_d: float, placed_parents: Ints,
) -> tuple[int, bool, bool]:  # fmt: skip
    nodes, poses, parents, traits, dirty = mirror.nodes, mirror.poses, mirror.parents, mirror.traits, mirror.dirty
    owners, world, bounds, styles, records = mirror.owners, mirror.world, mirror.bounds, mirror.styles, mirror.records
    regions, region_pages = catalog.regions, catalog.region_pages
    count = parent_count = old_styles = blends = 0
    unit = unit_a, unit_b, unit_c, unit_d
    one = np.float32(1)
    last_parent, at, end = -1, -1, len(members)
    up, above, above_packed, parent_sorts = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0), (one, one, one, one), np.uint32(0), False
    while True:
        at += 1
        if not everything:  # until a parent has been placed, only a node's own mark can matter
            at = (
                _next_dirty(members, at, group, parents, dirty) if parent_count else run_end(members, at, end, dirty, 0)
            )
        if at >= end:
            break
        slot = np.uint32(members[np.uint64(at)])
        node, pose, parent = nodes[slot], poses[slot], np.uint32(parents[slot])
        if parent != last_parent:  # siblings come in runs
            last_parent, parent_sorts, its = np.int64(parent), traits[parent] & SORTS != 0, world[parent]
            up = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0) if parent == group else (its.a, its.b, its.c, its.d, its.tx, its.ty)
            above = (one, one, one, one) if parent == group else (its.red, its.green, its.blue, its.alpha)
            above_packed = _packed(above)
        if (node.kind == QUAD) & (node.form == PICTURE) and not (parent_sorts or traits[slot] & HAS_CHILDREN):
            all_moved = everything or (parent != group and dirty[parent] != 0)
            after, their_styles = _place_leaves(
                mirror, catalog, members, at, group, parent, up, above, above_packed, origin_x, origin_y, all_moved
            )
            if after > at:
                count, old_styles, at = count + after - at, old_styles | their_styles, after - 1
                continue
        a, b, c, d = _local(node, pose.rotation)
        if node.blend & rows.KEEPS_SIZE and up[0] * up[3] != up[1] * up[2]:
            a, b, c, d = _within(unit, a, b, c, d)
        else:
            a, b, c, d = _within(up, a, b, c, d)
        x, y = _position(up, pose)
        color, packed, kind, form = above, above_packed, node.kind, node.form
        if node.color != _WHITE or not node.opacity >= 255:
            color = _tinted(node, above)
            packed = _packed(color)
        hidden = node.flags & rows.HIDDEN != 0

        count += 1
        old_styles |= styles[slot, 1]
        blends |= node.blend
        has_children = traits[slot] & HAS_CHILDREN != 0
        owners[slot], dirty[slot] = group, MOVED * has_children  # its children have yet to see this
        placed_parents[np.uint64(parent_count)] = slot
        parent_count += has_children
        if has_children | parent_sorts | (kind > QUAD):
            out = world[slot]
            out.a, out.b, out.c, out.d, out.tx, out.ty = a, b, c, d, x, y
            out.red, out.green, out.blue, out.alpha = color[0], color[1], color[2], color[3]
        x, y = x - origin_x, y - origin_y
        if hidden | (kind == PLAIN) or not abs(a) + abs(b) + abs(c) + abs(d) + abs(x) + abs(y) < LARGEST:
            bounds[slot, 0], styles[slot, 1] = np.nan, PLAIN << STYLE_KIND_SHIFT
            continue

        wide = high = 1.0
        if node.blend & rows.IN_PIXELS and (kind == QUAD) & (form == BOX):
            (a, b, c, d), wide, high = _box_in_pixels(node, (a, b, c, d), unit)
        record, matrix, reach_x, reach_y = records[slot], (a, b, c, d, x, y), 0.0, 0.0
        if (kind == QUAD) & (form == PICTURE):
            region = np.uint32(node.content & INDEX_MASK)
            left, bottom, right, top = sprite_box(regions, region, node)
            record.detail, record.flags, styles[slot, 0] = region, PICTURE, region_pages[region]
        elif kind <= BATCH:
            left, bottom, right, top, margin = _write_other(record, node, matrix, (wide, high), mirror.extents, slot)
            styles[slot, 0] *= kind == BATCH
            pen = unit if record.flags & RECORD_IN_PIXELS else (a, b, c, d)
            reach_x, reach_y = margin * (abs(pen[0]) + abs(pen[2])), margin * (abs(pen[1]) + abs(pen[3]))
            if kind == BATCH:
                mirror.extents[slot, REACH_X], mirror.extents[slot, REACH_Y] = reach_x, reach_y
        else:
            left, bottom, right, top = -np.inf, -np.inf, np.inf, np.inf
        if kind == QUAD and (form == PICTURE or record.flags & RECORD_CORNERS):
            offsets = corner_offsets((a, b, c, d), (left, bottom, right, top))
            put_corners(mirror.record_floats, bounds, slot, offsets, x, y)
        record.color = packed
        mirror.changed_records[np.uint32(slot >> BLOCK_BITS)] = 1

        middle_x, middle_y = (left + right) / 2, (bottom + top) / 2
        wide, high = abs(right - left) / 2, abs(top - bottom) / 2
        x, y = x + a * middle_x + c * middle_y, y + b * middle_x + d * middle_y
        wide, high = abs(a) * wide + abs(c) * high + reach_x, abs(b) * wide + abs(d) * high + reach_y
        if not abs(x) + abs(y) + wide + high < LARGEST:  # one stray element must not hide its batch
            x, y, wide, high = np.nan if kind == QUAD else 0.0, 0.0, np.inf, np.inf
        bounds[slot, 0], bounds[slot, 1], bounds[slot, 2], bounds[slot, 3] = x - wide, y - high, x + wide, y + high
        styles[slot, 1] = _style(node)
    for at in range(parent_count):
        dirty[placed_parents[at]] = 0
    return count, old_styles & (FAR >> 32) != 0, blends & rows.SCREEN_SIZED != 0


@kernel
def mark_screen_sized(mirror: Mirror, members: Ints) -> bool:
    """Has the next transform place those that are sized in the screen's pixels. Returns whether there are any."""
    nodes, dirty, found = mirror.nodes, mirror.dirty, False
    for slot in members:
        if nodes[slot].blend & rows.SCREEN_SIZED:
            dirty[slot] |= MOVED
            found = True
    return found


class Transformer:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._placed_parents = Scratch(np.int32)

    def __call__(
        self, group: int, members: NDArray[np.int32], origin: tuple[float, float], unit: Axes, everything: bool
    ) -> tuple[int, bool, bool]:
        """Returns how many it transformed, whether culling had found any of them far, and whether any read `unit`."""
        mirror, scratch = self._mirror, self._placed_parents(len(members))
        return transform(mirror, mirror.catalog, group, members, everything, *origin, *unit, scratch)
