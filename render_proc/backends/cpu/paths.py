"""The painter of polylines and polygons. All of one is gathered as coverage, and then blended once."""

import math
from typing import Any

from render_proc.backends.cpu.blending import Brush, lane_numbers, put_color, put_coverage
from render_proc.backends.cpu.layout import BAND_ROWS, PATHS, Box, Raster, Scratch, parts_of, target_and_clip
from render_proc.backends.cpu.placing import blend_and_material, color_of, pair_at, pen_axes, turned_by
from render_proc.backends.cpu.shapes import inverse_of, keeps_angles, length, shaded_color, within
from render_proc.backends.cpu.spans import first_pixel
from render_proc.kernels.declare import helper, kernel
from render_proc.kernels.simd import (
    F32,
    F64,
    I64,
    LANES,
    clamp,
    floor,
    formula,
    maximum,
    minimum,
    reduce,
    splat,
    where,
)
from render_proc.pipeline.catalog import Catalog
from render_proc.pipeline.mirror import Mirror
from shm.protocol.rows import PATH


@formula
def _frame_of(job: Any, world: Any) -> Any:
    """Where the node's origin and axes lie in pixels, in float64."""
    x, y = turned_by(job, world.tx - job.origin_x, world.ty - job.origin_y)
    return (x + job.x, y + job.y), turned_by(job, world.a, world.b), turned_by(job, world.c, world.d)


@formula
def _point(frame: Any, table: Any, residues: Any, element: Any, side: Any) -> Any:
    (x, y), (origin, across, up) = pair_at(table, element), frame
    x, y = x + residues.item(4 * element + side).to(F64), y + residues.item(4 * element + side + 1).to(F64)
    return tuple(origin[axis] + across[axis] * x + up[axis] * y for axis in (0, 1))


@formula
def _widen(extents: Any, row: Any, left: Any, right: Any) -> None:
    extents.put(2 * row, minimum(extents.item(2 * row), left))
    extents.put(2 * row + 1, maximum(extents.item(2 * row + 1), right))


@formula
def _x_at(start: Any, end: Any, y: Any) -> Any:
    """Of the point of a segment that is nearest to this height."""
    share = clamp((y - start[1]) / (end[1] - start[1]), 0.0, 1.0)
    return start[0] + (end[0] - start[0]) * share


# Strokes: a pixel keeps the most that any segment gives it.


@formula
def _pen_of(job: Any, record: Any, frame: Any) -> Any:
    """Its radius; how many pixels it reaches across and up; and what `within` needs to know of the node's space."""
    across, up = pen_axes(job, record, frame[1], frame[2])
    radius, inverse = record.stroke * 0.5, inverse_of(across, up)
    reach = tuple(radius * length(across[axis], up[axis]) + 0.55 for axis in (0, 1))
    return radius, reach, inverse, length(*across), keeps_angles(across, up)


@formula
def _segment_rows(start: Any, end: Any, pen: Any, clip: Box) -> Any:
    low, high = minimum(start[1], end[1]) - pen[1][1], maximum(start[1], end[1]) + pen[1][1]
    bottom, top = first_pixel(low, clip.bottom, clip.top), first_pixel(high, clip.bottom, clip.top)
    return bottom, where(abs(start[0] + start[1] + end[0] + end[1]) < math.inf, top, bottom)


@formula
def _direction(start: Any, end: Any, pen: Any) -> Any:
    """In the node's space: a unit vector along the segment, and its length."""
    x, y = (row[0] * (end[0] - start[0]) + row[1] * (end[1] - start[1]) for row in pen[2])
    run = length(x, y)
    return where(run > 0.0, x / run, 1.0), where(run > 0.0, y / run, 0.0), run


@formula
def _segment_span(start: Any, end: Any, pen: Any, y: Any, clip: Box) -> Any:
    is_level = start[1] == end[1]
    one = where(is_level, start[0], _x_at(start, end, y + 0.5 - pen[1][1]))
    other = where(is_level, end[0], _x_at(start, end, y + 0.5 + pen[1][1]))
    low, high = minimum(one, other) - pen[1][0], maximum(one, other) + pen[1][0]
    return first_pixel(low, clip.left, clip.right), first_pixel(high, clip.left, clip.right)


@formula
def _stroke_pixels(coverage: Any, at: Any, x: Any, y: Any, start: Any, direction: Any, pen: Any) -> None:
    (cosine, sine, run), (radius, _, inverse, pixels, is_similar) = direction, pen
    u, v = (row[0] * (x + 0.5 - start[0]) + row[1] * (y + 0.5 - start[1]) for row in inverse)
    # The large terms cancel in float64, so that the far end of a long segment stays sharp.
    steps, along = lane_numbers(F32) * (inverse[0][0] * cosine + inverse[1][0] * sine), u * cosine + v * sine
    past = minimum(steps + along, 0.0) + maximum(steps + (along - run), 0.0)
    aside = lane_numbers(F32) * (inverse[1][0] * cosine - inverse[0][0] * sine) + (v * cosine - u * sine)
    share = within(past * cosine - aside * sine, past * sine + aside * cosine, radius, inverse, pixels, is_similar)
    coverage.store(at, maximum(coverage.load(at), share))


