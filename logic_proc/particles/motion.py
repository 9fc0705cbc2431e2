"""How particles move, and how they look at their age. `births` explains the columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.particles.births import unit_vectors
from logic_proc.particles.particle_table import ParticleTable
from logic_proc.particles.plane import Placing, Placings
from logic_proc.resources.texture import Texture
from shm.protocol import rows


def _is_some(value: Any) -> bool:
    return isinstance(value, np.ndarray) or bool(value)


def advance(particles: ParticleTable, dt: float, gravity: Any) -> NDArray[np.intp]:
    """Move on by `dt`, velocity before position, with one `gravity` or one each. Returns the rows that died."""
    if not particles.count:
        return np.zeros(0, np.intp)
    ages = particles["age"]
    ages += particles["ageing"] * dt
    if "velocity" in particles:
        offsets, velocities = particles["offset"], particles["velocity"]
        if _is_some(gravity):
            velocities += gravity * dt
        if "pull" in particles:
            pushes = offsets * particles["pull"]
            pushes *= dt / np.maximum(np.abs(offsets), 1e-12)
            velocities += pushes
        offsets += (velocities.view(np.float32) * dt).view(np.complex64)
    return (ages >= 1).nonzero()[0]


def current(particles: ParticleTable, name: str) -> NDArray[Any]:
    """A new array of a quantity that changes evenly over a life."""
    if f"{name}_change" not in particles:
        return particles[name].copy()
    values: NDArray[Any] = particles[f"{name}_change"] * particles["age"]
    values += particles[name]
    return values


def places(particles: ParticleTable) -> NDArray[Any]:
    """A new array of where the particles are."""
    if "offset" in particles:
        return particles["origin"] + particles["offset"]  # type: ignore[no-any-return]
    orbits = unit_vectors(current(particles, "angle"))
    orbits *= current(particles, "radius")
    points: NDArray[Any] = orbits * particles["turn"]
    if "stretch" in particles:
        points += orbits.conjugate() * particles["stretch"]
    points += particles["origin"]
    return points


def colors(particles: ParticleTable) -> NDArray[np.uint8]:
    """All four channels in one multiplication and one addition."""
    lanes: NDArray[np.int64] = (particles["age"] * 256).astype(np.int64)
    lanes *= particles["color_change"]
    lanes += particles["color"]
    lanes >>= 8
    return lanes.view(np.uint16).astype(np.uint8).reshape(-1, 4)


def elements(
    particles: ParticleTable, shift: complex, place: Placing | Placings, texture: Texture, aspect: float | None
) -> dict[int, NDArray[Any]]:
    """The batch's columns. The renderer applies the node's transform, so world space undoes it here."""
    width, height = texture.size
    points = places(particles)
    if shift:
        points += shift
    rotations = current(particles, "rotation")
    if _is_some(place.rotation):
        rotations -= place.rotation
    if place.is_mirrored:
        rotations *= -1
    along = abs(place.x_axis)
    tall = 1 / width if aspect is None else aspect / height
    sizes, scales = current(particles, "size"), np.empty((particles.count, 2), np.float32)
    np.multiply(sizes, 1 / (width * along), out=scales[:, 0])
    np.multiply(sizes, tall * along / place.determinant, out=scales[:, 1])
    return {
        rows.POSITIONS: place.inverse().vectors(points).view(np.float32).reshape(-1, 2),
        rows.ROTATIONS: rotations,
        rows.SCALES: scales,
        rows.COLORS: colors(particles),
        rows.FRAMES: np.full(particles.count, texture.t2d_id, np.uint32),
    }
