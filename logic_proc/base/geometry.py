"""Points, rectangles and affine transforms."""

import math
import numbers
import operator
from collections.abc import Callable, Mapping, Sequence, Set
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike, NDArray

Point: TypeAlias = Sequence[float] | NDArray[Any]

_NO_ARITHMETIC = "a Rect has no arithmetic; use its moved(), inflated() or union()"
_PLAIN_NUMBERS = frozenset([float, int])
_FEW_POINTS = 32  # for which plain Python is quicker than numpy
_new = tuple.__new__  # skips the named tuple's own constructor, which takes longer than the arithmetic


def _is_number(value: Any) -> bool:
    if type(value) in _PLAIN_NUMBERS:
        return True
    return value.ndim == 0 if isinstance(value, ndarray | np.generic) else isinstance(value, numbers.Real)


def _two_numbers(value: Any) -> tuple[Any, Any]:
    try:
        x, y = value
        if type(value) is tuple and type(x) in _PLAIN_NUMBERS and type(y) in _PLAIN_NUMBERS:
            return value
        if _is_number(x) and _is_number(y) and not isinstance(value, Set | Mapping | bytes):
            return x, y
    except (TypeError, ValueError):
        pass
    # Raised, as NotImplemented would let Python fall back on joining or repeating the tuple.
    raise TypeError(f"a pair of numbers is needed here, not {value!r}")


def _number_or_pair(value: Any) -> tuple[Any, Any]:
    return (value, value) if _is_number(value) else _two_numbers(value)