@helper
def _add_segment(scratch: Any, clip: Box, start: Any, end: Any, pen: Any) -> None:
    coverage, pitch, extents = scratch
    bottom, top = _segment_rows(start, end, pen, clip)
    if bottom < top:
        direction = _direction(start, end, pen)
        for y in range(bottom, top):
            left, right = _segment_span(start, end, pen, y, clip)
            for x in range(left, right, LANES):
                _stroke_pixels(coverage, y % BAND_ROWS * pitch + x, x, y, start, direction, pen)
                _widen(extents, y % BAND_ROWS, x, x + LANES)


# Fills: each edge adds the area to its right, as a change from one pixel to the next.


@formula
def _edge_rows(start: Any, end: Any, clip: Box) -> Any:
    low, high = minimum(start[1], end[1]), maximum(start[1], end[1])
    bottom, top = (clamp(floor(each), clip.bottom, clip.top).to(I64) for each in (low, high + 1.0))
    return bottom, where((low < high) & (abs(start[0] + end[0] + high - low) < math.inf), top, bottom)


@formula
def _edge_in_row(start: Any, end: Any, y: Any, clip: Box) -> Any:
    """Its signed height there, its least and greatest x, and the first and end pixels whose area it changes."""
    from_y, to_y = (clamp(point[1], y, y + 1.0) for point in (start, end))
    one, other = _x_at(start, end, from_y), _x_at(start, end, to_y)
    low, high = minimum(one, other), maximum(one, other)
    low, high = where(high < clip.left, clip.left - 1.0, low), maximum(high, clip.left - 1.0)
    first, last = (clamp(floor(each), clip.left, clip.right).to(I64) for each in (low, high + 2.0))
    return to_y - from_y, low, maximum(high, low + 1e-6), first, last


@formula
def _share_right_of(low: Any, high: Any, x: Any) -> Any:
    """How much of pixel `x` lies to the right of a line that crosses its row from `low` to `high`."""

    def integral(distance: Any) -> Any:
        inside = clamp(distance, 0.0, 1.0)
        return inside * inside * 0.5 + maximum(distance - 1.0, 0.0)

    return (integral(x + 1.0 - low) - integral(x + 1.0 - high)) / (high - low)


@helper
def _add_edge(scratch: Any, clip: Box, start: Any, end: Any) -> None:
    coverage, pitch, extents = scratch
    bottom, top = _edge_rows(start, end, clip)
    for y in range(bottom, top):
        height, low, high, first, last = _edge_in_row(start, end, y, clip)
        before = 0.0
        for x in range(first, last):
            area = height * _share_right_of(low, high, x)
            coverage[y % BAND_ROWS * pitch + x] += area - before
            before = area
        _widen(extents, y % BAND_ROWS, first, last)


@formula
def _take(coverage: Any, at: Any, is_fill: Any, carried: Any) -> Any:
    """Eight pixels' coverage, which is wiped; their least and greatest; and a fill's area after them."""
    found, zero = coverage.load(at), splat(0.0, F32)
    coverage.store(at, zero)
    sums = found
    for step in (1, 2, 4):
        sums += zero.shuffled(range(LANES - step, 2 * LANES - step), sums)
    sums += carried
    shares = where(is_fill, minimum(abs(sums), 1.0), found)
    return shares, reduce("fmin", shares), reduce("fmax", shares), sums[LANES - 1]


@helper
def _blend_coverage(brush: Brush, clip: Box, scratch: Any, is_fill: bool) -> None:
    coverage, pitch, extents = scratch
    for y in range(clip.bottom, clip.top):
        row, carried = y % BAND_ROWS, 0.0
        for x in range(extents[2 * row], extents[2 * row + 1], LANES):
            shares, least, greatest, carried = _take(coverage, row * pitch + x, is_fill, carried)
            if least > 0.999 and x < clip.right:
                put_color(brush, x, y, clip.right - x)
            elif greatest > 0.001 and x < clip.right:
                put_coverage(brush, x, y, shares, clip.right - x)


@kernel
def paint_paths(
    raster: Raster, mirror: Mirror, catalog: Catalog, scratch: Scratch, job_index: int, band: int, at: int, end: int
) -> int:
    job, space = raster.jobs[job_index], (scratch.coverage, scratch.pitch, scratch.extents)
    target, clip = target_and_clip(job, band)
    for place in range(at, end):
        painter, slot, _ = parts_of(raster.entries[place])
        if painter != PATHS:
            return place
        record, (blend, material) = mirror.records[slot], blend_and_material(mirror.styles[slot, 1])
        node, frame = mirror.nodes[slot], _frame_of(job, mirror.world[slot])
        is_fill, pen = node.form != PATH, _pen_of(job, record, frame)
        if not raster.materials[material, 0] or not (is_fill or 0 < record.stroke * pen[3] < math.inf):
            continue
        for row in range(BAND_ROWS):
            scratch.extents[2 * row], scratch.extents[2 * row + 1] = clip.right, 0
        before = math.nan, math.nan
        for element in range(node.first + 0, node.first + node.count):
            point = _point(frame, mirror.positions, mirror.residues, element, 0)
            if is_fill:
                _add_edge(space, clip, point, _point(frame, mirror.scales, mirror.residues, element, 2))
            else:
                _add_segment(space, clip, before, point, pen)
            before = point
        color = shaded_color(color_of(job, record, mirror.colors, 0), raster.materials, material)
        _blend_coverage(Brush(target, blend, color), clip, space, is_fill)
    return end
