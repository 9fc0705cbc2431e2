"""The painter of sprites, alone or in batches."""

from typing import Any

from render_proc.backends.cpu.blending import Brush
from render_proc.backends.cpu.layout import SPRITES, Box, Raster, Scratch, parts_of, target_and_clip
from render_proc.backends.cpu.pictures import paint_picture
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
from render_proc.backends.cpu.slanted import Gradient
from render_proc.backends.cpu.spans import first_pixel, on_subpixels
from render_proc.backends.cpu.upright import paint_unscaled
from render_proc.kernels.declare import kernel
from render_proc.kernels.simd import F32, F64, I32, branch, formula, maximum, minimum, pack, reduce, splat, where
from render_proc.pipeline.catalog import OFFSET_X, SIZE_X, Catalog
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.transform import STYLE_KEY_MASK, cos_sin
from shm.protocol.rows import INDEX_MASK

# Wider ones are drawn row by row, which suits the cache and can skip what is clear.
_WIDEST_BY_COLUMNS = 96
_FAR_OUTSIDE = 1e6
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
def _unscaled_box(corners: Any, region: Region, clip: Box) -> Any:
    """Whether it is small, upright and at its own size; and if so its pixels, and where it starts."""
    (x0, y0), (x1, y1), (x2, y2), _ = corners
    wide, high = region.across.count, region.up.count
    error = abs(x1 - x0 - wide) + abs(y2 - y0 - high) + abs(y1 - y0) + abs(x2 - x0)
    left, bottom = on_subpixels(x0), on_subpixels(y0)
    x, y = (first_pixel(edge, -_FAR_OUTSIDE, _FAR_OUTSIDE) for edge in (left, bottom))
    box = Box(
        maximum(x, clip.left), maximum(y, clip.bottom), minimum(x + wide, clip.right), minimum(y + high, clip.top)
    )
    return (error < 1 / 4096) & ~region.is_turned & (wide <= _WIDEST_BY_COLUMNS), box, left, bottom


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
        while True:  # for as long as that region and style go on
            record = mirror.records[slot]
            if element < 0:
                corners = stored_corners(job, record)
            else:
                turn = cos_sin(mirror.rotations[element] + 0.0)
                corners = _element_corners(job, record, tables, element, turn, (index, region, material != 0))
            corners = settled(job, record, corners, region.is_nearest)
            brush = Brush(target, blend, color_of(job, record, mirror.colors, element))
            is_unscaled, box, left, bottom = _unscaled_box(corners, region, clip)
            if is_unscaled and material == 0 and not only_asks:
                if (box.left < box.right) & (box.bottom < box.top):
                    paint_unscaled(brush, box, region, left, bottom)
            elif _reaches(corners, clip) and paint_picture(
                brush, clip, corners, region, _WHOLE_PICTURE, shading, scratch, only_asks
            ):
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
