"""Curves as points that lie close enough together to look smooth."""

import math

import numpy as np
from numpy.typing import ArrayLike

from logic_proc.base import arguments
from logic_proc.base.geometry import Point, Rect
from logic_proc.base.outlines import Points

# How far a chord may stray from its curve, in the curve's units.
_TOLERANCE = 0.02
# The least serves a curve that is small in its own units, and meant to be zoomed.
_LEAST_CHORDS_A_TURN, _MOST_CHORDS = 96, 2048


def arc_points(center: Point, radii: Point, start: float, end: float) -> Points:
    """Along an upright ellipse, between two angles in clockwise degrees from the right. At most one full turn."""
    sweep = math.radians(min(max(end - start, -360), 360))
    a_turn = min(max(math.pi * math.sqrt(max(radii) / (2 * _TOLERANCE)), _LEAST_CHORDS_A_TURN), _MOST_CHORDS)
    chords = max(math.ceil(a_turn * abs(sweep) / math.tau), 1)
    turned = np.exp(-1j * (math.radians(start) + np.arange(chords + 1) * (sweep / chords)))
    return np.asarray(turned.view(np.float64).reshape(-1, 2) * radii + center)


def box_points(box: Rect, corner: float) -> Points:
    """Once round a box with corners of this radius, clockwise from the left end of its top side."""
    radius = min(corner, box.width / 2, box.height / 2)
    left, bottom, right, top = box.left + radius, box.bottom + radius, box.right - radius, box.top - radius
    centers = (right, top), (right, bottom), (left, bottom), (left, top)
    turns = [
        arc_points(center, (radius, radius), 90 * at - 90, 90 * at) if radius else np.array([center])
        for at, center in enumerate(centers)
    ]
    return np.concatenate([turns[-1][-1:], *turns])


def bezier(points: ArrayLike, *, degree: int = 3) -> Points:
    """The points of a Bézier path, for a Polyline or a Polygon.

    `points` are its start, then for each curve the control points and the end: two controls, or one with `degree=2`.
    """
    controls = arguments.points(points, "points")
    if degree not in (2, 3):
        raise ValueError(f"degree must be 2 or 3, not {degree!r}")
    if len(controls) <= degree or (len(controls) - 1) % degree:
        raise ValueError(
            f"a path of degree {degree} takes a start and {degree} points a curve, not {len(controls)} in all"
        )
    curves = np.stack([controls[at : len(controls) - degree + at : degree] for at in range(degree + 1)])
    # Wang's bound on the chords that keep a curve within the tolerance.
    bend = np.linalg.norm(np.diff(curves, 2, axis=0), axis=-1).max(axis=0)
    needed = np.sqrt(degree * (degree - 1) * bend / (8 * _TOLERANCE))
    chords = np.ceil(needed.clip(_LEAST_CHORDS_A_TURN / 4, _MOST_CHORDS)).astype(np.intp)
    fractions = np.concatenate([np.arange(count) / count for count in chords])[:, None]
    curves = curves.repeat(chords, axis=1)
    for _ in range(degree):  # de Casteljau's rule
        curves = curves[:-1] + np.diff(curves, axis=0) * fractions
    return np.concatenate([curves[0], controls[-1:]])
