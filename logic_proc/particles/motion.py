"""How particles move, and how they look at their age. `births` explains the columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.particles.births import unit_vectors
from logic_proc.particles.particle_table import Swarm


def advance(swarm: Swarm, dt: float, gravity: complex) -> NDArray[np.intp]:
    """Move on by `dt`, velocity before position. Returns the rows that have died."""
    if not swarm.count:
        return np.zeros(0, np.intp)
    ages = swarm["age"]
    ages += swarm["ageing"] * dt
    if "velocity" in swarm:
        offsets, velocities = swarm["offset"], swarm["velocity"]
        if gravity:
            velocities += gravity * dt
        if "pull" in swarm:
            pushes = offsets * swarm["pull"]
            pushes *= dt / np.maximum(np.abs(offsets), 1e-12)
            velocities += pushes
        offsets += (velocities.view(np.float32) * dt).view(np.complex64)
    return (ages >= 1).nonzero()[0]


def current(swarm: Swarm, name: str) -> NDArray[Any]:
    """A new array of a quantity that changes evenly over a life."""
    if f"{name}_change" not in swarm:
        return swarm[name].copy()
    values: NDArray[Any] = swarm[f"{name}_change"] * swarm["age"]
    values += swarm[name]
    return values


def places(swarm: Swarm) -> NDArray[Any]:
    """A new array of where the particles are."""
    if "offset" in swarm:
        return swarm["origin"] + swarm["offset"]  # type: ignore[no-any-return]
    orbits = unit_vectors(current(swarm, "angle"))
    orbits *= current(swarm, "radius")
    points: NDArray[Any] = orbits * swarm["turn"]
    if "stretch" in swarm:
        points += orbits.conjugate() * swarm["stretch"]
    points += swarm["origin"]
    return points


def colors(swarm: Swarm) -> NDArray[np.uint8]:
    """All four channels in one multiplication and one addition."""
    lanes: NDArray[np.int64] = (swarm["age"] * 256).astype(np.int64)
    lanes *= swarm["color_change"]
    lanes += swarm["color"]
    lanes >>= 8
    return lanes.view(np.uint16).astype(np.uint8).reshape(-1, 4)
