"""The painter of rectangles, circles and lines. Each is a box, perhaps with round corners, perhaps only its outline."""

from typing import Any, NamedTuple

import numpy as np

from render_proc.backends.cpu.blending import (
    WHITE_WORD,
    Brush,
    lane_numbers,
    put_color,
    put_coverage,
    recolored,
    repeated,
    scaled,
)
from render_proc.backends.cpu.layout import (
    MATERIAL_COLUMNS,
    SHAPES,
    Box,
    Raster,
    Scratch,
    parts_of,
    target_and_clip,
)
from render_proc.backends.cpu.placing import (
    blend_and_material,
    color_of,
    is_in_pixels,
    is_upright,
    pair_at,
    pen_axes,
    settled,
    stored_corners,
    through,
    to_pixels,
    turned_by,
)
from render_proc.backends.cpu.slivers import DOT_RADIUS, paint_dot, paint_thin_box
from render_proc.backends.cpu.spans import edges_of, first_pixel, note_spans, pixels_between, span_in
from render_proc.kernels.declare import helper, kernel, routine
from render_proc.kernels.simd import (
    F32,
    F64,
    I32,
    LANES,
    Value,
    branch,
    clamp,
    formula,
    maximum,
    minimum,
    splat,
    sqrt,
    where,
)
from render_proc.pipeline.catalog import Catalog
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.transform import RECORD_CORNERS
from shm.protocol.rows import BOX

_THIN_HALF_WIDTH, _LONGEST_IN_FLOAT32 = 2.0, 4096.0  # pixels
_THIN = 255 / 256


class Outline(NamedTuple):
    """A box about `centre`, in pixels. Its own units go to pixels along `across` and `up`."""

    centre: Any
    across: Any
    up: Any
    half_size: Any
    corner: Any
    half_stroke: Any


class Field(NamedTuple):
    """An Outline, ready to be asked about pixels."""

    outline: Outline
    inverse: Any  # the rows of the matrix from pixels to its units
    pixels: Any  # to one of its units, across and up
    is_similar: Any  # whether that matrix keeps angles
    is_disc: Any


def length(x: Value, y: Value) -> Value:
    return sqrt(x * x + y * y)


def inverse_of(across: Any, up: Any) -> Any:
    scale = 1.0 / (across[0] * up[1] - across[1] * up[0])
    return (up[1] * scale, -up[0] * scale), (-across[1] * scale, across[0] * scale)


def keeps_angles(across: Any, up: Any) -> Value:
    first, second = (x * x + y * y for x, y in (across, up))
    return abs(first - second) + abs(across[0] * up[0] + across[1] * up[1]) < 1e-4 * first


def band_coverage(inside: Value, beyond: Value) -> Value:
    """Of a pixel whose centre is this many pixels inside one edge of a strip, and `beyond` inside the other."""
    return clamp(inside + 0.5, 0.0, 1.0) - clamp(0.5 - beyond, 0.0, 1.0)


def within(x: Value, y: Value, radius: Value, inverse: Any, pixels: Value, is_similar: Value) -> Value:
    """How much of a pixel lies within `radius` of a point that is (x, y) away, all in the shape's units."""
    distance = length(x, y)

    def along_normal() -> Value:
        up = where(distance > 0.0, y, 1.0)
        slope = length(x * inverse[0][0] + up * inverse[1][0], x * inverse[0][1] + up * inverse[1][1])
        return where(distance > 0.0, distance, 1.0) / slope

    scale = branch(is_similar, lambda: splat(pixels, F32), along_normal)
    return band_coverage((radius - distance) * scale, (radius + distance) * scale)


@formula
def shaded_color(color: Any, materials: Any, material: Any) -> Any:
    """A shape's picture is white, so a colour matrix comes to one more tint."""

    def through_matrix() -> Value:
        white = recolored(repeated(WHITE_WORD), materials, material * MATERIAL_COLUMNS + 1)
        return scaled(repeated(color), white).view(I32)[0]

    return branch(material != 0, through_matrix, lambda: color.to(I32))


def _middle_and_half_size(record: Any, tables: Any, element: Any) -> Any:
    positions, radii, _ = tables
    return branch(
        element < 0,
        lambda: (record.u * 0.0, record.u * 0.0, record.u * 0.5, record.v * 0.5),
        lambda: (*pair_at(positions, element), *[radii.item(element).to(F64)] * 2),
    )


