"""Particles: the node that gives birth to them in time, and draws them as one batch."""

import math
import os
import weakref
from pathlib import Path
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from logic_proc.base import arguments, files
from logic_proc.base.geometry import Rect, rect_around
from logic_proc.base.interrupts import uninterrupted
from logic_proc.nodes.fields import fields, raise_flag
from logic_proc.particles import designer_plist, motion
from logic_proc.particles.births import Births
from logic_proc.particles.emitter import Emitter, EmitterKeywords, Space, particle_count
from logic_proc.particles.particle_table import Columns, ParticleTable
from logic_proc.particles.plane import Placing
from logic_proc.resources.texture import Filter, Texture, TextureSource, as_texture, resolved_filter
from logic_proc.store import changes
from logic_proc.store.process import pool, process, table
from shm.protocol import rows

_PREWARM_STEP = 1 / 60
_ROUNDING = 1e-6  # ten steps of 0.1 s at one a second must give a particle
_NEAR = 4096  # pixels from `_t2d_base` within which float32 is fine enough
_NONE_DEAD = np.zeros(0, np.intp)

_shared: weakref.WeakValueDictionary[str, Texture] = weakref.WeakValueDictionary()


def _soft_dot() -> Texture:
    texture = _shared.get("dot")
    if texture is None:
        steps = np.linspace(-1, 1, 64)
        pixels = np.full((64, 64, 4), 255.0)
        pixels[..., 3] *= (1 - steps**2 - steps[:, None] ** 2).clip(0) ** 2
        texture = _shared["dot"] = Texture.from_array(pixels, filter="linear")
    return texture


