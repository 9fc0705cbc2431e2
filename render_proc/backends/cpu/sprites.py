"""The painter of sprites, alone or in batches."""

from typing import Any

from render_proc.backends.cpu.blending import Brush
from render_proc.backends.cpu.layout import SPRITES, Box, Raster, Scratch, parts_of, target_and_clip
from render_proc.backends.cpu.pictures import paint_picture
from render_proc.backends.cpu.placing import (
    NUDGE,
    blend_and_material,
    color_of,
    pair_at,
    settled,
    snapped,
    stored_corners,
    through,
    to_pixels,
    turned_by,
)
from render_proc.backends.cpu.sampling import Region, is_drawable, region_at, region_column
from render_proc.backends.cpu.slanted import Gradient
from render_proc.backends.cpu.spans import on_subpixels, pixels_within
from render_proc.backends.cpu.upright import paint_unscaled
from render_proc.kernels.declare import kernel
from render_proc.kernels.simd import F32, F64, I32, branch, formula, pack, reduce, splat, where
from render_proc.pipeline.catalog import OFFSET_X, SIZE_X, Catalog
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.transform import RECORD_ON_GRID, STYLE_KEY_MASK, cos_sin
from shm.protocol.rows import INDEX_MASK

# Wider ones are drawn row by row, which suits the cache and can skip what is clear.
_WIDEST_BY_COLUMNS = 96
_WHOLE_PICTURE = (0.0, 0.0), (1.0, 0.0), (0.0, 1.0)


@formula
def _element_corners(job: Any, record: Any, tables: Any, element: Any, turn: Any, picture: Any) -> Any:
    (positions, scales, regions), (index, region, shows_trimmed), (cosine, sine) = tables, picture, turn
    stored = region.across.size, region.up.size
    lows, sides = [], []
    for axis, (anchor, scale) in enumerate(zip((record.u, record.v), pair_at(scales, element), strict=True)):
        offset = where(shows_trimmed, 0.0, region_column(regions, index, OFFSET_X + axis))
        lows.append((offset - anchor * region_column(regions, index, SIZE_X + axis)) * scale)
        sides.append(where(region.is_turned, stored[1 - axis], stored[axis]) * scale)
    x, y = pair_at(positions, element)
    x, y = to_pixels(job, record, x + cosine * lows[0] + sine * lows[1], y - sine * lows[0] + cosine * lows[1])
    across = turned_by(job, *turned_by(record, cosine * sides[0], -sine * sides[0]))
    up = turned_by(job, *turned_by(record, sine * sides[1], cosine * sides[1]))
    right = x + across[0], y + across[1]
    return (x, y), right, (x + up[0], y + up[1]), (right[0] + up[0], right[1] + up[1])


@formula
def _region_index(record: Any, frames: Any, element: Any) -> Any:
    return branch(element < 0, lambda: record.detail.to(I32), lambda: frames.item(element)) & INDEX_MASK


@formula
def _batch_offset(job: Any, record: Any, tables: Any, picture: Any) -> Any:
    """Whether a batch's units are pixels, with no pixel snap; and if so where a plain sprite at its origin starts."""
    (index, region), regions = picture, tables[2]
    (a, b), (c, d) = turned_by(job, record.a, record.b), turned_by(job, record.c, record.d)
    is_plain = abs(a - 1.0) + abs(b) + abs(c) + abs(d - 1.0) + job.snap == 0.0
    is_on_grid = record.flags & RECORD_ON_GRID != 0
    origins = (where(is_on_grid, snapped(each, 1.0), each) for each in through(job, record.x, record.y))
    starts = (
        origin + region_column(regions, index, OFFSET_X + axis) - anchor * region_column(regions, index, SIZE_X + axis)
        for axis, (origin, anchor) in enumerate(zip(origins, (record.u, record.v), strict=True))
    )
    return is_plain, *(start - where(region.is_nearest, NUDGE, 0.0) for start in starts)


@formula
def _is_plain_element(rotations: Any, tables: Any, element: Any) -> Any:
    wide, high = tables[1].item(2 * element), tables[1].item(2 * element + 1)
    return (rotations.item(element) == 0.0) & (wide == 1.0) & (high == 1.0)


