"""Pictures at any angle, and those with mipmaps, trimming, a material or shading.

Their pixels are queued, and then go through a few short loops. So no lane is idle however short the rows are, and the
processor overlaps the turns of each loop, which it cannot do with one long one.
"""

from typing import Any, NamedTuple

from render_proc.backends.cpu.blending import Brush, blend_pixels, first_few, lane_numbers, recolored, scaled, tinted
from render_proc.backends.cpu.layout import BAND_ROWS, MATERIAL_COLUMNS, QUEUED_PIXELS, Box, Scratch
from render_proc.backends.cpu.sampling import Region, corner_taps, mixed_corners, nearest_places, sample, texels_at
from render_proc.backends.cpu.spans import edges_of, note_spans, span_in
from render_proc.kernels.declare import helper
from render_proc.kernels.simd import F32, F64, I32, LANES, U8, Value, branch, clamp, formula, pack

# Where each part of `Scratch.queue` starts. A run is up to eight pixels of a row: their x, y and count.
_PART = QUEUED_PIXELS + 2 * LANES
_PLACES, _WEIGHTS, _COLORS, _RUNS = (number * _PART for number in range(4))


class Gradient(NamedTuple):
    """A number, or four, as it changes over the pixels."""

    at_clip: Any  # at the centre of the clip's first pixel
    along_x: Any
    along_y: Any


def value_at(of: Gradient, clip: Box, x: Value, y: Value) -> Value:
    return of.at_clip + of.along_x * (x - clip.left) + of.along_y * (y - clip.bottom)


@formula
def _in_lanes(gradients: Any) -> Any:
    """u and v as one Gradient, and for each what it gains from lane to lane."""
    both = Gradient(*(pack(pair, F64) for pair in zip(*gradients, strict=True)))
    return both, tuple(lane_numbers(F32) * each.along_x for each in gradients)


@formula
def _enqueue(scratch: Any, at: Any, run: Any, clip: Box, points: Any, x: Any, y: Any, count: Any) -> Any:
    """Returns where the next pixels go, which is over the lanes that these leave unused."""
    first = value_at(points[0], clip, x, y).to(F32)
    for part, gains in enumerate(points[1]):
        scratch.points.store(part * _PART + at, gains + first[part])
    count = clamp(count, 0, LANES)
    for offset, number in enumerate((x, y, count)):
        scratch.queue.put(_RUNS + 3 * run + offset, number)
    return at + count


def _points(scratch: Any, at: Value) -> tuple[Value, Value]:
    return scratch.points.load(at), scratch.points.load(_PART + at)


@formula
def _locate(scratch: Any, at: Any, region: Region) -> None:
    def nearest() -> Any:
        places = nearest_places(region, *_points(scratch, at))
        return places, places

    def filtered() -> Any:
        return corner_taps(region.pixmap, region.across.count, region.up.count, *_points(scratch, at))

    for part, lanes in zip((_PLACES, _WEIGHTS), branch(region.is_nearest, nearest, filtered), strict=True):
        scratch.queue.store(part + at, lanes)


@formula
def _fetch(scratch: Any, at: Any, region: Region, color: Any) -> None:
    places = [scratch.queue.item(_PLACES + at + lane) for lane in range(LANES)]
    pixels = branch(
        region.is_nearest,
        lambda: texels_at(region.pixmap, places),
        lambda: mixed_corners(region.pixmap, places, scratch.queue.load(_WEIGHTS + at)),
    )
    scratch.queue.store(_COLORS + at, tinted(pixels, color).view(I32))


@formula
def _fetch_with_extras(scratch: Any, at: Any, region: Region, color: Any, mipmaps: Any, shading: Any) -> None:
    (materials, material, _, _), texels = shading, sample(region, *_points(scratch, at), mipmaps)
    pixels = branch(
        material != 0, lambda: recolored(texels, materials, material * MATERIAL_COLUMNS + 1), lambda: texels
    )
    scratch.queue.store(_COLORS + at, tinted(pixels, color).view(I32))


@formula
def _put_run(scratch: Any, at: Any, run: Any, brush: Brush, clip: Box, shading: Any) -> Any:
    x, y, count = (scratch.queue.item(_RUNS + 3 * run + offset) for offset in range(3))
    (_, _, is_shaded, shade), pixels = shading, scratch.queue.load(_COLORS + at).view(U8)

    def shaded() -> Value:
        channels = (
            lane_numbers(F32) * shade.along_x[each] + value_at(shade, clip, x, y)[each] for each in (2, 1, 0, 3)
        )
        words = sum((clamp(each, 0.0, 1.0) * 255.0 + 0.5).to(I32) << 8 * byte for byte, each in enumerate(channels))
        return scaled(pixels, words.view(U8))

    blend_pixels(brush.target, x, y, first_few(branch(is_shaded, shaded, lambda: pixels), count), brush.blend)
    return at + count


@helper
def paint_slanted(
    brush: Brush, clip: Box, corners: Any, region: Region, gradients: Any, extras: Any, scratch: Scratch
) -> None:
    """`extras` is whether the region needs none of them, its mipmaps, and its shading."""
    is_plain, mipmaps, shading = extras
    edges, bottom, top = edges_of(corners, clip)
    note_spans(scratch.spans, edges, bottom, top, clip)
    y, (x, right), points = bottom, span_in(scratch.spans, 0), _in_lanes(gradients)
    while y < top:
        pixels = runs = 0
        while pixels < QUEUED_PIXELS and y < top:
            pixels = _enqueue(scratch, pixels, runs, clip, points, x, y, right - x)
            x, runs = x + LANES, runs + 1
            if x >= right:
                y += 1
                x, right = span_in(scratch.spans, (y - bottom) & BAND_ROWS - 1)
        if is_plain:
            for at in range(0, pixels, LANES):
                _locate(scratch, at, region)
            for at in range(0, pixels, LANES):
                _fetch(scratch, at, region, brush.color)
        else:
            for at in range(0, pixels, LANES):
                _fetch_with_extras(scratch, at, region, brush.color, mipmaps, shading)
        at = 0
        for run in range(runs):
            at = _put_run(scratch, at, run, brush, clip, shading)
