"""The tweener: advances all tweens and timers with numpy, each a row of `Cursors`, and wakes the tasks that end.

Time that is left over travels as `late`: how long before the end of this step something happened.
"""

import heapq
import itertools
import math
import weakref
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logic_proc.animation import channels, easing
from logic_proc.animation.channels import Floats
from logic_proc.animation.cursors import NEW_CURSOR, Cursors, Indices, Selection, selection
from logic_proc.animation.running import RunningNodes
from logic_proc.animation.tasks import Handle, Task
from logic_proc.animation.tracks import Track, segments
from logic_proc.base.interrupts import interruptible
from logic_proc.store.process import process, table

ROUNDING = 1e-9  # ten steps of 0.1 s must reach 1 s
_NUMBER_BITS = 48  # a heap compares one integer several times quicker than a pair

_abandoned: list[int] = []  # serials of cursors whose task is over; finalisers add to this, from any thread
_unbegun: "dict[int, weakref.ref[Waiter]]" = {}  # by number; finalisers take from this


class Waiter(Task):
    """A task that has at most one cursor at a time."""

    __slots__ = ("serial",)

    def __init__(self, node: object) -> None:
        self.serial = 0
        Task.__init__(self, node)

    def start(self) -> Handle:
        """Have the next step begin it."""
        _unbegun[self.number] = weakref.ref(self)
        return self.attach()

    def begin(self) -> None:
        raise NotImplementedError

    def resume(self, late: float) -> None:
        raise NotImplementedError

    def ease(self, segment: int, time: float) -> float:
        """The progress of a segment that has the user's own easing."""
        raise NotImplementedError

    def write(self, progress: float) -> None:
        """Apply a segment of the ATTRIBUTE channel."""
        raise NotImplementedError

    def cancel(self) -> None:
        self.__del__()
        self.serial = 0
        Task.cancel(self)

    def __del__(self, abandoned: list[int] = _abandoned, unbegun: dict[int, Any] = _unbegun) -> None:
        try:
            unbegun.pop(self.number, None)
        except AttributeError:  # Ctrl-C cut its constructor short
            return
        if self.serial:
            abandoned.append(self.serial)


_Turn: TypeAlias = tuple[int, float, "weakref.ref[Waiter]"]  # its rank, how late it is, and whose


