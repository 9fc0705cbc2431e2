"""Measures batches whose elements changed: the box around them, their reach, and their page."""

import math
from typing import Any

import numpy as np

from render_proc.kernels.declare import FloatRows, IntRows, Ints, helper, kernel
from render_proc.pipeline.catalog import FLAGS, HEIGHT, OFFSET_X, OFFSET_Y, SIZE_X, SIZE_Y, TURNED, WIDTH, Catalog
from render_proc.pipeline.mirror import MOVED, Mirror
from shm.protocol.rows import BATCH, BOX, INDEX_MASK, LINE, MESH, PATH, PICTURE, PLACES, SIZES

# The page of a batch whose sprites lie on several.
MIXED_PAGES = -1
# `extents` is the box around a batch's positions, then how far an element reaches from its own.
# The transform stage adds how far that is along the group's x and y.
REACH, REACH_X, REACH_Y = 4, 5, 6
LARGEST = 1e37


@helper
def picture_box(regions: FloatRows, region: int, node: Any) -> tuple[float, float, float, float]:
    """What is stored of the picture; or all of it for a material, which may draw where it was trimmed."""
    anchor_x, anchor_y = node.anchor_x, node.anchor_y
    if node.material:
        left, bottom = -anchor_x * regions[region, SIZE_X], -anchor_y * regions[region, SIZE_Y]
        return left, bottom, left + regions[region, SIZE_X], bottom + regions[region, SIZE_Y]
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
def measure(
    mirror: Mirror, catalog: Catalog, batches: Ints, position_bits: Ints, scale_bits: Ints, extent_bits: IntRows
) -> None:
    nodes, dirty, scalars, scales, frames = mirror.nodes, mirror.dirty, mirror.rotations, mirror.scales, mirror.frames
    regions, region_pages = catalog.regions, catalog.region_pages
    for slot in batches:
        node, changes = nodes[slot], dirty[slot]
        dirty[slot] = MOVED
        if node.kind != BATCH:
            continue
        first, end = np.int64(node.first), np.int64(node.first) + node.count
        if changes & PLACES or node.form == LINE:
            box = extent_bits[slot]
            box[0] = box[1] = 0x7F800000
            box[2] = box[3] = -0x7F800001
            _widen(box, position_bits[2 * first : 2 * end])
            if node.form == LINE:
                _widen(box, scale_bits[2 * first : 2 * end])
            for side in range(4):
                box[side] = _in_float_order(box[side])
        if not changes & SIZES:
            continue
        reach, page = 0.0, 0
        if node.form == PICTURE or node.form == MESH:
            last_region, wide, high = -1, 0.0, 0.0
            for element in range(first, end):
                region = frames[element] & INDEX_MASK
                if region != last_region:
                    last_region = region
                    page = region_pages[region] if page == 0 or page == region_pages[region] else MIXED_PAGES
                    left, bottom, right, top = picture_box(regions, region, node)
                    wide, high = max(-left, right), max(-bottom, top)
                across, up = wide * scales[element, 0], high * scales[element, 1]
                if reach < across * across + up * up < LARGEST:
                    reach = across * across + up * up
            reach = math.sqrt(reach) if node.form == PICTURE else 0.0
        elif node.form == BOX or node.form == LINE:
            for element in range(first, end):
                if reach < scalars[element] < LARGEST:
                    reach = scalars[element]
            reach = reach + node.stroke / 2 if node.form == BOX else reach / 2
        elif node.form == PATH:
            reach = node.stroke / 2
        mirror.extents[slot, REACH], mirror.styles[slot, 0] = reach, page


def measure_batches(mirror: Mirror) -> None:
    if not mirror.any_batch_changed:
        return
    mirror.any_batch_changed = False
    batches = (mirror.dirty[: mirror.slots] & (PLACES | SIZES)).astype(bool).nonzero()[0].astype(np.int32)
    measure(mirror, mirror.catalog, batches, *float_bits(mirror))


def float_bits(mirror: Mirror) -> tuple[Ints, Ints, IntRows]:
    return mirror.positions.view(np.int32).ravel(), mirror.scales.view(np.int32).ravel(), mirror.extents.view(np.int32)
