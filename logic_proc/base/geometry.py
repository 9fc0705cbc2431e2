"""Points, rectangles and affine transforms."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike, NDArray

Point: TypeAlias = Sequence[float] | NDArray[Any]


class Vec2(NamedTuple):
    """An immutable point or direction. Arithmetic works on it, also with plain pairs."""

    x: float
    y: float

    def __add__(self, other: Point) -> "Vec2":  # type: ignore[override]
        if type(other) is ndarray and other.ndim > 1:  # many points: numpy does it
            return NotImplemented
        x, y = other
        return Vec2(self.x + x, self.y + y)

    def __radd__(self, other: Point) -> "Vec2":
        return self + other

    def __sub__(self, other: Point) -> "Vec2":
        if type(other) is ndarray and other.ndim > 1:
            return NotImplemented
        x, y = other
        return Vec2(self.x - x, self.y - y)

    def __rsub__(self, other: Point) -> "Vec2":
        return -(self - other)

    def __mul__(self, factor: float) -> "Vec2":  # type: ignore[override]
        return Vec2(self.x * factor, self.y * factor)

    def __rmul__(self, factor: float) -> "Vec2":  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> "Vec2":
        return Vec2(self.x / divisor, self.y / divisor)

    def __neg__(self) -> "Vec2":
        return Vec2(-self.x, -self.y)

    @property
    def length(self) -> float:
        return math.hypot(self.x, self.y)

    def normalized(self) -> "Vec2":
        """This direction at length 1; a zero vector stays zero."""
        return self / (self.length or 1.0)

    @property
    def rotation(self) -> float:
        """The `rotation` that points a node's right side this way: clockwise degrees, from -180 to 180."""
        return 0.0 - math.degrees(math.atan2(self.y, self.x))

    def rotated(self, degrees: float) -> "Vec2":
        """Turned clockwise, as a node is. `Vec2(speed, 0).rotated(node.rotation)` is the way that a node points."""
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        return Vec2(self.x * cos + self.y * sin, self.y * cos - self.x * sin)


class Rect(NamedTuple):
    """An upright rectangle, from its bottom left."""

    x: float
    y: float
    width: float
    height: float

    @property
    def left(self) -> float:
        return self.x

    @property
    def bottom(self) -> float:
        return self.y

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def top(self) -> float:
        return self.y + self.height

    @property
    def center(self) -> Vec2:
        return Vec2(self.x + self.width / 2, self.y + self.height / 2)

    @property
    def corners(self) -> list[Vec2]:
        return [Vec2(x, y) for y in (self.y, self.top) for x in (self.x, self.right)]

    def contains(self, point: Point) -> bool:
        return bool(self.x <= point[0] <= self.right and self.y <= point[1] <= self.top)

    def overlaps(self, other: "Rect") -> bool:
        return self.x < other.right and other.x < self.right and self.y < other.top and other.y < self.top


def rect_around(points: ArrayLike, margin: float = 0.0) -> Rect | None:
    """The smallest rectangle that holds the finite points, or None if there are none."""
    finite = np.asarray(points, np.float64).reshape(-1, 2)
    finite = finite[np.isfinite(finite).all(axis=1)]
    if not len(finite):
        return None
    low, high = finite.min(axis=0) - margin, finite.max(axis=0) + margin
    return Rect(*low.tolist(), *(high - low).tolist())


class Affine(NamedTuple):
    """x' = a x + c y + tx, y' = b x + d y + ty. The fields are floats, or arrays for many at once."""

    a: Any = 1.0
    b: Any = 0.0
    c: Any = 0.0
    d: Any = 1.0
    tx: Any = 0.0
    ty: Any = 0.0

    def __matmul__(self, inner: "Affine") -> "Affine":
        a, b, c, d, _, _ = self
        return Affine(
            a * inner.a + c * inner.b,
            b * inner.a + d * inner.b,
            a * inner.c + c * inner.d,
            b * inner.c + d * inner.d,
            *self.apply(inner.tx, inner.ty),
        )

    def apply(self, x: Any, y: Any) -> tuple[Any, Any]:
        return self.a * x + self.c * y + self.tx, self.b * x + self.d * y + self.ty

    def unapply(self, x: Any, y: Any) -> tuple[Any, Any]:
        a, b, c, d, tx, ty = self
        determinant = a * d - b * c
        return (d * (x - tx) - c * (y - ty)) / determinant, (a * (y - ty) - b * (x - tx)) / determinant


def seen_through(transform: Affine, rect: Rect) -> Rect | None:
    """The box around what `transform` maps into `rect`; None if it flattens everything."""
    try:
        return rect_around([transform.unapply(*corner) for corner in rect.corners])
    except ZeroDivisionError:
        return None


def placement(
    x: Any, y: Any, rotation: Any, scale_x: Any, scale_y: Any, skew_x: Any = 0.0, skew_y: Any = 0.0
) -> Affine:
    """translate . rotate clockwise . scale . skew, with angles in degrees."""
    maths: Any = math if isinstance(rotation, float) and math.isfinite(rotation + skew_x + skew_y) else np
    cos, sin = maths.cos(maths.radians(rotation)), maths.sin(maths.radians(rotation))
    skew = Affine(1.0, maths.tan(maths.radians(skew_y)), maths.tan(maths.radians(skew_x)), 1.0)
    return Affine(cos * scale_x, -sin * scale_x, sin * scale_y, cos * scale_y, x, y) @ skew
