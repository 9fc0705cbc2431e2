"""Paints a textured triangle or parallelogram, by the quickest loop that can."""

import math
from typing import Any

from render_proc.backends.cpu.blending import (
    NORMAL,
    Brush,
)
from render_proc.backends.cpu.layout import Box, Scratch, memory_of
from render_proc.backends.cpu.sampling import Region, is_trimmed, mipmaps_for, texel_at
from render_proc.backends.cpu.slanted import Gradient, paint_slanted, value_at
from render_proc.backends.cpu.spans import pixels_between
from render_proc.backends.cpu.upright import paint_stretched, row_taps
from render_proc.kernels.declare import helper, routine
from render_proc.kernels.simd import floor, formula, maximum, sqrt, where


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


@routine
def paint_picture(
    brush: Brush, clip: Box, corners: Any, region: Region, uvs: Any, shading: Any, scratch: Scratch, only_asks: bool
) -> bool:
    """`shading` is the table of materials, an index in it or 0, whether corners differ in colour, and its Gradient.

    If it `only_asks`, it draws nothing and returns whether it would hide all of the clip.
    """
    _, material, is_shaded, _ = shading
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
        extras = not (has_extras | region.repeats), mipmaps, shading
        paint_slanted(brush, clip, corners, region, (u, v), extras, scratch)
    return False
