"""The narrow phase: whether two areas overlap. Touching is not overlapping."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.geometry import Affine
from logic_proc.nodes.area import Area
from logic_proc.queries.bodies import Bodies, Indices
from logic_proc.queries.placing import pick

_BISECTIONS = 48
_ROUNDING = 1e-12  # of a coordinate: cutting a polygon into triangles moves its sides by less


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


def bodies_in_contact(first: Bodies, left: Indices, second: Bodies, right: Indices) -> NDArray[np.bool_]:
    """Pair by pair. A triangle is tested only once the parallelogram that it is half of has passed."""
    hits = in_contact(first.areas(left), second.areas(right))
    if first.is_half is None and second.is_half is None:
        return hits
    unsure = (hits & (first.halves(left) | second.halves(right))).nonzero()[0]
    left, right = left[unsure], right[unsure]
    one, other = _corners(first, left), _corners(second, right)
    exact = _unparted(one, other) & _unparted(other, one)
    for (frames, is_round), corners in (first.areas(left), other), (second.areas(right), one):
        if is_round.any():
            exact[is_round] = _disc_and_polygon(np.array(frames.unapply(*corners))[..., is_round])
    hits[unsure] = exact
    return hits


def _corners(found: Bodies, which: Indices) -> NDArray[np.float64]:
    """(2, 4, n). A triangle has one of its corners twice."""
    up = np.array([[-1], [-1], [1], [1]]).repeat(len(which), axis=1)
    up[2, found.halves(which)] = -1
    return np.array(found.areas(which).frame.apply(np.array([[-1], [1], [1], [-1]]), up))


def _unparted(one: NDArray[np.float64], other: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether no side of `one` parts the two."""
    (x, y), spare = np.roll(one, -1, axis=1) - one, _ROUNDING * abs(one).max(axis=(0, 1))
    ours, theirs = (y[:, None] * each[0] - x[:, None] * each[1] for each in (one, other))
    shared = np.minimum(ours.max(axis=1) - theirs.min(axis=1), theirs.max(axis=1) - ours.min(axis=1))
    return np.asarray(((shared > spare * np.hypot(x, y)) | ((x == 0) & (y == 0))).all(axis=0))


def _disc_and_polygon(corners: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The disc is that of radius 1 about the origin."""
    sides = np.roll(corners, -1, axis=1) - corners
    turns = corners[0] * sides[1] - corners[1] * sides[0]
    along = (-(corners * sides).sum(axis=0) / (sides**2).sum(axis=0).clip(min=1e-300)).clip(0, 1)
    is_near = (((corners + along * sides) ** 2).sum(axis=0) < 1 - _ROUNDING).any(axis=0)
    return np.asarray(is_near | (turns >= 0).all(axis=0) | (turns <= 0).all(axis=0))
