"""Small emitters with the same settings share one table of particles, so that numpy's fixed cost is paid once.

A member's tick only notes what is due, and the swarm carries out all those notes as the frame is collected. Whenever
something else needs an emitter's particles, or it misses a step, it leaves and takes them along.
"""

import itertools
import weakref
from types import SimpleNamespace
from typing import Any, NamedTuple, Protocol

import numpy as np

from logic_proc.base.interrupts import Uninterrupted
from logic_proc.base.ragged import spread
from logic_proc.particles import motion
from logic_proc.particles.births import SETTINGS, Births
from logic_proc.particles.emitter import Emitter
from logic_proc.particles.particle_table import Columns, ParticleTable
from logic_proc.particles.plane import Placings
from logic_proc.resources.texture import Texture
from logic_proc.store import changes
from logic_proc.store.process import pool, process


class Step(NamedTuple):
    """What a tick has found. The `births` were `period` seconds apart, and the last was `newest` seconds ago."""

    dt: float
    turn: complex
    shift: complex
    travel: complex
    births: int
    newest: float
    period: float


class Member(Protocol):
    t2d_slot: int

    def t2d_even_placing(self) -> tuple[complex, complex] | None: ...
    def t2d_leave_swarm(self) -> None: ...
    def t2d_draw_alone(self) -> None: ...


class Seat:
    """A member's rows. Until the swarm has taken them in, they are those that it `brought`."""

    __slots__ = ("brought", "count", "first", "life_left", "member", "step")

    def __init__(self, member: Member, brought: Columns) -> None:
        self.member: weakref.ref[Member] | None = weakref.ref(member)
        self.brought: Columns | None = brought
        self.step: Step | None = None
        self.first, self.count = 0, len(brought.get("age", ()))
        self.life_left = float(((1 - brought["age"]) / brought["ageing"]).max()) if self.count else 0.0

    def __deepcopy__(self, memo: dict[int, Any]) -> None:
        return None