class Tweener:
    """One serves the process, because an action belongs to its node and goes wherever that is moved."""

    def __init__(self) -> None:
        self.step = 0
        self.dt = 0.0
        self._running = RunningNodes(0)  # of the Director that is stepping
        self._cursors = Cursors()
        self._serials = itertools.count(1)
        self._owners: dict[int, weakref.ref[Waiter]] = {}
        self._new: list[float] = []  # NEW_CURSOR's numbers, for one cursor after another
        self._due: list[_Turn] = []  # a heap: earliest, then oldest
        self._beginning_late = 0.0
        self._next_step: list[_Turn] = []
        self._to_write: list[tuple[int, float]] = []
        self._version = -1

    # What a task can wait for

    def play(self, task: Waiter, track: Track, laps: float, late: float) -> None:
        self._add_cursor(task, track.rows[0], laps, late, 0.0)

    def wait(self, task: Waiter, seconds: float, late: float) -> None:
        if seconds and late >= seconds - ROUNDING:
            self.wake(task, late - seconds)
        else:
            self._add_cursor(task, 0, 1, late, seconds)

    def wait_to_run(self, task: Waiter) -> None:
        """From `begin`: resume the task as of the first moment at which its node runs."""
        if self._running.has(task.slot):
            self.wake(task, self._beginning_late)
        else:
            self.wait(task, 0.0, 0.0)

    def wait_a_step(self, task: Waiter) -> None:
        self._next_step.append((0, 0.0, weakref.ref(task)))

    def wake(self, task: Waiter, late: float) -> None:
        heapq.heappush(self._due, (task.number - (round(late / ROUNDING) << _NUMBER_BITS), late, weakref.ref(task)))

    def _add_cursor(self, task: Waiter, segment: int, laps: float, late: float, wait: float) -> None:
        task.serial = serial = next(self._serials)
        self._owners[serial] = weakref.ref(task)
        self._new += serial, task.slot, segment, laps, late, wait

    # A step

    def _begin_tasks(self, late: float) -> None:
        if _unbegun:
            self._beginning_late, references = late, list(_unbegun.values())
            _unbegun.clear()
            for reference in references:
                if (task := reference()) is not None:
                    task.begin()

    @property
    def has_work(self) -> bool:
        return bool(self._cursors.count or self._new or self._due or self._next_step or _unbegun)

    def turn_to(self, running: RunningNodes, dt: float) -> None:
        """Begin a step that has nothing to advance; or go on with one, within which another Director was stepped."""
        self._running, self._version, self.dt = running, -1, dt

    def advance(self, running: RunningNodes, dt: float) -> None:
        if running is not self._running:
            self._running, self._version = running, -1
        while self._due:  # an exception took their turn; as cursors they get this step's time too
            _, late, reference = self._due.pop()
            if (task := reference()) is not None and not task.done:
                self.wait(task, 0.0, late)
        self._begin_tasks(dt)
        self.step, self.dt = self.step + 1, dt
        stepping, self._next_step = self._next_step[::-1], []
        if stepping and len(process.director_states) > 1:  # the others' turns wait for their own steps
            mine = [(task := turn[2]()) is None or task.done or running.has(task.slot) for turn in stepping]
            self._next_step = [turn for turn, is_mine in zip(stepping, mine, strict=True) if not is_mine][::-1]
            stepping = list(itertools.compress(stepping, mine))
        try:
            if self._cursors.count or self._new:
                self._advance_cursors(dt)
            self._resume_due(at_least=dt)
            self._play_new()  # so that timers see a new action moved, as they do an old one
            self._catch_up()
            self._resume_all(stepping)
        finally:
            self._next_step[:0] = stepping[::-1]  # after an exception, the rest keep their turn
        self._catch_up()

    def show_beginnings(self) -> None:
        """What this step started shows its first state in this frame.

        Only one pass, so that a task which starts another cannot hold the step for ever.
        """
        self._begin_tasks(0.0)
        self._play_new()
        self._catch_up()

    def _advance_cursors(self, dt: float) -> None:
        cursors = self._cursors
        cursors.compact()
        self._update_cursors()
        at = cursors.running[: cursors.count].nonzero()[0]
        cursors.elapsed[selection(at)] += dt
        self._apply_until_settled(at)

    def _catch_up(self) -> None:
        """Resume the tasks that are due, and play what they start for the time that is left."""
        while self._due or self._new:
            self._resume_due()
            self._play_new()

    @interruptible
    def _resume_all(self, turns: list[_Turn]) -> None:
        while turns:
            self._resume(list.pop, turns)

    @interruptible
    def _resume_due(self, at_least: float = -math.inf) -> None:
        while self._due and self._due[0][1] >= at_least:
            self._resume(heapq.heappop, self._due)

    def _play_new(self) -> None:
        if self._new:
            first = self._cursors.count
            self._update_cursors()
            self._apply_until_settled(first + self._cursors.running[first : self._cursors.count].nonzero()[0])

    def _resume(self, take: Callable[[list[_Turn]], _Turn], turns: list[_Turn]) -> None:
        _, late, reference = take(turns)  # here and not in the caller, where Ctrl-C could lose the turn
        task = reference()
        # `node` keeps it alive through its turn, even if that drops the last reference to it.
        if task is not None and not task.done and (node := task.node()) is not None:
            if self._running.has(node.t2d_slot):
                task.resume(late)
            else:
                self.wait(task, 0.0, late)  # stopped by something earlier in this step

    def _update_cursors(self) -> None:
        cursors = self._cursors
        stale = slice(0)
        if self._new:
            stale = cursors.append(np.fromiter(self._new, float, len(self._new)).view(NEW_CURSOR))
            self._new = []
        if self._version != table.running_version:
            self._version, stale = table.running_version, slice(0, cursors.count)
        if stale.stop:
            cursors.running[stale] = cursors.alive[stale] & self._running.among(cursors.slot[stale])
        if serials := [_abandoned.pop() for _ in range(len(_abandoned))]:
            for serial in serials:
                self._owners.pop(serial, None)
            if cursors.count:
                cursors.end_serials(serials)

    def _apply_until_settled(self, at: Indices) -> None:
        """Each round takes the cursors that have passed the end of their segment into the next one."""
        cursors = self._cursors
        self._to_write = []
        while len(at):
            chosen = selection(at)
            ended = cursors.elapsed[chosen] >= cursors.duration[chosen] - ROUNDING
            in_use = cursors.channel[chosen]
            bits = int(np.bitwise_or.reduce(in_use))
            for bit, channel in channels.by_bit.items():
                if bit & bits:
                    mine = in_use == bit
                    self._apply(channel, *((at, ended) if mine.all() else (at[mine], ended[mine])))
            at = self._pass_ends(at[ended]) if ended.any() else at[:0]
        for serial, progress in self._to_write:
            if (task := self._owner(serial)) and self._running.has(task.slot):
                task.write(progress)

    def _apply(self, channel: channels.Channel, at: Indices, ended: NDArray[np.bool_]) -> None:
        cursors, chosen = self._cursors, selection(at)
        if (fresh := cursors.fresh[chosen]).any():
            channel.begin(cursors, at[fresh])
            cursors.fresh[chosen] = False
        if channel.is_gradual:
            progress = self._progress(chosen, ended)
            channel.apply(cursors, chosen, progress)
            cursors.progress[chosen] = progress
            if channel is channels.ATTRIBUTE:
                self._to_write += zip(cursors.serial[chosen].tolist(), progress.tolist(), strict=True)
            if ended.any():
                channel.finish(cursors, at[ended])

    def _progress(self, at: Selection, ended: NDArray[np.bool_]) -> Floats:
        cursors = self._cursors
        with np.errstate(divide="ignore", invalid="ignore"):
            progress: Floats = cursors.elapsed[at] / cursors.duration[at]
        np.maximum(progress, 0.0, out=progress)  # a segment can begin early by as much as ROUNDING
        progress[ended] = 1.0
        eases = cursors.ease[at]
        if eases.any():
            for ease in np.bincount(eases).nonzero()[0].tolist():
                which = ((eases == ease) & ~ended).nonzero()[0]
                if ease != easing.CUSTOM:
                    progress[which] = easing.CURVES[ease](progress[which])
                    continue
                columns = (column[which].tolist() for column in (cursors.serial[at], cursors.segment[at], progress))
                progress[which] = [
                    task.ease(segment, time) if (task := self._owner(serial)) else time
                    for serial, segment, time in zip(*columns, strict=True)
                ]
        return progress

    def _pass_ends(self, at: Indices) -> Indices:
        """Returns the cursors that go on."""
        cursors = self._cursors
        left = cursors.segment[at]
        cursors.elapsed[at] -= cursors.duration[at]
        cursors.laps[at] -= segments.rows["ends_lap"][left]
        goes_on = cursors.laps[at] > 0
        over, at = at[~goes_on], at[goes_on]
        if len(at):
            cursors.enter(at, segments.rows["next"][left[goes_on]])
        cursors.end(over)
        for serial, late in zip(cursors.serial[over].tolist(), cursors.elapsed[over].tolist(), strict=True):
            if task := self._owners.pop(serial)():
                task.serial = 0
                self.wake(task, late)
        return at

    def _owner(self, serial: int) -> Waiter | None:
        task = self._owners[serial]() if serial in self._owners else None
        return None if task is None or task.done else task


tweener = Tweener()
