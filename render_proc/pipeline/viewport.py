"""Where a group lies on the surface that it draws into."""

import ctypes
import math
from typing import NamedTuple, TypeAlias

from render_proc.kernels.declare import struct
from shm.protocol.snapping import SNAP_BIAS

Matrix: TypeAlias = tuple[float, float, float, float, float, float]  # a, b, c, d, tx, ty
Axes: TypeAlias = tuple[float, float, float, float]  # a, b, c, d
Box: TypeAlias = tuple[float, float, float, float]  # left, bottom, right, top
Pixels: TypeAlias = tuple[int, int, int, int]
Tint: TypeAlias = tuple[float, float, float, float]

IDENTITY = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)
WHITE = (1.0, 1.0, 1.0, 1.0)
NOWHERE = (0, 0, 0, 0)

# float32 resolves 1/256 of a pixel, which is all that a rasteriser does, out to this many pixels.
_ORIGIN_RANGE = 32768
_ROUNDING_PIXELS = 0.1


def compose(outer: Matrix, inner: Matrix) -> Matrix:
    a, b, c, d, tx, ty = outer
    e, f, g, h, x, y = inner
    return a * e + c * f, b * e + d * f, a * g + c * h, b * g + d * h, a * x + c * y + tx, b * x + d * y + ty


def shifted(matrix: Matrix, origin: tuple[float, float]) -> Matrix:
    return compose(matrix, (1.0, 0.0, 0.0, 1.0, *origin))


def snapped(position: float, grid: float) -> float:
    """To the nearest multiple of `grid`."""
    return (position / grid + 0.5 - SNAP_BIAS) // 1 * grid


def invert(matrix: Matrix) -> Matrix | None:
    a, b, c, d, tx, ty = matrix
    determinant = a * d - b * c
    if not (1e-60 < abs(determinant) < 1e60 and math.isfinite(tx + ty)):
        return None
    a, b, c, d = d / determinant, -b / determinant, -c / determinant, a / determinant
    return a, b, c, d, -a * tx - c * ty, -b * tx - d * ty


def box_through(matrix: Matrix, box: Box) -> Box:
    a, b, c, d, tx, ty = matrix
    left, bottom, right, top = box
    if left > right:
        left, right = right, left
    if bottom > top:
        bottom, top = top, bottom
    # Each term's least, then its greatest. This runs for every group, and calls to min and max would triple its cost.
    a0, a1 = (a * left, a * right) if a >= 0 else (a * right, a * left)
    b0, b1 = (b * left, b * right) if b >= 0 else (b * right, b * left)
    c0, c1 = (c * bottom, c * top) if c >= 0 else (c * top, c * bottom)
    d0, d1 = (d * bottom, d * top) if d >= 0 else (d * top, d * bottom)
    return tx + a0 + c0, ty + b0 + d0, tx + a1 + c1, ty + b1 + d1


def pixels_within(scissor: Pixels, box: Box) -> Pixels:
    """The part of `scissor` whose pixels have their centres in `box`."""
    left, bottom, right, top = scissor
    x0, y0, x1, y1 = box
    return (
        math.ceil(x0 - 0.5) if left < x0 < right else right if x0 >= right else left,
        math.ceil(y0 - 0.5) if bottom < y0 < top else top if y0 >= top else bottom,
        math.ceil(x1 - 0.5) if left < x1 < right else right if x1 >= right else left,
        math.ceil(y1 - 0.5) if bottom < y1 < top else top if y1 >= top else bottom,
    )


def overlap(one: Pixels, other: Pixels) -> Pixels:
    """NOWHERE if they share no pixel."""
    (left, bottom, right, top), (x0, y0, x1, y1) = one, other
    left, bottom = left if left > x0 else x0, bottom if bottom > y0 else y0
    right, top = right if right < x1 else x1, top if top < y1 else y1
    return (left, bottom, right, top) if left < right and bottom < top else NOWHERE


def widened(box: Pixels, by: int) -> Pixels:
    left, bottom, right, top = box
    return NOWHERE if box is NOWHERE else (left - by, bottom - by, right + by, top + by)


def is_upright(matrix: Matrix) -> bool:
    a, b, c, d, _, _ = matrix
    return b == c == 0 or a == d == 0


class View(NamedTuple):
    """What a group shows of its own space, relative to its floating origin."""

    box: tuple[float, float, float, float]
    origin: tuple[float, float]
    up: tuple[float, float]  # how the screen's y grows with x and with y
    pixel: tuple[float, float]  # the most that one pixel spans along x and along y
    slack: float  # pixels that snapping may move a sprite by
    unit: Axes  # the surface's logical pixel


@struct
class KernelView(ctypes.Structure):
    """A View, as kernels take it."""

    left: float
    bottom: float
    right: float
    top: float
    origin_x: float
    origin_y: float
    pixel_x: float
    pixel_y: float
    slack: float

    @classmethod
    def of(cls, view: View) -> "KernelView":
        return cls(*view.box, *view.origin, *view.pixel, view.slack)


class Viewport(NamedTuple):
    matrix: Matrix  # from the group's space to the surface's pixels
    scissor: Pixels
    tint: Tint  # straight RGBA, 0-1, from the nodes above the group
    pixel_ratio: float = 1.0  # the surface's pixels to a logical one
    snap: bool = False

    def unit(self, inverse: Matrix) -> Axes:
        """A logical pixel's axes in the group's space, given the inverse of `matrix`."""
        (a, b, c, d, _, _), ratio = inverse, self.pixel_ratio
        return a * ratio, b * ratio, c * ratio, d * ratio

    def view(self, origin: tuple[float, float], may_move: bool = True) -> View | None:
        """None if nothing can be seen. The view keeps `origin` while that is near enough."""
        left, bottom, right, top = self.scissor
        inverse = invert(self.matrix)
        if inverse is None or left >= right or bottom >= top:
            return None
        x0, y0, x1, y1 = box_through(inverse, self.scissor)
        if not (x0 < x1 and y0 < y1):
            return None
        if may_move and max(map(abs, shifted(self.matrix, origin)[4:])) > _ORIGIN_RANGE:
            unit = 2.0 ** math.floor(math.log2(min(x1 - x0, y1 - y0)))  # a round origin keeps whole positions exact
            origin = round((x0 + x1) / 2 / unit) * unit, round((y0 + y1) / 2 / unit) * unit
        a, b, c, d, _, _ = inverse
        return View(
            (x0 - origin[0], y0 - origin[1], x1 - origin[0], y1 - origin[1]),
            origin,
            (self.matrix[1], self.matrix[3]),
            (math.hypot(a, c), math.hypot(b, d)),
            _ROUNDING_PIXELS + self.snap * self.pixel_ratio,
            self.unit(inverse),
        )