@formula
def _box_outline(job: Any, record: Any, tables: Any, element: Any) -> Any:
    x, y, wide, high = _middle_and_half_size(record, tables, element)
    axes = pen_axes(job, record, turned_by(job, record.a, record.b), turned_by(job, record.c, record.d))
    return Outline(to_pixels(job, record, x, y), *axes, (wide, high), _corner_of(record), record.stroke * 0.5)


def _corner_of(record: Any) -> Value:
    return record.detail.to(I32).as_float().to(F64)


@formula
def _line_outline(job: Any, record: Any, tables: Any, element: Any) -> Any:
    starts, widths, ends = tables
    x, y, end_x, end_y, width = branch(
        element < 0,
        lambda: (record.u * 0.0, record.u * 0.0, record.u, record.v, record.stroke),
        lambda: (*pair_at(starts, element), *pair_at(ends, element), widths.item(element).to(F64)),
    )
    across, up = pen_axes(job, record, turned_by(job, record.a, record.b), turned_by(job, record.c, record.d))
    run_x, run_y = branch(
        is_in_pixels(record),
        lambda: tuple(each / job.pixel_ratio for each in turned_by(job, *turned_by(record, end_x - x, end_y - y))),
        lambda: (end_x - x, end_y - y),
    )
    run, corner = length(run_x, run_y), _corner_of(record)
    cosine, sine = where(run > 0.0, run_x / run, 1.0), where(run > 0.0, run_y / run, 0.0)
    axes = ((across[0] * u + up[0] * v, across[1] * u + up[1] * v) for u, v in ((cosine, sine), (-sine, cosine)))
    half_size = (run + where(corner > 0.0, width, 0.0)) * 0.5, width * 0.5
    return Outline(to_pixels(job, record, (x + end_x) * 0.5, (y + end_y) * 0.5), *axes, half_size, corner, 0.0)


@formula
def _corners_outline(corners: Any) -> Any:
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = corners
    return Outline(((x0 + x3) * 0.5, (y0 + y3) * 0.5), (x1 - x0, y1 - y0), (x2 - x0, y2 - y0), (0.5, 0.5), 0.0, 0.0)


@formula
def _field_of(outline: Outline, clip: Box) -> Any:
    """Its Field, then the Edges and rows of a parallelogram that has room for its smooth edge."""
    (x, y), across, up, (wide, high), corner, half_stroke = outline
    inverse, is_similar = inverse_of(across, up), keeps_angles(across, up)
    units = length(*inverse[0]), length(*inverse[1])
    reach_x, reach_y = (
        half + half_stroke + minimum(0.55 * unit, 1.45 / length(*axis))
        for half, unit, axis in zip((wide, high), units, (across, up), strict=True)
    )
    offsets = [(side_x * reach_x, side_y * reach_y) for side_y in (-1.0, 1.0) for side_x in (-1.0, 1.0)]
    edges, bottom, top = edges_of(
        [(x + across[0] * u + up[0] * v, y + across[1] * u + up[1] * v) for u, v in offsets], clip
    )
    # A round shape of no size keeps a trace of its corner, so that its stroke is round too.
    outline = outline._replace(corner=minimum(corner, maximum(minimum(wide, high), 1e-30)))
    is_disc = is_similar & (wide == high) & (corner >= wide) & (wide > units[0])
    field = Field(outline, inverse, (1.0 / units[0], 1.0 / units[1]), is_similar, is_disc)
    return field, edges, bottom, where(minimum(wide, high) + half_stroke > 0.0, top, bottom)


@formula
def _disc_span(field: Field, y: Any, clip: Box) -> Any:
    outline = field.outline
    radius, above = (outline.half_size[0] + outline.half_stroke) * field.pixels[0] + 0.5, y + 0.5 - outline.centre[1]
    half = sqrt(maximum(radius * radius - above * above, 0.0))
    return tuple(first_pixel(outline.centre[0] + side * half, clip.left, clip.right) for side in (-1.0, 1.0))


