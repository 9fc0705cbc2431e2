"""Lists each quad in the bands that it may touch, in drawing order."""

from typing import Any

from render_proc.backends.cpu import layout
from render_proc.backends.cpu.layout import BAND_BITS, OCCLUDERS, Raster, entry_of
from render_proc.backends.cpu.placing import is_in_pixels, pair_at, through, turned_by
from render_proc.backends.cpu.sampling import region_column
from render_proc.kernels.declare import IntRows, helper, kernel
from render_proc.kernels.simd import F64, I64, branch, clamp, formula, maximum, minimum, where
from render_proc.pipeline.catalog import SIZE_X, SIZE_Y, Catalog
from render_proc.pipeline.measure import REACH
from render_proc.pipeline.mirror import Mirror
from shm.protocol.rows import BOX, INDEX_MASK, LINE, MESH, PICTURE

# A smooth edge, or snapping to a real pixel, moves no further than this.
_MARGIN = 0.6
# Setting up a quad takes about as long as painting this many pixels.
_PIXELS_A_QUAD = 64
# Sprites of a batch that reach no further than this many pixels are not measured one by one.
_SMALL_REACH = 16.0
_PAINTERS = layout.SPRITES, layout.SHAPES, layout.SHAPES, layout.PATHS, layout.MESHES, layout.PATHS  # by form


@formula
def _node_extent(job: Any, bounds: Any, slot: Any) -> Any:
    """In pixels: the middle of its rows, how far they reach from that, and its width."""
    left, bottom, right, top = (bounds.item(4 * slot + side).to(F64) for side in range(4))
    middle = through(job, (left + right) * 0.5, (bottom + top) * 0.5)[1]
    reach = 0.5 * (abs(job.b) * (right - left) + abs(job.d) * (top - bottom))
    is_finite = reach < 1e300
    return where(is_finite, middle, 0.0), where(is_finite, reach, 1e300), abs(job.a) * (right - left)


@formula
def _height_in_batch(job: Any, record: Any) -> Any:
    """How a pixel's y grows with a batch's x and y, its y at the batch's origin, and the most for any one unit."""
    along_x, along_y = turned_by(job, record.a, record.b)[1], turned_by(job, record.c, record.d)[1]
    gain = where(is_in_pixels(record), job.pixel_ratio, abs(along_x) + abs(along_y))
    return along_x, along_y, through(job, record.x, record.y)[1], gain


@formula
def _element_extent(tables: Any, record: Any, height: Any, batch_reach: Any, element: Any) -> Any:
    positions, scalars, scales, frames, regions = tables
    form, gain = record.flags & 7, height[3]

    def y_of(table: Any, at: Any) -> Any:
        x, y = pair_at(table, at)
        return height[0] * x + height[1] * y + height[2]

    def spanning(*ys: Any) -> Any:
        low, high = minimum(ys[0], minimum(ys[1], ys[-1])), maximum(ys[0], maximum(ys[1], ys[-1]))
        return (low + high) * 0.5, (high - low) * 0.5

    def sprite_reach() -> Any:
        region, anchors = frames.item(element) & INDEX_MASK, (record.u, record.v)
        sides = zip(pair_at(scales, element), (SIZE_X, SIZE_Y), anchors, strict=True)
        sizes = (abs(scale * region_column(regions, region, size)) * (abs(at - 0.5) + 0.5) for scale, size, at in sides)
        return minimum(batch_reach, sum(sizes)) * gain

    def sprite() -> Any:
        return y, branch(batch_reach * gain <= _SMALL_REACH, lambda: batch_reach * gain, sprite_reach)

    def line() -> Any:
        middle, reach = spanning(y, y_of(scales, element))
        return middle, reach + abs(scalars.item(element)) * 0.5 * gain

    def circle() -> Any:
        return y, (abs(scalars.item(element)) + record.stroke * 0.5) * gain

    def triangle() -> Any:
        return spanning(y, y_of(positions, element + 1), y_of(positions, element + 2))

    y = y_of(positions, element)
    return branch(
        form == PICTURE, sprite, lambda: branch(form == BOX, circle, lambda: branch(form == LINE, line, triangle))
    )


