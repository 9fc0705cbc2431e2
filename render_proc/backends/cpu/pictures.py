"""Paints a textured triangle or parallelogram, by the quickest loop that can."""

import math
from typing import Any, NamedTuple

from render_proc.backends.cpu.blending import (
    NORMAL,
    Brush,
    blend_pixels,
    first_few,
    lane_numbers,
    recolored,
    scaled,
    tinted,
)
from render_proc.backends.cpu.layout import MATERIAL_COLUMNS, Box, Scratch, memory_of
from render_proc.backends.cpu.sampling import Region, is_trimmed, mipmaps_for, sample, sample_plain, texel_at
from render_proc.backends.cpu.spans import edges_of, pixels_between, span_of
from render_proc.backends.cpu.upright import paint_stretched, row_taps
from render_proc.kernels.declare import FloatRows, helper, routine
from render_proc.kernels.simd import F32, I32, LANES, U8, Value, branch, clamp, floor, formula, maximum, sqrt, where


class Gradient(NamedTuple):
    """A number, or four, as it changes over the pixels."""

    at_clip: Any  # at the centre of the clip's first pixel
    along_x: Any
    along_y: Any


def gradient(corners: Any, clip: Box, first: Any, second: Any, third: Any) -> Gradient:
    """Of what has these values at the first three corners."""
    (x, y), (x1, y1), (x2, y2) = corners[:3]
    x1, y1, x2, y2, second, third = x1 - x, y1 - y, x2 - x, y2 - y, second - first, third - first
    inverse = 1.0 / (x1 * y2 - x2 * y1)
    along_x, along_y = (
        second * (y2 * inverse) - third * (y1 * inverse),
        third * (x1 * inverse) - second * (x2 * inverse),
    )
    return Gradient(first + along_x * (clip.left + 0.5 - x) + along_y * (clip.bottom + 0.5 - y), along_x, along_y)


def value_at(of: Gradient, clip: Box, x: Value, y: Value) -> Value:
    return of.at_clip + of.along_x * (x - clip.left) + of.along_y * (y - clip.bottom)


@formula
def texel_gradients(corners: Any, clip: Box, region: Region, uvs: Any) -> Any:
    """From the picture's own coordinates at the first three corners."""
    us, vs = zip(*(texel_at(region, u, v) for u, v in uvs), strict=True)
    found = gradient(corners, clip, *us), gradient(corners, clip, *vs)
    # Whole repeats are taken off, so that float32 is fine enough however far the pattern has scrolled.
    return tuple(
        each._replace(at_clip=each.at_clip - where(region.repeats, floor(each.at_clip / axis.size) * axis.size, 0.0))
        for each, axis in zip(found, (region.across, region.up), strict=True)
    )


@formula
def _traits(corners: Any, clip: Box, region: Region, u: Gradient, v: Gradient) -> Any:
    """Whether it is an upright rectangle whose rows show rows; whether it is trimmed; texels to a pixel."""
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = corners
    slant = abs(y1 - y0) + abs(x2 - x0) + abs(x3 - x1) + abs(y3 - y2)
    drift = abs(u.along_y * (y2 - y0)) + abs(v.along_x * (x1 - x0))
    steepest = maximum(u.along_x * u.along_x + v.along_x * v.along_x, u.along_y * u.along_y + v.along_y * v.along_y)
    return slant + drift < 1 / 512, is_trimmed(region), sqrt(steepest)


@formula
def _rectangle(corners: Any, clip: Box, u: Gradient, v: Gradient) -> Any:
    box = pixels_between(*corners[0], *corners[3], clip)
    return box, (value_at(u, clip, box.left, box.bottom), u.along_x, value_at(v, clip, box.left, box.bottom), v.along_y)


@formula
def _is_opaque_row(region: Region, row: Any) -> Any:
    return memory_of(region.pixmap).item(region.row_ands + region.up.first + row) >> 24 == -1


@helper
def _hides(brush: Brush, clip: Box, box: Box, region: Region, mapping: Any) -> bool:
    if brush.blend != NORMAL or brush.color >> 24 != -1:
        return False
    for y in range(clip.top - clip.bottom):
        first, second, _ = row_taps(region, mapping[2] + y * mapping[3])
        if not (_is_opaque_row(region, first) & _is_opaque_row(region, second)):
            return False
    return bool((box.right - box.left) * (box.top - box.bottom) == (clip.right - clip.left) * (clip.top - clip.bottom))


@formula
def _put_slanted(
    brush: Brush, clip: Box, x: Any, y: Any, count: Any, region: Region, gradients: Any, extras: Any
) -> None:
    is_plain, mipmaps, materials, material, is_shaded, shade = extras
    u, v = (lane_numbers(F32) * each.along_x + value_at(each, clip, x, y) for each in gradients)

    def shaded(pixels: Value) -> Value:
        channels = (
            lane_numbers(F32) * shade.along_x[channel] + value_at(shade, clip, x, y)[channel]
            for channel in (2, 1, 0, 3)
        )
        words = sum((clamp(each, 0.0, 1.0) * 255.0 + 0.5).to(I32) << 8 * byte for byte, each in enumerate(channels))
        return scaled(pixels, words.view(U8))

    def with_extras() -> Value:
        texels = sample(region, u, v, mipmaps)
        pixels = branch(
            material != 0, lambda: recolored(texels, materials, material * MATERIAL_COLUMNS + 1), lambda: texels
        )
        return branch(is_shaded, lambda: shaded(pixels), lambda: pixels)

    pixels = branch(is_plain, lambda: sample_plain(region, u, v), with_extras)
    blend_pixels(brush.target, x, y, first_few(tinted(pixels, brush.color), count), brush.blend)


@routine
def paint_picture(
    brush: Brush, clip: Box, corners: Any, region: Region, uvs: Any, shading: Any, scratch: Scratch, only_asks: bool
) -> bool:
    """`shading` is the table of materials, an index in it or 0, whether corners differ in colour, and its Gradient.

    If it `only_asks`, it draws nothing and returns whether it would hide all of the clip.
    """
    materials: FloatRows
    materials, material, is_shaded, shade = shading
    u, v = texel_gradients(corners, clip, region, uvs)
    keeps_rows, trimmed, texels_a_pixel = _traits(corners, clip, region, u, v)
    if not texels_a_pixel < math.inf:
        return False
    mipmaps = mipmaps_for(region, texels_a_pixel)
    has_extras = trimmed | mipmaps[0] | is_shaded | (material != 0)
    if keeps_rows and not has_extras:
        box, mapping = _rectangle(corners, clip, u, v)
        if only_asks:
            return _hides(brush, clip, box, region, mapping)
        if box.bottom < box.top:
            paint_stretched(brush, box, region, mapping, scratch)
    elif not only_asks:
        extras = not (has_extras | region.repeats), mipmaps, materials, material, is_shaded, shade
        edges, bottom, top = edges_of(corners, clip)
        for y in range(bottom, top):
            left, right = span_of(edges, y, clip)
            for x in range(left, right, LANES):
                _put_slanted(brush, clip, x, y, right - x, region, (u, v), extras)
    return False
