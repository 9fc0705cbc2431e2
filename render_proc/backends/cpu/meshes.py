"""The painter of meshes, which nine-slices and tiled sprites are too."""

from typing import Any

from render_proc.backends.cpu.blending import Brush, as_word, premultiplied, repeated, scaled, unpacked
from render_proc.backends.cpu.layout import MESHES, Box, Raster, Scratch, parts_of, target_and_clip
from render_proc.backends.cpu.pictures import gradient, paint_picture
from render_proc.backends.cpu.placing import (
    blend_and_material,
    color_of,
    pair_at,
    to_pixels,
    turned_by,
)
from render_proc.backends.cpu.sampling import BORDER_BIAS, Region, is_drawable, region_at
from render_proc.kernels.declare import kernel
from render_proc.kernels.simd import I32, formula, where
from render_proc.pipeline.catalog import Catalog
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.transform import RECORD_REPEAT
from shm.protocol.rows import INDEX_MASK


@formula
def _is_panel(job: Any, record: Any, tables: Any, element: Any) -> Any:
    """Whether this triangle and the next make an upright rectangle in one colour, as a nine-slice's do."""
    positions, uvs, colors, frames = tables
    # Turned, the two would reach different bands, and the first could not stand for both.
    same = (frames.item(element) == frames.item(element + 3)) & (turned_by(job, record.a, record.b)[1] == 0.0)
    for table in (positions, uvs):
        (left, bottom), (right, top) = pair_at(table, element), pair_at(table, element + 5)
        for number, wanted in enumerate([(right, bottom), (left, top), (left, top), (right, bottom)], 1):
            x, y = pair_at(table, element + number)
            same &= (x == wanted[0]) & (y == wanted[1])
    for number in range(1, 6):
        same &= colors.item(element + number) == colors.item(element)
    return same


@formula
def _mesh_part(
    job: Any, record: Any, tables: Any, element: Any, last: Any, clip: Box, region: Region, color: Any
) -> Any:
    """Its corners and uvs; its brush's colour; whether its corners differ in colour, and the Gradient of that."""
    positions, uvs, colors, _ = tables
    corners = tuple(to_pixels(job, record, *pair_at(positions, element + number)) for number in (0, 1, 2, last))
    words = [colors.item(element + number) for number in range(3)]
    shades, is_shaded = (
        [premultiplied(unpacked(word)) for word in words],
        (words[0] != words[1]) | (words[0] != words[2]),
    )
    flat = scaled(repeated(color), repeated(as_word(shades[0]))).view(I32)[0]
    # A pixel centre on the border of two texels takes the later one, as a sprite's does.
    nudges = [where(region.is_nearest, BORDER_BIAS, 0.0) / axis.size for axis in (region.across, region.up)]
    points = [pair_at(uvs, element + number) for number in range(3)]
    points = [(u + nudges[0], v + nudges[1]) for u, v in points]
    return corners, tuple(points), where(is_shaded, color, flat), is_shaded, gradient(corners, clip, *shades)


@kernel
def paint_meshes(
    raster: Raster, mirror: Mirror, catalog: Catalog, scratch: Scratch, job_index: int, band: int, at: int, end: int
) -> int:
    job, regions = raster.jobs[job_index], catalog.regions
    target, clip = target_and_clip(job, band)
    tables = mirror.positions, mirror.scales, mirror.colors, mirror.frames
    for place in range(at, max(end, at + 1)):
        painter, slot, element = parts_of(raster.entries[place])
        if painter != MESHES:
            return place
        record, (blend, material) = mirror.records[slot], blend_and_material(mirror.styles[slot, 1])
        index, node = mirror.frames[element] & INDEX_MASK, mirror.nodes[slot]
        pair = element - (element - node.first) % 6
        is_panel = pair + 6 <= node.first + node.count and _is_panel(job, record, tables, pair)
        if (is_panel and element != pair) or not is_drawable(regions, index) or not raster.materials[material, 0]:
            continue
        region = region_at(regions, raster.images, index, True, record.flags & RECORD_REPEAT != 0)
        color = color_of(job, record, mirror.colors, element)
        last = 5 if is_panel else 2
        corners, uvs, color, is_shaded, shade = _mesh_part(job, record, tables, element, last, clip, region, color)
        shading = raster.materials, material, is_shaded, shade
        if paint_picture(Brush(target, blend, color), clip, corners, region, uvs, shading, scratch, end == 0):
            return 1
    return end