class Vec2(NamedTuple):
    """An immutable point or direction. Arithmetic works on it axis by axis, also with plain pairs."""

    x: float
    y: float

    def __add__(self, other: Point) -> "Vec2":  # type: ignore[override]
        if isinstance(other, ndarray) and other.ndim > 1:  # many points: numpy does it
            return NotImplemented
        x, y = other if type(other) is Vec2 else _two_numbers(other)
        return _new(Vec2, (self.x + x, self.y + y))

    def __radd__(self, other: Point) -> "Vec2":
        return self + other

    def __sub__(self, other: Point) -> "Vec2":
        if isinstance(other, ndarray) and other.ndim > 1:
            return NotImplemented
        x, y = other if type(other) is Vec2 else _two_numbers(other)
        return _new(Vec2, (self.x - x, self.y - y))

    def __rsub__(self, other: Point) -> "Vec2":
        return -(self - other)

    def __mul__(self, factor: float | Point) -> "Vec2":  # type: ignore[override]
        if type(factor) is float or type(factor) is int:
            return _new(Vec2, (self.x * factor, self.y * factor))
        return self._each_axis(operator.mul, factor)

    def __rmul__(self, factor: float | Point) -> "Vec2":  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float | Point) -> "Vec2":
        if type(divisor) is float or type(divisor) is int:
            return _new(Vec2, (self.x / divisor, self.y / divisor))
        return self._each_axis(operator.truediv, divisor)

    def __rtruediv__(self, dividend: float | Point) -> "Vec2":
        return self._each_axis(lambda own, other: other / own, dividend)

    def __floordiv__(self, divisor: float | Point) -> "Vec2":
        return self._each_axis(operator.floordiv, divisor)

    def __rfloordiv__(self, dividend: float | Point) -> "Vec2":
        return self._each_axis(lambda own, other: other // own, dividend)

    def __mod__(self, divisor: float | Point) -> "Vec2":
        return self._each_axis(operator.mod, divisor)

    def __rmod__(self, dividend: float | Point) -> "Vec2":
        return self._each_axis(lambda own, other: other % own, dividend)

    def __neg__(self) -> "Vec2":
        return Vec2(-self.x, -self.y)

    def _each_axis(self, operation: Callable[[Any, Any], Any], other: Any) -> "Vec2":
        if isinstance(other, ndarray) and other.ndim > 1:
            return operation(np.array(self), other)  # type: ignore[no-any-return]
        x, y = _number_or_pair(other)
        return Vec2(operation(self.x, x), operation(self.y, y))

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

    def distance_to(self, point: Point) -> float:
        return math.dist(self, point)

    def dot(self, other: Point) -> float:
        x, y = other
        return self.x * x + self.y * y

    def cross(self, other: Point) -> float:
        """Above zero if `other` points to the left of this direction."""
        x, y = other
        return self.x * y - self.y * x

    def lerp(self, goal: Point, fraction: float) -> "Vec2":
        """This point at 0 and `goal` at 1. Other fractions go on along the same line."""
        end = Vec2(*_two_numbers(goal))
        return end if fraction == 1 else self + (end - self) * fraction

    def reflected(self, normal: Point) -> "Vec2":
        """This direction after a bounce off a surface. The surface's `normal` may have any length."""
        unit = Vec2(*_two_numbers(normal)).normalized()
        return self - unit * (2 * self.dot(unit))

    def limited(self, length: float) -> "Vec2":
        """This direction, no longer than `length`."""
        if not length >= 0:
            raise ValueError(f"length must be zero or more, not {length!r}")
        return self if self.length <= length else self.normalized() * length

    def moved_toward(self, goal: Point, distance: float) -> "Vec2":
        """`distance` nearer to `goal`, and never past it."""
        end = Vec2(*_two_numbers(goal))
        return end if self.distance_to(end) <= distance else self + (end - self).normalized() * distance


class Rect(NamedTuple):
    """An upright rectangle, from its bottom left."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def from_center(cls, center: Point, size: float | Point) -> "Rect":
        (x, y), (width, height) = _two_numbers(center), _number_or_pair(size)
        return cls(x - width / 2, y - height / 2, width, height)

    # A tuple would be joined or repeated by these.

    def __add__(self, other: object) -> NoReturn:
        raise TypeError(_NO_ARITHMETIC)

    def __radd__(self, other: object) -> NoReturn:
        raise TypeError(_NO_ARITHMETIC)

    def __mul__(self, other: object) -> NoReturn:
        raise TypeError(_NO_ARITHMETIC)

    def __rmul__(self, other: object) -> NoReturn:
        raise TypeError(_NO_ARITHMETIC)

    @property
    def size(self) -> Vec2:
        return Vec2(self.width, self.height)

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
        left, bottom, width, height = self
        return [_new(Vec2, (x, y)) for y in (bottom, bottom + height) for x in (left, left + width)]

    def contains(self, point: Point) -> bool:
        return bool(self.x <= point[0] <= self.right and self.y <= point[1] <= self.top)

    def overlaps(self, other: Sequence[float]) -> bool:
        x, y, width, height = other
        return self.x < x + width and x < self.right and self.y < y + height and y < self.top

    def moved(self, offset: Point) -> "Rect":
        x, y = _two_numbers(offset)
        return Rect(self.x + x, self.y + y, self.width, self.height)

    def inflated(self, amount: float | Point) -> "Rect":
        """Wider and higher by `amount` in all, about the same centre. It shrinks no further than to nothing."""
        wider, higher = _number_or_pair(amount)
        wider, higher = max(wider, -self.width), max(higher, -self.height)
        return Rect(self.x - wider / 2, self.y - higher / 2, self.width + wider, self.height + higher)

    def union(self, other: Sequence[float]) -> "Rect":
        """The smallest rectangle that holds both."""
        other = Rect(*other)
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Rect(x, y, max(self.right, other.right) - x, max(self.top, other.top) - y)

    def intersection(self, other: Sequence[float]) -> "Rect | None":
        """What both cover, or None unless they overlap."""
        other = Rect(*other)
        x, y = max(self.x, other.x), max(self.y, other.y)
        shared = Rect(x, y, min(self.right, other.right) - x, min(self.top, other.top) - y)
        return shared if self.overlaps(other) else None

    def clamped(self, bounds: Sequence[float]) -> "Rect":
        """Moved as little as puts it inside `bounds`; along an axis where it is too large, centred on them."""
        corners = Rect(*bounds).moved(-self.size / 2).inflated(-self.size)  # where its bottom left may be
        return Rect(*corners.nearest_point((self.x, self.y)), self.width, self.height)

    def nearest_point(self, point: Point) -> Vec2:
        """`point`, moved as little as puts it inside."""
        x, y = _two_numbers(point)
        return Vec2(min(max(x, self.x), self.right), min(max(y, self.y), self.top))


def rect_around(points: ArrayLike, margin: Any = 0.0) -> Rect | None:
    """The smallest rectangle that holds the finite points, or None if there are none."""
    is_few = isinstance(points, list) and 0 < len(points) <= _FEW_POINTS and isinstance(points[0], tuple)
    if is_few and isinstance(margin, float | int):
        xs, ys = zip(*points, strict=True)  # type: ignore[misc]
        if math.isfinite(sum(xs) + sum(ys)):
            left, bottom = float(min(xs) - margin), float(min(ys) - margin)
            return Rect(left, bottom, float(max(xs) + margin) - left, float(max(ys) + margin) - bottom)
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
        a, b, c, d, tx, ty = self
        e, f, g, h, x, y = inner
        return _new(
            Affine, (a * e + c * f, b * e + d * f, a * g + c * h, b * g + d * h, a * x + c * y + tx, b * x + d * y + ty)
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
    radians = rotation * (math.pi / 180)
    cos, sin = maths.cos(radians), maths.sin(radians)
    placed = _new(Affine, (cos * scale_x, -sin * scale_x, sin * scale_y, cos * scale_y, x, y))
    if isinstance(skew_x, float) and isinstance(skew_y, float) and not (skew_x or skew_y):
        return placed
    return placed @ Affine(1.0, maths.tan(maths.radians(skew_y)), maths.tan(maths.radians(skew_x)), 1.0)