class Particles(Emitter):
    """An emitter and its particles. With no texture they are soft dots.

    `burst` particles are born at once; unless there is a `rate` too, they are the whole effect.
    In "world" space particles stay behind when the node moves; in "local" space they move with it.
    The keyword `start_radius` makes them orbit the emitter instead of flying from it.
    """

    _t2d_kind = rows.BATCH

    def __init__(
        self,
        texture: "TextureSource | None" = None,
        *,
        burst: int = 0,
        space: Space = "world",
        seed: int | None = None,
        **attributes: Unpack[EmitterKeywords],
    ) -> None:
        arguments.choice(space, "space", ("world", "local"))
        self._t2d_space, self._t2d_seed, self._t2d_first_burst = space, seed, particle_count(burst, "burst")
        self.t2d_motion = "radius" if "start_radius" in attributes | self._t2d_defaults else "gravity"
        self.texture = texture
        if texture is not None:
            self._t2d_start_size = float(self._t2d_texture.size[0])
        if burst and "rate" not in attributes | self._t2d_defaults:
            self._t2d_rate, self._t2d_duration = 0.0, 0.0
        self._t2d_particles = ParticleTable()
        self.restart()
        super().__init__(**attributes)  # type: ignore[misc]
        raise_flag(self, rows.SMOOTH)
        self.schedule(self._t2d_tick)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, filter: Filter | None = None, **keywords: Any) -> Self:
        """A Particle Designer plist. Any keyword of the constructor overrides what the file says."""
        path, filter = Path(os.path.abspath(path)), resolved_filter(filter)
        with files.loading(path):
            document = files.property_list(files.read(path))
            settings = designer_plist.read_settings(document)
            if "texture" not in keywords:
                settings["texture"] = designer_plist.read_texture(document, path, filter)
        return cls(**settings | keywords)

    @property
    def texture(self) -> Texture:
        return self._t2d_texture

    @texture.setter
    @uninterrupted
    def texture(self, value: "TextureSource | None") -> None:
        self._t2d_texture = _soft_dot() if value is None else as_texture(value)
        self.t2d_changed()

    @property
    def space(self) -> Space:
        return self._t2d_space

    @property
    def count(self) -> int:
        """How many particles are alive."""
        return self._t2d_particles.count

    @property
    def positions(self) -> NDArray[np.float64]:
        """A read-only (count, 2) copy of where the particles are, in their `space`."""
        points = (
            motion.places(self._t2d_particles).astype(complex) + self._t2d_base if self.count else np.zeros(0, complex)
        )
        points.flags.writeable = False
        return points.view(float).reshape(-1, 2)

    @property
    def done(self) -> bool:
        """Whether it has stopped emitting for good, and its last particle has died."""
        return not (self.count or self._t2d_waiting or self._t2d_seconds_left() > 0)

    @uninterrupted
    def burst(self, count: int) -> None:
        """Emit `count` particles at once, from where the node is now."""
        self._t2d_waiting += particle_count(count, "count")
        if self.t2d_parent is not None:  # else it does not know yet where it will be
            self._t2d_emit_waiting()

    def finish(self) -> None:
        """End the effect: no more particles stream out, and the living run their course."""
        self._t2d_elapsed = math.inf

    @uninterrupted
    def restart(self) -> None:
        """Remove all particles and begin again; with a seed, exactly as before."""
        self._t2d_particles.clear()
        self._t2d_random = np.random.default_rng(self._t2d_seed)
        self._t2d_waiting, self._t2d_elapsed, self._t2d_owed = self._t2d_first_burst, 0.0, 0.0
        self._t2d_base = 0j  # particles' origins are measured from here
        self._t2d_last_place, self._t2d_has_started = Placing(), False
        self._t2d_last_arrival: int | None = None  # a node that has been added anew has left no trail
        self.t2d_changed()

    def _t2d_stop_sharing(self) -> None:
        self._t2d_particles = ParticleTable()
        self.restart()
        self.schedule(self._t2d_tick)

    # Time

    def _t2d_seconds_left(self) -> float:
        if self._t2d_elapsed == math.inf:
            return 0.0
        return math.inf if self.duration is None else max(self.duration - self._t2d_elapsed, 0.0)

    def _t2d_placing(self) -> Placing:
        return Placing.of(self.t2d_world_transform()) if self._t2d_space == "world" else Placing()

    def _t2d_tick(self, dt: float) -> None:
        if not self._t2d_has_started:
            self._t2d_has_started = True
            steps = math.ceil(self.prewarm / _PREWARM_STEP)
            for _ in range(steps):
                self._t2d_advance(self.prewarm / steps)
        self._t2d_advance(float(dt))  # a numpy scalar would widen the columns
        if self.done and self.auto_remove:
            self.detach()

    def _t2d_advance(self, dt: float) -> None:
        self._t2d_emit_waiting()
        place, arrival = self._t2d_placing(), fields["arrival"][self.t2d_slot]
        travel = place.shift - self._t2d_last_place.shift if arrival == self._t2d_last_arrival else 0j
        self._t2d_last_place, self._t2d_last_arrival = place, arrival if place.is_usable else None
        gravity = complex(*self.gravity) * (place.scale if place.is_usable else 0)
        dead = motion.advance(self._t2d_particles, dt, gravity)

        # The stream is spread over the step, and along the way that the node went, so that it has no clumps.
        span = min(dt, self._t2d_seconds_left()) if self.emitting else 0.0
        self._t2d_elapsed += dt
        due, self._t2d_owed = divmod(self._t2d_owed + self.rate * span + _ROUNDING, 1.0)
        self._t2d_owed -= _ROUNDING
        born: Columns = {}
        if span and (count := min(int(due), self.max_particles - self.count + len(dead))) > 0:
            period = 1 / self.rate if count == due else span / count
            newest = dt - span + max(self._t2d_owed, 0.0) * period
            seconds = newest + np.arange(count - 1, -1, -1, dtype=np.float32) * period
            born = self._t2d_births(place, seconds, travel / dt)
        if self.count or born:
            self._t2d_particles.replace(dead, born)
            self.t2d_changed()

    def _t2d_emit_waiting(self) -> None:
        count, self._t2d_waiting = min(self._t2d_waiting, self.max_particles - self.count), 0
        if count > 0:
            self._t2d_particles.replace(
                _NONE_DEAD, self._t2d_births(self._t2d_placing(), np.zeros(count, np.float32), 0j)
            )
            self.t2d_changed()

    def _t2d_births(self, place: Placing, seconds: NDArray[Any], velocity: complex) -> Columns:
        if not place.is_usable:
            return {}
        if abs(place.shift - self._t2d_base) > _NEAR:
            if self.count:
                self._t2d_particles["origin"][:] += self._t2d_base - place.shift
            self._t2d_base = place.shift
        origins = (place.shift - self._t2d_base) - velocity * seconds
        return Births(self, self._t2d_random, place, seconds, origins).columns

    # Drawing

    def t2d_changed(self) -> None:
        self._t2d_drawn_at: Placing | None = None
        changes.flush_at_next_step(self)

    def _t2d_elements(self, place: Placing) -> dict[int, NDArray[Any]]:
        """The batch's columns. The renderer applies the node's transform, so world space undoes it here."""
        particles, (width, height) = self._t2d_particles, self._t2d_texture.size
        points = motion.places(particles)
        if shift := self._t2d_base - place.shift:
            points += shift
        rotations = motion.current(particles, "rotation")
        if place.rotation:
            rotations -= place.rotation
        if place.determinant < 0:
            rotations *= -1
        along = abs(place.x_axis)
        tall = 1 / width if self.aspect is None else self.aspect / height
        sizes, scales = motion.current(particles, "size"), np.empty((particles.count, 2), np.float32)
        np.multiply(sizes, 1 / (width * along), out=scales[:, 0])
        np.multiply(sizes, tall * along / place.determinant, out=scales[:, 1])
        return {
            rows.POSITIONS: place.inverse().vectors(points).view(np.float32).reshape(-1, 2),
            rows.ROTATIONS: rotations,
            rows.SCALES: scales,
            rows.COLORS: motion.colors(particles),
            rows.FRAMES: np.full(particles.count, self._t2d_texture.t2d_id, np.uint32),
        }

    def t2d_flush(self) -> bool:
        place = self._t2d_placing()
        if place != self._t2d_drawn_at:
            self._t2d_drawn_at = place
            shown = self.count if place.is_usable else 0
            pool.resize(self.t2d_slot, shown)
            if shown:
                pool.write(self.t2d_slot, self._t2d_elements(place))
            if shown and process.collecting.interpolates:
                if self._t2d_space == "world" and self._t2d_was_carried_off():
                    self._t2d_particles.jumps[:] += 1
                pool.write(self.t2d_slot, {rows.JUMPS: self._t2d_particles.jumps})
        return self.count > 0  # even while paused, a move of the node must leave them behind

    def _t2d_was_carried_off(self) -> bool:
        """When an ancestor jumps, the particles stay by jumping back, and blending that would streak."""
        node = self.t2d_parent
        while node is not None and not table.jumped[node.t2d_slot]:
            node = node.t2d_parent
        return node is not None

    def t2d_local_bounds(self) -> Rect | None:
        place = self._t2d_placing()
        if not (self.count and place.is_usable):
            return None
        elements = self._t2d_elements(place)
        box = self._t2d_anchored(*(np.abs(elements[rows.SCALES]).max(axis=0) * self._t2d_texture.size).tolist())
        return rect_around(elements[rows.POSITIONS], max(corner.length for corner in box.corners))