@formula
def _coverage(field: Field, x: Any, y: Any) -> Any:
    """Of eight pixels; and whether the first and the last are deep inside, where it is all 1, or in an outline 0."""
    (centre_x, centre_y), _, _, half_size, corner, half_stroke = field.outline
    x, y = x + 0.5 - centre_x, y + 0.5 - centre_y

    def disc(growth: Value) -> Value:
        across = lane_numbers(F32) + x
        return clamp((half_size[0] + growth) * field.pixels[0] + 0.5 - sqrt(across * across + y * y), 0.0, 1.0)

    def box(growth: Value, radius: Value) -> Value:
        insides, shares = [], []
        for (along_x, along_y), half, pixels in zip(field.inverse, half_size, field.pixels, strict=True):
            # The large terms cancel in float64, so that the edge of a huge box stays sharp.
            half, point, steps = maximum(half + growth, 0.0), along_x * x + along_y * y, lane_numbers(F32) * along_x
            one, other = (half - point) - steps, (half + point) + steps
            insides.append(minimum(one, other))
            shares.append(band_coverage(one * pixels, other * pixels))

        def rounded() -> Value:
            past_x, past_y = radius - insides[0], radius - insides[1]
            arc = within(past_x, past_y, radius, field.inverse, field.pixels[0], field.is_similar)
            return where(minimum(past_x, past_y) > 0.0, minimum(square, arc), square)

        square = shares[0] * shares[1]
        return branch(radius > 0.0, rounded, lambda: square)

    def hollow() -> Any:
        is_disc = field.is_disc & ((half_size[0] - half_stroke) * field.pixels[0] > 1.0)
        hole = branch(is_disc, lambda: disc(-half_stroke), lambda: box(-half_stroke, corner - half_stroke))
        return maximum(whole - hole, 0.0), hole

    whole = branch(
        field.is_disc,
        lambda: disc(half_stroke),
        lambda: box(half_stroke, where(corner > 0.0, corner + half_stroke, 0.0)),
    )
    coverage, depth = branch(half_stroke > 0.0, hollow, lambda: (whole, whole))
    return coverage, depth[0] >= 1.0, depth[LANES - 1] >= 1.0


@formula
def _straight_rows(field: Field, bottom: Any, top: Any) -> Any:
    """The first and end rows between an upright box's corners. They are all alike."""
    (_, y), across, up, (_, high), corner, half_stroke = field.outline
    reach = (high - maximum(corner, half_stroke)) * field.pixels[1] - 1.0
    reach = where((across[1] == 0.0) & (up[0] == 0.0), reach, -1.0)
    return first_pixel(y - reach, bottom, top), first_pixel(y + reach, bottom, top)


@routine
def _paint_outline(brush: Brush, clip: Box, outline: Outline, scratch: Scratch) -> None:
    field, edges, bottom, top = _field_of(outline, clip)
    is_thin, strips = _strips_of(field)
    if is_thin:
        paint_thin_box(brush, clip, strips, (edges, bottom, top), scratch)
        return
    note_spans(scratch.spans, edges, bottom, top, clip)
    y, (first_alike, end_alike) = bottom, _straight_rows(field, bottom, top)
    while y < top:
        end = max(y + 1, end_alike) if y == first_alike else y + 1
        x, right = _disc_span(field, y, clip) if field.is_disc else span_in(scratch.spans, y - bottom)
        # The inside is convex. So once it is met from the left, it is sought from the right, and all between is alike.
        while x < right:
            coverage, _, ends_inside = _coverage(field, x, y)
            for row in range(y, end):
                put_coverage(brush, x, row, coverage, right - x)
            x += LANES
            if ends_inside and right - x > LANES:
                break
        while x < right:
            start = max(x, right - LANES)
            coverage, starts_inside, _ = _coverage(field, start, y)
            for row in range(y, end):
                put_coverage(brush, start, row, coverage, right - start)
            right = start
            if starts_inside:
                break
        for row in range(y, end):
            for inner in range(x, x if outline.half_stroke else right, LANES):
                put_color(brush, inner, row, right - inner)
        y = end


@formula
def _dot_frame(job: Any, record: Any) -> Any:
    """For a box or a batch: its origin and axes in pixels, and pixels to a unit, or 0 if none can be a dot."""
    across, up = turned_by(job, record.a, record.b), turned_by(job, record.c, record.d)
    pen = pen_axes(job, record, across, up)
    is_plain = keeps_angles(*pen) & (record.stroke == 0.0)
    return through(job, record.x, record.y), across, up, where(is_plain, length(*pen[0]), 0.0), _corner_of(record)


@formula
def _dot_of(frame: Any, record: Any, tables: Any, element: Any) -> Any:
    """Whether it is a filled disc of a few pixels; then its centre and radius."""
    (origin, across, up, pixels, corner), (x, y, radius, high) = frame, _middle_and_half_size(record, tables, element)
    is_dot = (radius * pixels > 0.0) & (radius * pixels <= DOT_RADIUS) & (corner >= radius) & (high == radius)
    return is_dot, *(origin[axis] + across[axis] * x + up[axis] * y for axis in (0, 1)), radius * pixels


