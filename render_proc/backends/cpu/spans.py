"""Which pixels have their centres in a convex outline. Outlines that share an edge share no pixel and miss none."""

import functools
import math
from typing import Any, NamedTuple

from render_proc.backends.cpu.layout import BAND_ROWS, Box
from render_proc.kernels.declare import Ints, helper
from render_proc.kernels.simd import (
    F32,
    F64,
    I32,
    I64,
    LANES,
    Value,
    ceil,
    clamp,
    each_lane,
    floor,
    formula,
    maximum,
    minimum,
    pack,
    reduce,
    vector,
    where,
)

# As on a GPU, corners lie on a grid this much finer than a pixel.
_SUBPIXELS = 256
_FAR = 1e300


class Edges(NamedTuple):
    """Four lines to the left of the inside and four to its right, by their x in the clip's first row and slope."""

    left_starts: Any
    left_slopes: Any
    right_starts: Any
    right_slopes: Any


def on_subpixels(coordinate: Value) -> Value:
    return floor(coordinate * _SUBPIXELS + 0.5) * (1 / _SUBPIXELS)


def first_pixel(edge: Value, low: Any, high: Any) -> Value:
    """The first whose centre is at or past `edge`, kept from `low` to `high`."""
    return clamp(ceil(edge - 0.5), low, high).to(I64)


def pixels_within(sides: Value, clip: Box) -> Box:
    """Of a rectangle's left, bottom, right and top, which are on the subpixel grid."""
    low, high = (pack([*pair] * 2, F64) for pair in (clip[:2], clip[2:]))
    return Box(*each_lane(first_pixel(sides, low, high)))


@formula
def pixels_between(x0: Any, y0: Any, x1: Any, y1: Any, clip: Box) -> Any:
    """Of an upright rectangle with these opposite corners."""
    sides = minimum(x0, x1), minimum(y0, y1), maximum(x0, x1), maximum(y0, y1)
    return pixels_within(on_subpixels(pack(sides, F64)), clip)


@formula
def edges_of(corners: Any, clip: Box) -> Any:
    """Its Edges, and its first and end rows. The corners are in a strip's order; a triangle's last two are one."""
    xs, ys = (on_subpixels(pack([corners[corner][axis] for corner in (0, 1, 3, 2)], F64)) for axis in (0, 1))
    next_xs, next_ys = xs.shuffled([1, 2, 3, 0]), ys.shuffled([1, 2, 3, 0])
    area = (xs[2] - xs[0]) * (ys[3] - ys[1]) - (ys[2] - ys[0]) * (xs[3] - xs[1])
    # Each is measured from its lower end, so that a neighbour rounds it alike.
    rises, slopes = next_ys > ys, (next_xs - xs) / (next_ys - ys)
    starts = where(rises, xs, next_xs) + (clip.bottom + 0.5 - minimum(ys, next_ys)) * slopes - 0.5
    starts, slopes, turning = starts.to(F32), slopes.to(F32), (next_ys - ys) * area
    is_left, is_right = turning < 0.0, turning > 0.0
    edges = Edges(
        *(where(is_left, starts, -math.inf), where(is_left, slopes, 0.0)),
        *(where(is_right, starts, math.inf), where(is_right, slopes, 0.0)),
    )
    bottom, top = (first_pixel(reduce(extreme, ys), clip.bottom, clip.top) for extreme in ("fmin", "fmax"))
    return edges, bottom, where((abs(area) > 0.0) & (abs(area) < _FAR), top, bottom)


@formula
def _note_eight(spans: Any, edges: Edges, at: Any, y: Any, clip: Box) -> None:
    rows = vector(range(LANES), F32) + (y - clip.bottom)
    sides = (maximum, *edges[:2]), (minimum, *edges[2:])
    for side, (innermost, starts, slopes) in enumerate(sides):
        x = functools.reduce(innermost, (rows * slopes[edge] + starts[edge] for edge in range(4)))
        spans.store(side * BAND_ROWS + at, clamp(ceil(x), clip.left, clip.right).to(I32))


@helper
def note_spans(spans: Ints, edges: Edges, bottom: int, top: int, clip: Box) -> None:
    for y in range(bottom, top, LANES):
        _note_eight(spans, edges, y - bottom, y, clip)


@formula
def span_in(spans: Any, row: Any) -> Any:
    """The first and end columns of a row that was noted, counting from `bottom`."""
    return spans.item(row), spans.item(BAND_ROWS + row)
