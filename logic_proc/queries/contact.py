"""The narrow phase: whether two areas overlap. Each is a parallelogram or an ellipse. Touching is not overlapping."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.geometry import Affine
from logic_proc.nodes.area import Area
from logic_proc.queries.placing import pick

_BISECTIONS = 48


def in_contact(first: Area, second: Area) -> NDArray[np.bool_]:
    """Pair by pair."""
    result = np.zeros(len(first.is_round), bool)
    for which, test, one, other in (
        (~first.is_round & ~second.is_round, _two_parallelograms, first, second),
        (first.is_round & ~second.is_round, _ellipse_and_parallelogram, first, second),
        (~first.is_round & second.is_round, _ellipse_and_parallelogram, second, first),
        (first.is_round & second.is_round, _two_ellipses, first, second),
    ):
        if which.all():
            return test(one.frame, other.frame)
        if which.any():
            result[which] = test(pick(one.frame, which), pick(other.frame, which))
    return result


def _seen_from(frame: Affine, other: Affine) -> tuple[Affine, Any]:
    """`other` in the space where `frame` is an upright square or a circle about the origin, and that one's radius.

    Nothing is divided, so shapes that only touch at whole numbers compare as exactly equal.
    """
    a, b, c, d, x, y = frame
    return Affine(d, -b, -c, a) @ other._replace(tx=other.tx - x, ty=other.ty - y), abs(a * d - b * c)


def _two_parallelograms(one: Affine, other: Affine) -> NDArray[np.bool_]:
    """They overlap unless a side of one of them parts them."""
    views = _seen_from(one, other), _seen_from(other, one)
    unparted = [(abs(x) < r + abs(a) + abs(c)) & (abs(y) < r + abs(b) + abs(d)) for (a, b, c, d, x, y), r in views]
    return np.asarray(unparted[0] & unparted[1])


def _ellipse_and_parallelogram(ellipse: Affine, parallelogram: Affine) -> NDArray[np.bool_]:
    seen, radius = _seen_from(ellipse, parallelogram)
    a, b, c, d, x, y = seen
    result = Area(seen).contains(0.0, 0.0)
    for (along_x, along_y), (out_x, out_y) in (((a, b), (c, d)), ((c, d), (a, b))):
        for middle_x, middle_y in ((x + out_x, y + out_y), (x - out_x, y - out_y)):
            nearest = (-(middle_x * along_x + middle_y * along_y) / (along_x**2 + along_y**2)).clip(-1, 1)
            result |= (middle_x + nearest * along_x) ** 2 + (middle_y + nearest * along_y) ** 2 < radius**2
    return np.asarray(result)


def _two_ellipses(one: Affine, other: Affine) -> NDArray[np.bool_]:
    (a, b, c, d, x, y), radius = _seen_from(one, other)
    turning, mirroring = np.hypot(a + d, b - c) / 2, np.hypot(a - d, b + c) / 2
    major, minor, distance = turning + mirroring, abs(turning - mirroring), np.hypot(x, y)
    result = distance < radius + minor
    unsure = ~result & (distance < radius + major)  # never so for two circles
    if unsure.any():
        angle = (np.arctan2(b - c, a + d) + np.arctan2(b + c, a - d)) / 2  # of the major axis
        along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        result[unsure] = (
            _distance_to_ellipse(*(each[unsure] for each in (along, across, major, minor))) < radius[unsure]
        )
    return np.asarray(result)


def _distance_to_ellipse(x: Any, y: Any, wide: Any, high: Any) -> Any:
    """The nearest point is (x w² / (w² + t), y h² / (h² + t)) for the t >= 0 that puts it on the outline."""
    low, top = np.zeros_like(x), np.hypot(x * wide, y * high)
    for _ in range(_BISECTIONS):
        t = (low + top) / 2
        outside = np.hypot(x * wide / (wide**2 + t), y * high / (high**2 + t)) > 1
        low, top = np.where(outside, t, low), np.where(outside, top, t)
    return np.hypot(x * top / (wide**2 + top), y * top / (high**2 + top))
