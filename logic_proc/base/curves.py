"""Curves as points that lie close enough together to look smooth."""

import math

import numpy as np

from logic_proc.base.geometry import Point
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
