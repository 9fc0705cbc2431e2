"""Particles: the node that gives birth to them in time, and draws them as one batch."""

import cmath
import math
import os
import weakref
from pathlib import Path
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from logic_proc.base import arguments, files
from logic_proc.base.geometry import Rect, rect_around
from logic_proc.base.interrupts import Uninterrupted, uninterrupted
from logic_proc.nodes.fields import columns, raise_flag
from logic_proc.particles import designer_plist, motion
from logic_proc.particles.births import Births
from logic_proc.particles.emitter import Emitter, EmitterKeywords, Space, particle_count
from logic_proc.particles.particle_table import Columns, ParticleTable
from logic_proc.particles.plane import Placing
from logic_proc.particles.swarm import Seat, Step, Swarm, shared_random, swarm_for
from logic_proc.resources.texture import Filter, Texture, TextureSource, as_texture, resolved_filter
from logic_proc.store import changes
from logic_proc.store.process import pool, process, table
from shm.protocol import rows

_PREWARM_STEP = 1 / 60
_GENERATIONS = 6
_ROUNDING = 1e-6  # ten steps of 0.1 s at one a second must give a particle
_NEAR = 4096  # pixels from `_t2d_base` within which float32 is fine enough
_SMALL = 400  # particles: an emitter with more gains nothing from a swarm
_FEWEST_IN_SWARM = 8
_STEPS_AFTER_LEAVING = 30  # an emitter that is asked about or changed all the time stays alone
_new = tuple.__new__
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
    _t2d_swarm: Swarm | None = None
    _t2d_seat: Seat | None = None
    _t2d_steps_alone = 0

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
        self._t2d_own = ParticleTable()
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
        self._t2d_random = shared_random if self._t2d_seed is None else np.random.default_rng(self._t2d_seed)
        self._t2d_waiting, self._t2d_elapsed, self._t2d_owed = self._t2d_first_burst, 0.0, 0.0
        self._t2d_base = 0j  # particles' origins are measured from here
        self._t2d_last_shift, self._t2d_has_started = 0j, False
        self._t2d_last_arrival: int | None = None  # a node that has been added anew has left no trail
        self.t2d_changed()

    def _t2d_stop_sharing(self) -> None:
        self._t2d_own, self._t2d_swarm, self._t2d_seat = ParticleTable(), None, None
        self.restart()
        self.schedule(self._t2d_tick)

    # Time

    def _t2d_seconds_left(self) -> float:
        if self._t2d_elapsed == math.inf:
            return 0.0
        return math.inf if self._t2d_duration is None else max(self._t2d_duration - self._t2d_elapsed, 0.0)

    def _t2d_placing(self) -> Placing:
        return Placing.of(self.t2d_world_transform()) if self._t2d_space == "world" else Placing()

    def _t2d_tick(self, dt: float) -> None:
        if not self._t2d_has_started:
            self._t2d_has_started = True
            if self.prewarm:
                self._t2d_warm_up()
        dt = float(dt)  # a numpy scalar would widen the columns
        if self._t2d_steps_alone:
            self._t2d_steps_alone -= 1
        elif self._t2d_seed is None and self._t2d_steps_in_swarm(dt):  # a seed promises random numbers of its own
            return
        self._t2d_advance(dt)
        if self.done and self.auto_remove:
            self.detach()

    def _t2d_warm_up(self) -> None:
        """Only the end of the prewarm is simulated, since whatever was born before that has died."""
        steps = math.ceil(self.prewarm / _PREWARM_STEP)
        dt, longest = self.prewarm / steps, float(np.max(self.lifespan))
        # At its limit an emitter gives birth as others die, and takes some generations to even out.
        generations = 1 if self.rate * longest + self._t2d_waiting + self.count < self.max_particles else _GENERATIONS
        skipped = max(0, steps - math.ceil(generations * longest / dt) - 1)
        if skipped:
            self._t2d_particles.clear()
            self._t2d_waiting = 0
            self._t2d_come_due(skipped * dt)
        for _ in range(steps - skipped):
            self._t2d_advance(dt)

    def _t2d_come_due(self, dt: float) -> tuple[float, float]:
        """Let `dt` pass. Returns for how much of it the emitter streamed, and how many particles that gave."""
        span = min(dt, self._t2d_seconds_left()) if self._t2d_emitting else 0.0
        self._t2d_elapsed += dt
        due, self._t2d_owed = divmod(self._t2d_owed + self._t2d_rate * span + _ROUNDING, 1.0)
        self._t2d_owed -= _ROUNDING
        return span, due

    def _t2d_plan(self, dt: float, shift: complex, is_usable: bool, room: float) -> tuple[complex, int, float, float]:
        """The last four of a Step. The stream is spread over the step, and along the node's way, so has no clumps."""
        arrival = columns.arrival[self.t2d_slot]
        travel = shift - self._t2d_last_shift if arrival == self._t2d_last_arrival else 0j
        self._t2d_last_shift, self._t2d_last_arrival = shift, arrival if is_usable else None
        span, due = self._t2d_come_due(dt)
        if not (span and due > 0 and room > 0):
            return travel, 0, 0.0, 0.0
        count = int(min(due, room))
        period = 1 / self._t2d_rate if count == due else span / count
        return travel, count, dt - span + max(self._t2d_owed, 0.0) * period, period

    def _t2d_advance(self, dt: float) -> None:
        self._t2d_emit_waiting()
        place = self._t2d_placing()
        dead = self._t2d_move(self, place, dt)
        plan = self._t2d_plan(dt, place.shift, place.is_usable, self.max_particles - self.count + len(dead))
        self._t2d_renew(self, place, dt, dead, *plan)

    def _t2d_move(self, settings: Emitter, place: Placing, dt: float) -> NDArray[np.intp]:
        gravity = complex(*settings.gravity) * (place.scale if place.is_usable else 0)
        return motion.advance(self._t2d_particles, dt, gravity)

    def _t2d_renew(self, settings: Emitter, place: Placing, dt: float, dead: NDArray[np.intp], *plan: Any) -> None:
        travel, count, newest, period = plan
        born: Columns = {}
        if count:
            seconds = newest + np.arange(count - 1, -1, -1, dtype=np.float32) * period
            born = self._t2d_births(settings, place, seconds, travel / dt)
        if self.count or born:
            self._t2d_particles.replace(dead, born)
            self._t2d_redraw()

    def _t2d_emit_waiting(self) -> None:
        count, self._t2d_waiting = min(self._t2d_waiting, self.max_particles - self.count), 0
        if count > 0:
            self._t2d_particles.replace(
                _NONE_DEAD, self._t2d_births(self, self._t2d_placing(), np.zeros(count, np.float32), 0j)
            )
            self._t2d_redraw()

    def _t2d_births(self, settings: Emitter, place: Placing, seconds: NDArray[Any], velocity: complex) -> Columns:
        if not place.is_usable:
            return {}
        if abs(place.shift - self._t2d_base) > _NEAR:
            if self.count:
                self._t2d_particles["origin"][:] += self._t2d_base - place.shift
            self._t2d_base = place.shift
        origins = (place.shift - self._t2d_base) - velocity * seconds
        return Births(settings, self._t2d_random, place, seconds, origins).columns

    # Sharing a swarm

    def t2d_even_placing(self) -> tuple[complex, complex] | None:
        """The turn and the shift of its Placing, or None if that may have a stretch or be unusable."""
        turn, shift = 1 + 0j, 0j
        node: Any = self if self._t2d_space == "world" else None
        while node is not None and not node.t2d_is_own_world:
            slot = node.t2d_slot
            scale = columns.scale_x[slot]
            if scale != columns.scale_y[slot] or columns.skew_x[slot] or columns.skew_y[slot]:
                return None
            if node.rotation or scale != 1.0:
                if not math.isfinite(node.rotation):
                    return None
                factor = cmath.rect(scale, -math.radians(node.rotation))
                turn, shift = turn * factor, shift * factor
            shift += complex(node.x, node.y)
            node = node.t2d_parent
        return (turn, shift) if 1e-9 < abs(turn) < 1e9 and abs(shift) < 1e30 else None

    def _t2d_steps_in_swarm(self, dt: float) -> bool:
        """Leaves this step to a swarm, if it is an ordinary one."""
        swarm, seat = self._t2d_swarm, self._t2d_seat
        if swarm is None:
            swarm = self._t2d_swarm = swarm_for(self, self._t2d_texture)
        elif seat is not None and seat.step is not None:  # no frame has been collected since the last step
            swarm.advance()
        if seat is None and (len(swarm.kin) < _FEWEST_IN_SWARM or self._t2d_own.count > _SMALL // 2):
            return False
        count = self._t2d_own.count if seat is None else seat.count
        place, most = self.t2d_even_placing(), count + self._t2d_rate * dt + 1
        if place is None or most > _SMALL or most > self._t2d_max_particles or self._t2d_waiting:
            return False
        if swarm.dt != dt and swarm.dt is not None:
            return False
        if seat is None:
            seat = self._t2d_join(swarm)
        if seat.life_left <= 2 * dt + _ROUNDING and self._t2d_seconds_left() <= 2 * dt:  # it may be done
            return False
        swarm.dt = dt
        seat.step = _new(Step, (dt, *place, *self._t2d_plan(dt, place[1], True, _SMALL)))
        return True

    def _t2d_join(self, swarm: Swarm) -> Seat:
        with Uninterrupted():
            brought = self._t2d_own.columns()
            if brought:
                brought["origin"] = brought["origin"].astype(complex) + self._t2d_base
            self._t2d_seat, self._t2d_own = swarm.seat(self, brought), ParticleTable()
        return self._t2d_seat

    def t2d_leave_swarm(self) -> None:
        swarm, seat = self._t2d_swarm, self._t2d_seat
        if swarm is None or seat is None:
            return
        with Uninterrupted():
            taken, self._t2d_base = swarm.vacate(seat), self._t2d_last_shift if seat.count else 0j
            if seat.count:
                taken["origin"] = (taken["origin"] - self._t2d_base).astype(np.complex64)
            self._t2d_seat, self._t2d_own, self._t2d_steps_alone = None, ParticleTable(taken), _STEPS_AFTER_LEAVING
            if seat.step is not None:
                dt, turn, shift, *plan = seat.step
                place = Placing(turn, 0, shift)
                self._t2d_renew(swarm.settings, place, dt, self._t2d_move(swarm.settings, place, dt), *plan)
            self._t2d_redraw()

    def t2d_draw_alone(self) -> None:
        """Leave the swarm while a frame is being collected."""
        self.t2d_leave_swarm()
        self.t2d_flush()

    @property
    def _t2d_particles(self) -> ParticleTable:
        if self._t2d_seat is not None:
            self.t2d_leave_swarm()
        return self._t2d_own

    # Drawing

    def t2d_changed(self) -> None:
        if self._t2d_swarm is not None:
            self.t2d_leave_swarm()
            self._t2d_swarm.kin.pop(id(self), None)
            self._t2d_swarm = None
        self._t2d_steps_alone = max(self._t2d_steps_alone, 1)
        self._t2d_redraw()

    def _t2d_redraw(self) -> None:
        self._t2d_drawn_at: Placing | None = None
        changes.flush_at_next_step(self)

    def _t2d_elements(self, place: Placing) -> dict[int, NDArray[Any]]:
        return motion.elements(self._t2d_particles, self._t2d_base - place.shift, place, self._t2d_texture, self.aspect)

    def t2d_flush(self) -> bool:
        if self._t2d_seat is not None:
            return False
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
