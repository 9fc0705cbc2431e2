"""Dots and thin lines, which plots have by the hundred thousand. A vector is four pixels from each of two rows."""

from typing import Any

from render_proc.backends.cpu.blending import Brush, as_bytes, blended, lane_numbers, put_coverage, repeated, scaled
from render_proc.backends.cpu.layout import Box, Scratch, memory_of
from render_proc.backends.cpu.spans import first_pixel, note_spans, span_in
from render_proc.kernels.declare import helper
from render_proc.kernels.simd import (
    F32,
    I32,
    LANES,
    U8,
    Value,
    branch,
    clamp,
    formula,
    minimum,
    pack,
    sqrt,
    vector,
    where,
)

# A disc of this radius, with its smooth edge, spans at most two vectors.
DOT_RADIUS = LANES - 0.5
_HALF = LANES // 2


def _columns() -> Value:
    return vector([*range(_HALF)] * 2, F32)


def _each_half(first: Value, second: Value) -> Value:
    return pack([first, second], F32).shuffled([0] * _HALF + [1] * _HALF)


def _strip_coverage(offset: Value, half_width: Value) -> Value:
    """Of pixels whose centres are this far from the middle of a strip."""
    return clamp(half_width + 0.5 - abs(offset), 0.0, minimum(2.0 * half_width, 1.0))


def _put_halves(brush: Brush, first: Value, second: Value, coverage: Value) -> None:
    """The two may be one place, if the second is not covered."""
    memory = memory_of(brush.target)
    beneath = memory.load(first, _HALF).shuffled(range(LANES), memory.load(second, _HALF)).view(U8)
    result = blended(scaled(repeated(brush.color), as_bytes(coverage)), beneath, brush.blend).view(I32)
    memory.store(second, result.shuffled(range(_HALF, LANES)))
    memory.store(first, result.shuffled(range(_HALF)))


@formula
def _dot_box(x: Any, y: Any, radius: Any, clip: Box) -> Any:
    reach = radius + (0.5 - 1 / 512)  # any less coverage rounds to none
    left, right = (first_pixel(x + side * reach, clip.left, clip.right) for side in (-1.0, 1.0))
    bottom, top = (first_pixel(y + side * reach, clip.bottom, clip.top) for side in (-1.0, 1.0))
    return Box(left, bottom, right, top)


@formula
def _put_dot_rows(brush: Brush, centre: Any, radius: Any, box: Box, y: Any) -> None:
    has_second = y + 1 < box.top  # the next row may be another thread's
    lines = vector([0] * _HALF + [1] * _HALF, F32)
    across, up = _columns() + (box.left + 0.5 - centre[0]), lines + (y + 0.5 - centre[1])
    distance = sqrt(across * across + up * up)

    def faint() -> Value:
        return minimum(_strip_coverage(across, radius) * _strip_coverage(up, radius), _strip_coverage(distance, radius))

    coverage = branch(radius < 1.0, faint, lambda: clamp(radius + 0.5 - distance, 0.0, 1.0))
    count, first = box.right - box.left, brush.target.origin + y * brush.target.stride + box.left
    coverage = where(_columns() < _each_half(count, where(has_second, count, 0)), coverage, 0.0)
    _put_halves(brush, first, first + where(has_second, brush.target.stride, 0), coverage)


@formula
def _put_disc_row(brush: Brush, centre: Any, radius: Any, box: Box, x: Any, y: Any) -> None:
    across, up = lane_numbers(F32) + (x + 0.5 - centre[0]), y + 0.5 - centre[1]
    coverage = clamp(radius + 0.5 - sqrt(across * across + up * up), 0.0, 1.0)
    put_coverage(brush, x, y, coverage, box.right - x)


@helper
def paint_dot(brush: Brush, clip: Box, x: float, y: float, radius: float) -> None:
    box = _dot_box(x, y, radius, clip)
    if box.right - box.left <= _HALF:
        for row in range(box.bottom, box.top, 2):
            _put_dot_rows(brush, (x, y), radius, box, row)
    else:
        for column in range(box.left, box.right, LANES):
            for row in range(box.bottom, box.top):
                _put_disc_row(brush, (x, y), radius, box, column, row)


@formula
def _put_strip_rows(brush: Brush, strips: Any, y: Any, step: Any, spans: Any, done: Any) -> None:
    """`strips` is a centre, then for each of two strips its half width, and how its offset grows with x and y."""
    (centre_x, centre_y), *axes = strips
    xs = [left + done for left, _ in spans]
    across = _columns() + _each_half(*(x + 0.5 - centre_x for x in xs))
    up = vector([0] * _HALF + [1] * _HALF, F32) + (y + 0.5 - centre_y)
    first, second = (_strip_coverage(across * along_x + up * along_y, half) for half, along_x, along_y in axes)
    counts = [right - x for x, (_, right) in zip(xs, spans, strict=True)]
    coverage = where(_columns() < _each_half(*counts), first * second, 0.0)
    row = brush.target.origin + y * brush.target.stride
    places = [minimum(x, right) + row for x, (_, right) in zip(xs, spans, strict=True)]
    _put_halves(brush, places[0], where(step, places[1] + brush.target.stride, places[0]), coverage)


@helper
def paint_thin_box(brush: Brush, clip: Box, strips: Any, outline: Any, scratch: Scratch) -> None:
    """Where two strips cross. `outline` is the Edges and rows of a parallelogram around that."""
    edges, bottom, top = outline
    note_spans(scratch.spans, edges, bottom, top, clip)
    for y in range(bottom, top, 2):
        has_second = y + 1 < top
        spans = span_in(scratch.spans, y - bottom), span_in(scratch.spans, y + 1 - bottom) if has_second else (0, 0)
        for done in range(0, max(spans[0][1] - spans[0][0], spans[1][1] - spans[1][0]), _HALF):
            _put_strip_rows(brush, strips, y, has_second, spans, done)
