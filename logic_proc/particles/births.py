"""New particles: each one's values, sampled from the emitter's settings.

| column                       | holds                                                              |
| ---------------------------- | ------------------------------------------------------------------ |
| age, ageing                  | the fraction of its life that has passed, and that passes a second |
| origin                       | where the emitter was                                              |
| size, rotation, color        | the value at birth; `*_change` is what a whole life adds           |
| offset, velocity, pull       | gravity: measured from the origin; `pull` is radial + i tangential |
| angle, radius, turn, stretch | radius: the orbit, and the emitter's Placing at birth              |

Points and vectors are complex64. A colour is four 16-bit lanes of one integer, in 256ths.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.particles.emitter import Emitter, Span
from logic_proc.particles.particle_table import Columns
from logic_proc.particles.plane import Placing, Placings

_SHORTEST_LIFE = 1e-6

# All that decides how a particle is born, moves and looks.
SETTINGS = (
    *("t2d_motion", "lifespan", "angle", "spread", "start_size", "end_size", "aspect", "start_rotation"),
    *("end_rotation", "start_color", "end_color", "start_color_variance", "end_color_variance", "speed", "gravity"),
    *("radial_acceleration", "tangential_acceleration", "face_direction", "start_radius", "end_radius", "orbit_speed"),
)


def unit_vectors(radians: NDArray[Any]) -> NDArray[np.complex64]:
    vectors = np.empty(len(radians), np.complex64)
    vectors.real, vectors.imag = np.cos(radians), np.sin(radians)
    return vectors


class Births:
    """Particles born `seconds` ago, to an emitter that lay at `origins` and was otherwise placed as `place`."""

    def __init__(
        self,
        emitter: Emitter,
        random: np.random.Generator,
        place: Placing | Placings,
        seconds: NDArray[Any],
        origins: NDArray[Any],
    ) -> None:
        self._emitter, self._random, self._count = emitter, random, len(seconds)
        lifespans = self._draw(emitter.lifespan)
        lives = self.lives = lifespans > np.maximum(seconds, _SHORTEST_LIFE)
        place = self._place = place.picked(lives)
        self._seconds, self._lifespans = seconds[lives], lifespans[lives]
        self._count = len(self._seconds)
        self.columns: Columns = {
            "age": self._seconds / self._lifespans,
            "ageing": 1 / self._lifespans,
            "origin": origins[lives],
        }
        self._add_course("size", emitter.start_size, emitter.end_size, place.scale, least=0)
        # In a mirror, things spin the other way.
        self._add_course("rotation", emitter.start_rotation, emitter.end_rotation, -1.0 if place.is_mirrored else 1.0)
        self._add_colors()
        (self._add_orbits if emitter.t2d_motion == "radius" else self._add_flights)(
            np.radians(self._draw(emitter.angle))
        )

    def _draw(self, span: Span) -> NDArray[Any]:
        if not isinstance(span, tuple):
            return np.full(self._count, span, np.float32)
        return self._random.random(self._count, np.float32) * (span[1] - span[0]) + span[0]

    def _draw_vectors(self, x: Span, y: Span) -> NDArray[np.complex64]:
        vectors = np.empty(self._count, np.complex64)
        vectors.real, vectors.imag = self._draw(x), self._draw(y)
        return vectors

    def _add_course(self, name: str, start: Span, end: Span | None, factor: float, least: float = -np.inf) -> None:
        first = self.columns[name] = np.maximum(self._draw(start), least) * factor
        if end is not None:
            self.columns[f"{name}_change"] = np.maximum(self._draw(end), least) * factor - first

    def _draw_colors(self, color: tuple[int, ...], variance: tuple[int, ...]) -> NDArray[np.uint16]:
        if not any(variance):
            return np.array([color], np.uint16).repeat(self._count, axis=0)
        strays = (self._random.random((self._count, 4), np.float32) * 2 - 1) * variance
        return np.rint(strays + color).clip(0, 255).astype(np.uint16)

    def _add_colors(self) -> None:
        emitter = self._emitter
        start = self._draw_colors(emitter.start_color, emitter.start_color_variance)
        if emitter.end_color is None:
            end = start.copy()
            end[:, 3] = 0
        else:
            end = self._draw_colors(emitter.end_color, emitter.end_color_variance)
        # A lane that falls borrows from the next, and pays it back when the change is added to the colour.
        self.columns["color_change"] = end.view(np.int64)[:, 0] - start.view(np.int64)[:, 0]
        self.columns["color"] = (start * 256 + 128).view(np.int64)[:, 0]

    def _draw_spread(self) -> NDArray[np.complex64]:
        x, y = self._emitter.spread
        return self._place.vectors(self._draw_vectors(x and (-x, x), y and (-y, y)))  # type: ignore[no-any-return]

    def _add_flights(self, angles: NDArray[Any]) -> None:
        emitter, place, columns = self._emitter, self._place, self.columns
        directions = place.vectors(unit_vectors(angles))
        columns["rotation"] += -np.angle(directions, deg=True) if emitter.face_direction else place.upright_rotation
        velocities = directions * self._draw(emitter.speed) + complex(*emitter.gravity) * place.scale * self._seconds
        columns["velocity"], columns["offset"] = velocities, self._draw_spread() + velocities * self._seconds
        if emitter.radial_acceleration or emitter.tangential_acceleration:
            pulls = self._draw_vectors(emitter.radial_acceleration, emitter.tangential_acceleration) * place.scale
            columns["pull"] = pulls.conjugate() if place.is_mirrored else pulls

    def _add_orbits(self, angles: NDArray[Any]) -> None:
        emitter, place, columns = self._emitter, self._place, self.columns
        columns["rotation"] += place.upright_rotation
        columns["origin"] += self._draw_spread()
        columns["angle"] = angles
        columns["angle_change"] = np.radians(self._draw(emitter.orbit_speed)) * self._lifespans
        columns["turn"] = np.full(self._count, place.turn, np.complex64)
        if place.stretch:
            columns["stretch"] = np.full(self._count, place.stretch, np.complex64)
        self._add_course("radius", emitter.start_radius, emitter.end_radius, 1)
