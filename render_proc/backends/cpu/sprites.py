"""The painter of sprites, alone or in batches."""

from typing import Any

from render_proc.backends.cpu.blending import Brush
from render_proc.backends.cpu.layout import SPRITES, Box, Raster, Scratch, parts_of, target_and_clip
from render_proc.backends.cpu.pictures import Gradient, paint_picture
from render_proc.backends.cpu.placing import (
    blend_and_material,
    color_of,
    pair_at,
    settled,
    stored_corners,
    to_pixels,
    turned_by,
)
from render_proc.backends.cpu.sampling import Region, is_drawable, region_at, region_column
from render_proc.backends.cpu.spans import on_subpixels, pixels_between
from render_proc.backends.cpu.upright import paint_unscaled
from render_proc.kernels.declare import kernel
from render_proc.kernels.simd import F32, formula, splat, where
from render_proc.pipeline.catalog import OFFSET_X, SIZE_X, Catalog
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.transform import cos_sin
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
def _is_unscaled(corners: Any, region: Region) -> Any:
    (x0, y0), (x1, y1), (x2, y2), _ = corners
    error = abs(x1 - x0 - region.across.count) + abs(y2 - y0 - region.up.count) + abs(y1 - y0) + abs(x2 - x0)
    return (error < 1 / 512) & ~region.is_turned & (region.across.count <= _WIDEST_BY_COLUMNS)


@formula
def _unscaled_box(corners: Any, clip: Box) -> Any:
    """Its pixels, and where it starts. Rounding can make it a pixel too large, which the caller looks for."""
    return pixels_between(*corners[0], *corners[3], clip), on_subpixels(corners[0][0]), on_subpixels(corners[0][1])


@formula
def _unshaded() -> Any:
    return Gradient(*[splat(0.0, F32, 4)] * 3)


@kernel
def paint_sprites(
    raster: Raster, mirror: Mirror, catalog: Catalog, scratch: Scratch, job_index: int, band: int, at: int, end: int
) -> int:
    job, regions = raster.jobs[job_index], catalog.regions
    target, clip = target_and_clip(job, band)
    tables = mirror.positions, mirror.scales, regions
    for place in range(at, max(end, at + 1)):
        painter, slot, element = parts_of(raster.entries[place])
        if painter != SPRITES:
            return place
        record, (blend, material) = mirror.records[slot], blend_and_material(mirror.styles[slot, 1])
        index = (record.detail if element < 0 else mirror.frames[element]) & INDEX_MASK
        if not is_drawable(regions, index) or not raster.materials[material, 0]:
            continue
        region = region_at(regions, raster.images, index, material != 0, False)
        if element < 0:
            corners = stored_corners(job, record)
        else:
            turn = cos_sin(mirror.rotations[element] + 0.0)
            corners = _element_corners(job, record, tables, element, turn, (index, region, material != 0))
        corners = settled(job, record, corners, region.is_nearest)
        brush = Brush(target, blend, color_of(job, record, mirror.colors, element))
        if _is_unscaled(corners, region) & (material == 0) & (end > 0):
            box, left, bottom = _unscaled_box(corners, clip)
            if (box.right - 0.5 < left + region.across.count) & (box.top - 0.5 < bottom + region.up.count):
                if (box.left < box.right) & (box.bottom < box.top):
                    paint_unscaled(brush, box, region, left, bottom)
                continue
        shading = raster.materials, material, False, _unshaded()
        if paint_picture(brush, clip, corners, region, _WHOLE_PICTURE, shading, scratch, end == 0):
            return 1
    return end
