"""Pictures whose rows stay rows: small ones at their own size, and any that are stretched, flipped or repeated."""

from typing import Any

from render_proc.backends.cpu.blending import (
    FULL_WEIGHT,
    NORMAL,
    WEIGHT_BITS,
    Brush,
    between,
    blend_pixels,
    first_few,
    in_every_channel,
    lane_numbers,
    load_pixels,
    store_pixels,
    tinted,
    weighted,
)
from render_proc.backends.cpu.layout import Box, Scratch, memory_of
from render_proc.backends.cpu.sampling import Region, folded, taps
from render_proc.kernels.declare import helper, routine
from render_proc.kernels.simd import (
    F32,
    I32,
    I64,
    LANES,
    U8,
    branch,
    clamp,
    floor,
    formula,
    reduce,
    splat,
    where,
)

# Pixels of a row that are found to be clear, opaque or neither together.
_RUN = 64

# At its own size, a picture's pixels all lie equally far between texels.


@formula
def _shift(region: Region, offset: Any) -> Any:
    """From where the picture starts: the texel that pixel 0 reads first, and the next one's weight."""
    steps = floor(0.5 - offset * FULL_WEIGHT).to(I64)
    texel = where(region.is_nearest, floor(0.5 - offset).to(I64), steps >> WEIGHT_BITS)
    return texel, where(region.is_nearest, 0, steps & FULL_WEIGHT - 1)


@formula
def _column_weights(region: Region, texel: Any, weight: Any, count: Any) -> Any:
    """Of eight texels and of the next to each. They also clamp to the region, and leave out pixels past `count`."""
    texels, is_shown = lane_numbers() + texel, lane_numbers() < count
    second = where(texels < 0, FULL_WEIGHT, where(texels < region.across.count - 1, splat(weight, I32), 0))
    return tuple(in_every_channel(where(is_shown, each, 0)) for each in (FULL_WEIGHT - second, second))


@formula
def _shifted_row(region: Region, x: Any, y: Any, weights: Any) -> Any:
    y = clamp(y, 0, region.up.count - 1)
    return weighted(load_pixels(region.pixmap, x, y), weights[0], load_pixels(region.pixmap, x + 1, y), weights[1])


@formula
def _put_between(brush: Brush, x: Any, y: Any, lower: Any, upper: Any, weight: Any) -> None:
    blend_pixels(brush.target, x, y, tinted(between(lower, upper, weight), brush.color), brush.blend)


@formula
def _put_texels(brush: Brush, x: Any, y: Any, region: Region, column: Any, row: Any, count: Any) -> None:
    texels = first_few(load_pixels(region.pixmap, column, row), count)
    blend_pixels(brush.target, x, y, tinted(texels, brush.color), brush.blend)


@helper
def paint_unscaled(brush: Brush, box: Box, region: Region, left: float, bottom: float) -> None:
    """`box` lies within the picture, which starts at `left` and `bottom`."""
    (column, across), (row, up) = _shift(region, left), _shift(region, bottom)
    for x in range(box.left, box.right, LANES):
        if across | up == 0:
            for y in range(box.bottom, box.top):
                _put_texels(brush, x, y, region, x + column, y + row, box.right - x)
            continue
        weights = _column_weights(region, x + column, across, box.right - x)
        lower = _shifted_row(region, x + column, box.bottom + row, weights)
        for y in range(box.bottom, box.top):
            upper = _shifted_row(region, x + column, y + row + 1, weights)
            _put_between(brush, x, y, lower, upper, up)
            lower = upper


# At any other size, a row of texels is stretched once, and serves every row of pixels that shows it.


@formula
def _note_columns(scratch: Scratch, region: Region, at: Any, u: Any, step: Any) -> Any:
    """Returns whether any of these eight pixels lies between two texels."""
    found = taps(folded(lane_numbers(F32) * step + u, region.across, region.repeats), region.across, region)
    for number, lanes in enumerate(found):
        scratch.taps.store(number * scratch.pitch + at, lanes)
    return reduce("or", found[2]) != 0


