"""Transforms of points held as complex numbers, which numpy turns and scales in one contiguous pass."""

import cmath
import math
from typing import Any, NamedTuple

import numpy as np

from logic_proc.base.geometry import Affine


class Placing(NamedTuple):
    """z -> turn z + stretch conj(z) + shift. `stretch` is zero unless it mirrors, skews or scales unevenly."""

    turn: complex = 1
    stretch: complex = 0
    shift: complex = 0

    @staticmethod
    def of(transform: Affine) -> "Placing":
        a, b, c, d, x, y = transform
        return Placing(complex(a + d, b - c) / 2, complex(a - d, b + c) / 2, complex(x, y))

    @property
    def determinant(self) -> float:
        return (abs(self.turn) - abs(self.stretch)) * (abs(self.turn) + abs(self.stretch))

    @property
    def is_mirrored(self) -> bool:
        return self.determinant < 0

    def picked(self, which: Any) -> "Placing":
        """It is the same for every particle."""
        return self

    @property
    def scale(self) -> float:
        return math.sqrt(abs(self.determinant))

    @property
    def x_axis(self) -> complex:
        return self.turn + self.stretch

    @property
    def rotation(self) -> float:
        """Of the x axis, in clockwise degrees."""
        return -math.degrees(cmath.phase(self.x_axis))

    @property
    def upright_rotation(self) -> float:
        """The rotation of an unmirrored picture whose top points along the y axis."""
        return -math.degrees(cmath.phase(self.turn - self.stretch))

    @property
    def is_usable(self) -> bool:
        """Whether it is finite, and can be undone in float32."""
        return 1e-20 < abs(self.determinant) < 1e20 and abs(self.shift) < 1e30

    def inverse(self) -> "Placing":
        """The linear part, undone."""
        return Placing(self.turn.conjugate() / self.determinant, -self.stretch / self.determinant)

    def vectors(self, values: Any) -> Any:
        """The linear part applied to `values`, which it may overwrite."""
        if self.stretch:
            return values * self.turn + values.conjugate() * self.stretch
        if self.turn != 1:
            values *= self.turn
        return values


class Placings(NamedTuple):
    """The linear part of a Placing for each particle, none of which has a `stretch`."""

    turn: Any
    scale: Any
    rotation: Any
    stretch: complex = 0
    is_mirrored: bool = False

    @staticmethod
    def of(turns: Any) -> "Placings":
        turns = turns.astype(np.complex64)
        return Placings(turns, abs(turns), -np.angle(turns, deg=True))

    def picked(self, which: Any) -> "Placings":
        return Placings(self.turn[which], self.scale[which], self.rotation[which])

    @property
    def determinant(self) -> Any:
        return self.scale * self.scale

    @property
    def x_axis(self) -> Any:
        return self.turn

    @property
    def upright_rotation(self) -> Any:
        return self.rotation

    def inverse(self) -> "Placings":
        shrunk = 1 / self.scale
        return Placings(self.turn.conjugate() * shrunk * shrunk, shrunk, -self.rotation)

    def vectors(self, values: Any) -> Any:
        values *= self.turn
        return values
