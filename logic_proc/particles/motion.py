"""How particles move, and how they look at their age. `births` explains the columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.particles.births import unit_vectors
from logic_proc.particles.particle_table import ParticleTable


def advance(particles: ParticleTable, dt: float, gravity: complex) -> NDArray[np.intp]:
    """Move on by `dt`, velocity before position. Returns the rows that have died."""
    if not particles.count:
        return np.zeros(0, np.intp)
    ages = particles["age"]
    ages += particles["ageing"] * dt
    if "velocity" in particles:
        offsets, velocities = particles["offset"], particles["velocity"]
        if gravity:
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