@formula
def row_taps(region: Region, v: Any) -> Any:
    return taps(folded(v, region.up, region.repeats), region.up, region)


@formula
def _stretch(scratch: Any, region: Region, row: Any, at: Any, to: Any, count: Any, style: Any, run: Any) -> Any:
    """Keeps eight pixels of a row. Returns `run`, which is the AND and the OR of pixels, with these included."""
    color, is_filtered, is_unscaled = style
    memory, start = memory_of(region.pixmap), region.pixmap.origin + row * region.pixmap.stride

    def texels(first: Any) -> Any:
        columns = scratch.taps.load(first)
        return branch(
            branch(is_unscaled, lambda: reduce("and", columns == lane_numbers() + columns[0]), lambda: is_unscaled),
            lambda: memory.load(start + columns[0]),
            lambda: memory.gather(start, [scratch.taps.item(first + lane) for lane in range(LANES)]),
        ).view(U8)

    def filtered() -> Any:
        return between(first, texels(scratch.pitch + at), in_every_channel(scratch.taps.load(2 * scratch.pitch + at)))

    first = texels(at)
    words = first_few(tinted(branch(is_filtered, filtered, lambda: first), color), count).view(I32)
    scratch.rows.store(to + at, words)
    return run[0] & words, run[1] | words


@formula
def _empty_run() -> Any:
    return splat(-1, I32), splat(0, I32)


@formula
def _summary(run: Any) -> Any:
    """Bit 0 says that a pixel is not clear, and bit 1 that one is not opaque."""
    return where(reduce("or", run[1]) != 0, 1, 0) | where(reduce("and", run[0]) >> 24 != -1, 2, 0)


@helper
def _stretch_row(scratch: Scratch, region: Region, row: int, to: int, width: int, style: Any) -> None:
    for start in range(0, width, _RUN):
        run = _empty_run()
        for at in range(start, min(start + _RUN, width), LANES):
            run = _stretch(scratch, region, row, at, to, width - at, style, run)
        scratch.rows[to + scratch.pitch + start // _RUN] = _summary(run)


@formula
def _kept_pixels(rows: Any, lower: Any, upper: Any, weight: Any) -> Any:
    first = rows.load(lower).view(U8)
    return branch(weight == 0, lambda: first, lambda: between(first, rows.load(upper).view(U8), weight))


@routine
def paint_stretched(brush: Brush, box: Box, region: Region, mapping: Any, scratch: Scratch) -> None:
    """`mapping` gives u, then v, at the centre of the box's first pixel, and how each grows to the next."""
    u, u_step, v, v_step = mapping
    width, rows, pitch, is_filtered = box.right - box.left, scratch.rows, scratch.pitch, False
    for at in range(0, width, LANES):
        is_filtered |= _note_columns(scratch, region, at, u + at * u_step, u_step)
    style = brush.color, is_filtered, abs(u_step - 1.0) < 0.05
    lower, upper, lower_row, upper_row = 0, 2 * pitch, -1, -1
    for y in range(box.bottom, box.top):
        first, second, weight = row_taps(region, v + (y - box.bottom) * v_step)
        if first != lower_row and (first == upper_row or second == lower_row):
            lower, upper, lower_row, upper_row = upper, lower, upper_row, lower_row
        while first != lower_row or (weight and second != upper_row):
            is_lower = first != lower_row
            _stretch_row(scratch, region, first if is_lower else second, lower if is_lower else upper, width, style)
            lower_row, upper_row = first, upper_row if is_lower else second
        for start in range(0, width, _RUN):
            summary = rows[lower + pitch + start // _RUN] | rows[(upper if weight else lower) + pitch + start // _RUN]
            end = min(start + _RUN, width)
            if summary == 1 and brush.blend == NORMAL:
                for at in range(start, end, LANES):
                    store_pixels(brush.target, box.left + at, y, _kept_pixels(rows, lower + at, upper + at, weight))
            elif summary & 1:
                for at in range(start, end, LANES):
                    pixels = _kept_pixels(rows, lower + at, upper + at, weight)
                    blend_pixels(brush.target, box.left + at, y, pixels, brush.blend)