@formula
def _plain_corners(offset: Any, tables: Any, element: Any, region: Region) -> Any:
    left, bottom = (start + each for start, each in zip(offset[1:], pair_at(tables[0], element), strict=True))
    right, top = left + region.across.count, bottom + region.up.count
    return (left, bottom), (right, bottom), (left, top), (right, top)


@formula
def _is_unscaled(corners: Any, region: Region) -> Any:
    (x0, y0), (x1, y1), (x2, y2), _ = corners
    return abs(x1 - x0 - region.across.count) + abs(y2 - y0 - region.up.count) + abs(y1 - y0) + abs(x2 - x0) < 1 / 512


@formula
def _unscaled_box(corners: Any, region: Region, clip: Box) -> Any:
    """Whether rounding has left it no larger than its picture; its pixels; and where it starts."""
    sides = on_subpixels(pack([*corners[0], *corners[3]], F64))
    box, left, bottom = pixels_within(sides, clip), sides[0], sides[1]
    fits = (box.right - 0.5 < left + region.across.count) & (box.top - 0.5 < bottom + region.up.count)
    return fits, box, left, bottom


@formula
def _reaches(corners: Any, clip: Box) -> Any:
    """A batch's sprite is listed in each band that it could reach at any angle."""
    ys = pack([y for _, y in corners], F64)
    return (reduce("fmax", ys) > clip.bottom) & (reduce("fmin", ys) < clip.top)


@formula
def _unshaded() -> Any:
    return Gradient(*[splat(0.0, F32, 4)] * 3)


@kernel
def paint_sprites(
    raster: Raster, mirror: Mirror, catalog: Catalog, scratch: Scratch, job_index: int, band: int, at: int, end: int
) -> int:
    job, regions = raster.jobs[job_index], catalog.regions
    target, clip = target_and_clip(job, band)
    tables, frames = (mirror.positions, mirror.scales, regions), mirror.frames
    only_asks, end = end == 0, max(end, at + 1)
    while at < end:
        painter, slot, element = parts_of(raster.entries[at])
        if painter != SPRITES:
            return at
        style, index = mirror.styles[slot, 1] & STYLE_KEY_MASK, _region_index(mirror.records[slot], frames, element)
        blend, material = blend_and_material(style)
        if not is_drawable(regions, index) or not raster.materials[material, 0]:
            at += 1
            continue
        region = region_at(regions, raster.images, index, material != 0, False)
        shading = raster.materials, material, False, _unshaded()
        is_small = region.across.count <= _WIDEST_BY_COLUMNS and not (region.is_turned or material or only_asks)
        offset_slot, offset = 0, (False, 0.0, 0.0)
        while True:  # for as long as that region and style go on
            record = mirror.records[slot]
            if element >= 0 and slot != offset_slot and is_small:
                offset_slot, offset = slot, _batch_offset(job, record, tables, (index, region))
            if element >= 0 and offset[0] and _is_plain_element(mirror.rotations, tables, element):
                is_unscaled, corners = True, _plain_corners(offset, tables, element, region)
            else:
                if element < 0:
                    corners = stored_corners(job, record)
                else:
                    turn = cos_sin(mirror.rotations[element] + 0.0)
                    corners = _element_corners(job, record, tables, element, turn, (index, region, material != 0))
                corners = settled(job, record, corners, region.is_nearest)
                is_unscaled = is_small and _is_unscaled(corners, region)
            brush = Brush(target, blend, color_of(job, record, mirror.colors, element))
            if is_unscaled:
                is_unscaled, box, left, bottom = _unscaled_box(corners, region, clip)
                if is_unscaled & (box.left < box.right) & (box.bottom < box.top):
                    paint_unscaled(brush, box, region, left, bottom)
            is_owed = not is_unscaled and _reaches(corners, clip)
            if is_owed and paint_picture(brush, clip, corners, region, _WHOLE_PICTURE, shading, scratch, only_asks):
                return 1
            at += 1
            if at == end:
                break
            painter, slot, element = parts_of(raster.entries[at])
            if painter != SPRITES or mirror.styles[slot, 1] & STYLE_KEY_MASK != style:
                break
            if _region_index(mirror.records[slot], frames, element) != index:
                break
    return 0 if only_asks else end