@formula
def _strips_of(field: Field) -> Any:
    """Whether it is a thin, filled box with square corners; and what `paint_thin_box` takes."""
    outline = field.outline
    strips = [
        (half * pixels, along_x * pixels, along_y * pixels)
        for half, pixels, (along_x, along_y) in zip(outline.half_size, field.pixels, field.inverse, strict=True)
    ]
    narrow, wide = minimum(strips[0][0], strips[1][0]), maximum(strips[0][0], strips[1][0])
    is_square = (outline.corner == 0.0) & (outline.half_stroke == 0.0)
    return is_square & (narrow <= _THIN_HALF_WIDTH) & (wide <= _LONGEST_IN_FLOAT32), (outline.centre, *strips)


@formula
def _plain_box(corners: Any, settled_corners: Any, clip: Box) -> Any:
    """Whether it is upright; its pixels; and for each axis whether it is thin, with its two edges."""
    axes, edges = [], []
    for axis in (0, 1):
        low, high = minimum(corners[0][axis], corners[3][axis]), maximum(corners[0][axis], corners[3][axis])
        is_thin = high - low < _THIN
        axes.append((is_thin, low, high))
        edges.append(
            (where(is_thin, low - 0.5, settled_corners[0][axis]), where(is_thin, high + 0.5, settled_corners[3][axis]))
        )
    is_square = is_upright(corners) & is_upright((corners[0], corners[2]))
    return is_square, pixels_between(edges[0][0], edges[1][0], edges[0][1], edges[1][1], clip), tuple(axes)


@formula
def _thin_coverage(axes: Any, x: Any, y: Any) -> Any:
    across, up = (
        where(is_thin, band_coverage(steps + (start + 0.5 - low), (high - start - 0.5) - steps), 1.0)
        for (is_thin, low, high), start, steps in zip(axes, (x, y), (lane_numbers(F32), splat(0.0, F32)), strict=True)
    )
    return across * up


@helper
def _paint_plain(brush: Brush, box: Box, axes: Any) -> None:
    for y in range(box.bottom, box.top):
        for x in range(box.left, box.right, LANES):
            if axes[0][0] | axes[1][0]:
                put_coverage(brush, x, y, _thin_coverage(axes, x, y), box.right - x)
            else:
                put_color(brush, x, y, box.right - x)


@kernel
def paint_shapes(
    raster: Raster, mirror: Mirror, catalog: Catalog, scratch: Scratch, job_index: int, band: int, at: int, end: int
) -> int:
    job, tables = raster.jobs[job_index], (mirror.positions, mirror.rotations, mirror.scales)
    target, clip = target_and_clip(job, band)
    framed_slot, frame = 0, _dot_frame(job, mirror.records[0])
    mixed_for, color = (0, 0), 0
    for place in range(at, end):
        painter, slot, element = parts_of(raster.entries[place])
        if painter != SHAPES:
            return place
        record, (blend, material) = mirror.records[slot], blend_and_material(mirror.styles[slot, 1])
        if not raster.materials[material, 0]:
            continue
        # A batch's elements are often of one colour, which is then mixed once.
        own = slot, np.int64(mirror.colors[element]) if element >= 0 else -1
        if own[0] != mixed_for[0] or own[1] != mixed_for[1]:
            mixed_for = own
            color = shaded_color(color_of(job, record, mirror.colors, element), raster.materials, material)
        brush = Brush(target, blend, color)
        if record.flags & RECORD_CORNERS:
            corners = stored_corners(job, record)
            is_square, box, axes = _plain_box(corners, settled(job, record, corners, True), clip)
            if is_square:
                _paint_plain(brush, box, axes)
                continue
            outline = _corners_outline(corners)
        elif record.flags & 7 == BOX:
            if slot != framed_slot:
                framed_slot, frame = slot, _dot_frame(job, record)
            is_dot, x, y, radius = _dot_of(frame, record, tables, element)
            if is_dot:
                paint_dot(brush, clip, x, y, radius)
                continue
            outline = _box_outline(job, record, tables, element)
        else:
            outline = _line_outline(job, record, tables, element)
        _paint_outline(brush, clip, outline, scratch)
    return end
