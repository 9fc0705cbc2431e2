"""From a node's record, and a batch's elements, to pixels. `pipeline.transform` describes the records."""

from typing import Any

from render_proc.backends.cpu.blending import WHITE_WORD, as_word, premultiplied, unpacked
from render_proc.kernels.simd import F32, F64, I32, Value, branch, floor, formula, maximum, minimum, pack, where
from render_proc.pipeline.transform import RECORD_BATCH, RECORD_IN_PIXELS, RECORD_ON_GRID
from shm.protocol.rows import INDEX_MASK, LINE

# An edge that runs exactly through pixel centres would leave "nearest" to choose texels by rounding error.
NUDGE = 1 / 128


def through(matrix: Any, x: Value, y: Value) -> tuple[Value, Value]:
    """`matrix` is a job or a record."""
    return matrix.a * x + matrix.c * y + matrix.x, matrix.b * x + matrix.d * y + matrix.y


def turned_by(matrix: Any, x: Any, y: Any) -> tuple[Value, Value]:
    return matrix.a * x + matrix.c * y, matrix.b * x + matrix.d * y


def pair_at(table: Any, element: Value) -> tuple[Value, Value]:
    return table.item(2 * element).to(F64), table.item(2 * element + 1).to(F64)


def to_pixels(job: Any, record: Any, x: Any, y: Any) -> tuple[Value, Value]:
    return through(job, *through(record, x, y))


def is_in_pixels(record: Any) -> Value:
    return record.flags & RECORD_IN_PIXELS != 0


def pen_axes(job: Any, record: Any, across: Any, up: Any) -> Any:
    """The axes that widths and radii are measured along: the node's own, which are given, or a logical pixel's."""
    chosen, ratio = is_in_pixels(record), job.pixel_ratio
    return (
        (where(chosen, ratio, across[0]), where(chosen, 0.0, across[1])),
        (where(chosen, 0.0, up[0]), where(chosen, ratio, up[1])),
    )


@formula
def stored_corners(job: Any, record: Any) -> Any:
    """Of a record that holds its four corners: bottom left, bottom right, top left, top right."""
    pairs = (record.a, record.b), (record.c, record.d), (record.x, record.y), (record.u, record.v)
    return tuple(through(job, x, y) for x, y in pairs)


def is_upright(corners: Any) -> Value:
    across, up = (abs(corners[1][axis] - corners[0][axis]) for axis in (0, 1))
    return minimum(across, up) <= 1e-4 * maximum(across, up)


def snapped(coordinate: Value, grid: Any) -> Value:
    return floor(coordinate / grid + (0.5 - NUDGE)) * grid


@formula
def settled(job: Any, record: Any, corners: Any, is_nearest: Any) -> Any:
    """Corners as they are drawn: on the grid of logical or real pixels where that is asked for, and nudged."""
    flat = tuple(coordinate for corner in corners for coordinate in corner)

    def by_origin() -> Any:
        shifts = [snapped(each, maximum(job.snap, 1.0)) - each for each in through(job, record.x, record.y)]
        return tuple(coordinate + shifts[number % 2] for number, coordinate in enumerate(flat))

    def on_grid() -> Any:
        return branch(
            record.flags & RECORD_ON_GRID != 0, by_origin, lambda: tuple(snapped(each, job.snap) for each in flat)
        )

    snaps = (job.snap > 0.0) | (record.flags & RECORD_ON_GRID != 0)
    moved = branch(snaps, lambda: branch(is_upright(corners), on_grid, lambda: flat), lambda: flat)
    nudge = where(is_nearest, NUDGE, 0.0)
    return tuple((moved[at] - nudge, moved[at + 1] - nudge) for at in range(0, 8, 2))


@formula
def color_of(job: Any, record: Any, colors: Any, element: Any) -> Any:
    """The premultiplied word that a quad is tinted with."""
    has_own = (record.flags & RECORD_BATCH != 0) & (record.flags & 7 <= LINE)
    own = branch(has_own, lambda: colors.item(element), lambda: Value(I32(WHITE_WORD)))
    is_white = (own & record.color.to(I32) == WHITE_WORD) & (job.red * job.green * job.blue * job.alpha == 1.0)

    def mixed() -> Value:
        shared = pack([job.red, job.green, job.blue, job.alpha], F32) * unpacked(record.color)
        return as_word(premultiplied(shared * unpacked(own)))

    return branch(is_white, lambda: own, mixed)


@formula
def blend_and_material(style: Any) -> Any:
    return style & 3, style >> 2 & INDEX_MASK