class Swarm:
    """Its rows are in the order of its seats, and their origins are absolute, in float64."""

    def __init__(self, settings: Any, texture: Texture) -> None:
        self.settings, self._texture = settings, texture
        self.kin: weakref.WeakValueDictionary[int, Emitter] = weakref.WeakValueDictionary()  # seated or not
        self.dt: float | None = None  # of the steps that wait
        self._seats: list[Seat] = []
        self._columns: Columns = {}
        self._drawn_at: list[Any] | None = None

    def __deepcopy__(self, memo: dict[int, Any]) -> None:
        return None

    def seat(self, member: Member, brought: Columns) -> Seat:
        changes.flush_at_next_step(self)
        self._seats.append(seat := Seat(member, brought))
        return seat

    def vacate(self, seat: Seat) -> Columns:
        seat.member = None
        if seat.brought is not None:
            return seat.brought
        return {name: column[seat.first : seat.first + seat.count].copy() for name, column in self._columns.items()}

    def advance(self, is_collecting: bool = False) -> None:
        """Carry out the waiting steps. Members that have none leave."""
        if self.dt is None:
            return
        with Uninterrupted():
            for seat in self._seats:
                if seat.step is None and seat.member and (member := seat.member()) is not None:
                    (member.t2d_draw_alone if is_collecting else member.t2d_leave_swarm)()
            seats = [seat for seat in self._seats if seat.member and seat.step]
            self._columns = self._advanced(seats, self.dt) if seats else {}
            self._seats, self.dt, self._drawn_at = seats, None, None

    def _advanced(self, seats: list[Seat], dt: float) -> Columns:
        steps = _matrix([seat.step for seat in seats], complex)
        _, turns, shifts, travels, births, newest, periods = steps
        kept = _matrix([(seat.first, 0 if seat.brought else seat.count) for seat in seats], np.intp)
        owners, within = spread(kept[1])
        rows = kept[0][owners] + within
        parts = [{name: column.take(rows) for name, column in self._columns.items()} | {"owner": owners}]
        parts += [seat.brought | {"owner": np.full(seat.count, at)} for at, seat in enumerate(seats) if seat.brought]
        living = _joined(parts)
        gravity = complex(*self.settings.gravity)
        pulls = (gravity * abs(turns)).astype(np.complex64)[living["owner"]] if gravity else 0j
        dead = motion.advance(ParticleTable(living), dt, pulls)

        counts = births.real.astype(np.intp)
        owners, within = spread(counts)
        if len(owners):
            seconds = (newest.real[owners] + (counts[owners] - 1 - within) * periods.real[owners]).astype(np.float32)
            origins = shifts[owners] - travels[owners] / dt * seconds
            born = Births(self.settings, shared_random, Placings.of(turns).picked(owners), seconds, origins)
            living = _joined([living, born.columns | {"owner": owners[born.lives]}])
        owners = living.pop("owner")
        owners[dead] = len(seats)
        order = owners.argsort(kind="stable")[: len(owners) - len(dead)]
        columns = {name: column.take(order) for name, column in living.items()}

        counts, lives = np.bincount(owners, minlength=len(seats) + 1)[:-1], np.zeros(len(seats))
        firsts = counts.cumsum() - counts
        if len(order):
            lives[counts > 0] = np.maximum.reduceat((1 - columns["age"]) / columns["ageing"], firsts[counts > 0])
        for seat, first, count, life in zip(seats, firsts.tolist(), counts.tolist(), lives.tolist(), strict=True):
            seat.first, seat.count, seat.life_left, seat.step, seat.brought = first, count, life, None, None
        return columns

    def t2d_flush(self) -> bool:
        self.advance(is_collecting=True)
        found, is_blended = [], process.collecting.interpolates  # blending needs each particle to keep its row
        for seat in self._seats:
            if seat.member and (member := seat.member()) is not None:
                if is_blended or seat.brought is not None or (place := member.t2d_even_placing()) is None:
                    member.t2d_draw_alone()
                else:
                    found.append((member.t2d_slot, seat.first, seat.count, *place))
        if found and found != self._drawn_at:
            self._draw(_matrix(found, complex))
        self._drawn_at = found
        if not found:
            self._seats, self._columns = [], {}
        return bool(found)

    def _draw(self, found: Any) -> None:
        slots, firsts, counts = found[:3].real.astype(np.intp)
        owners, within = spread(counts)
        elements = pool.resize_to_rewrite(slots, counts)[owners] + within
        if len(owners):
            columns = self._columns
            if len(owners) < len(columns["age"]):
                columns = {name: column.take(firsts[owners] + within) for name, column in columns.items()}
            origins = (columns["origin"] - found[4][owners]).astype(np.complex64)
            particles, place = ParticleTable(columns | {"origin": origins}), Placings.of(found[3]).picked(owners)
            pool.scatter(elements, motion.elements(particles, 0j, place, self._texture, self.settings.aspect))


def _matrix(tuples: list[Any], kind: type) -> Any:
    """With a column for each tuple. Several times as fast as `np.array`."""
    return np.fromiter(itertools.chain.from_iterable(tuples), kind).reshape(len(tuples), -1).T


def _joined(parts: list[Columns]) -> Columns:
    """What a part lacks is zero."""
    kinds = {name: column.dtype for part in parts for name, column in part.items()}
    return {
        name: np.concatenate([part[name] if name in part else np.zeros(len(part["owner"]), kind) for part in parts])
        for name, kind in kinds.items()
    }


def swarm_for(emitter: Emitter, texture: Texture) -> Swarm:
    key = texture.t2d_id, *(getattr(emitter, name) for name in SETTINGS)
    swarm = _swarms.get(key)
    if swarm is None:
        swarm = _swarms[key] = Swarm(SimpleNamespace(**dict(zip(SETTINGS, key[1:], strict=True))), texture)
    swarm.kin[id(emitter)] = emitter
    return swarm


_swarms: weakref.WeakValueDictionary[tuple[Any, ...], Swarm] = weakref.WeakValueDictionary()
shared_random = np.random.default_rng()  # for all that have no seed, as making one takes as long as a small burst