@formula
def _rows_reached(job: Any, middle: Any, reach: Any) -> Any:
    """The first row and the end. NaN gives none."""
    reach = reach + (_MARGIN + job.snap)
    return tuple(clamp(middle + side * reach + 0.5, job.bottom, job.top).to(I64) for side in (-1.0, 1.0))


@helper
def _add(raster: Any, band: int, job_index: int, entry: int) -> bool:
    """Returns whether the band is now full."""
    entries, capacity, counts, latest_jobs = raster
    count = counts[band]
    if latest_jobs[band] != job_index:
        entries[band * capacity + count], latest_jobs[band] = entry_of(layout.SWITCH, 0, job_index), job_index
        count += 1
    entries[band * capacity + count], counts[band] = entry, count + 1
    return bool(count + 3 > capacity)


@kernel
def bin_box(raster: Raster, job_index: int, painter: int) -> bool:
    """A job that covers its whole box. Returns whether a band is full."""
    job, is_full = raster.jobs[job_index], False
    lists = raster.entries, raster.capacity, raster.counts, raster.latest_jobs
    for band in range(job.bottom >> BAND_BITS, (job.top - 1 >> BAND_BITS) + 1):
        is_full |= _add(lists, band, job_index, entry_of(painter, 0, 0))
    raster.totals[layout.WORK] += (job.right - job.left) * (job.top - job.bottom) // (4 if painter < layout.MIX else 1)
    raster.totals[layout.PAINTERS_USED] |= 1 << painter
    return is_full


@kernel
def bin_quads(
    raster: Raster,
    mirror: Mirror,
    catalog: Catalog,
    job_index: int,
    entries: IntRows,
    first: int,
    count: int,
    whole: int,
) -> tuple[int, bool]:
    """`count` quads as a Draw gives them. It stops once a band is full. Returns how many it did, and whether one is."""
    job, tables = (
        raster.jobs[job_index],
        (mirror.positions, mirror.rotations, mirror.scales, mirror.frames, catalog.regions),
    )
    lists = raster.entries, raster.capacity, raster.counts, raster.latest_jobs
    done = used = 0
    work, is_full, last_slot, height, batch_reach = 0.0, False, -1, (0.0, 0.0, 0.0, 0.0), 0.0
    step = 3 if mirror.records[whole].flags & 7 == MESH else 1
    while done < count and not is_full:
        slot, element = (
            (whole, first + done * step) if whole else (entries[first + done, 0] + 0, entries[first + done, 1] + 0)
        )
        record = mirror.records[slot]
        painter = _PAINTERS[record.flags & 7]
        done += 1
        if element < 0 or painter == layout.PATHS:
            middle, reach, width = _node_extent(job, mirror.bounds, slot)
        else:
            if slot != last_slot:
                last_slot, height, batch_reach = slot, _height_in_batch(job, record), mirror.extents[slot, REACH] + 0.0
            middle, reach = _element_extent(tables, record, height, batch_reach, element)
            width = _node_extent(job, mirror.bounds, slot)[2] if painter == layout.MESHES else 2 * reach
        bottom, top = _rows_reached(job, middle, reach)
        if bottom >= top:
            continue
        used |= 1 << painter
        is_wide = width >= job.right - job.left
        work += _PIXELS_A_QUAD + (top - bottom) * (width if width < job.right - job.left else job.right - job.left)
        for band in range(bottom >> BAND_BITS, (top - 1 >> BAND_BITS) + 1):
            is_full |= _add(lists, band, job_index, entry_of(painter, slot, element))
            if is_wide and job.mode and painter <= layout.MESHES:
                ring = raster.occluders[band, 0] % OCCLUDERS
                raster.occluders[band, 1 + ring] = job_index << 32 | raster.counts[band] - 1
                raster.occluders[band, 0] += 1
    raster.totals[layout.WORK] += int(work)
    raster.totals[layout.PAINTERS_USED] |= used
    return done, is_full
