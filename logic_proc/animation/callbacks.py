"""Functions of dt: those called every step, and those called by a timer."""

import itertools
import math
import weakref
from collections import deque
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from logic_proc.animation.running import RunningNodes
from logic_proc.animation.tasks import Task
from logic_proc.animation.tweener import ROUNDING, Waiter, tweener
from logic_proc.base.interrupts import call_interruptibly, interruptible
from logic_proc.store.interfaces import NodeInterface
from logic_proc.store.process import table

Callback: TypeAlias = Callable[[float], object]


class StepCallback(Task):
    __slots__ = ("callback",)

    def __init__(self, node: NodeInterface, callback: Callback) -> None:
        Task.__init__(self, node)
        self.callback = callback


class StepCallbacks:
    def __init__(self) -> None:
        self._slots: dict[weakref.ref[StepCallback], int] = {}
        self._gone: list[weakref.ref[StepCallback]] = []  # finalisers add to this, from any thread
        self._note_gone = self._gone.append
        self._due: dict[int, list[weakref.ref[StepCallback]]] = {}  # by root, for this version of the tree
        self._version = -1

    def __bool__(self) -> bool:
        return bool(self._slots)

    def add(self, task: StepCallback) -> None:
        if self._gone:
            self._forget_gone()
        self._version = -1
        self._slots[weakref.ref(task, self._note_gone)] = task.slot

    def _forget_gone(self) -> None:
        while self._gone:
            self._version = -1
            del self._slots[self._gone.pop()]

    def snapshot(self, running: RunningNodes) -> Callback:
        """A function that calls those that are running now, less any that have stopped by their turn."""
        self._forget_gone()
        if self._version != table.running_version:
            self._version, self._due = table.running_version, {}
        if running.root not in self._due:
            slots = np.fromiter(self._slots.values(), np.intp, len(self._slots))
            self._due[running.root] = list(itertools.compress(self._slots, running.among(slots).tolist()))
        due, version = self._due[running.root], self._version

        @interruptible
        def call_all(dt: float) -> None:
            for reference in due:
                task = reference()
                if task is None or task.done or task.node() is None:  # a traceback can keep a task past its node
                    continue
                if table.running_version == version or running.has(task.slot):
                    task.callback(dt)

        return call_all


step_callbacks, late_callbacks = StepCallbacks(), StepCallbacks()


class LateCalls:
    """Those of `late` timers that are due, until the cameras have moved."""

    def __init__(self) -> None:
        self.waiting: deque[tuple[weakref.ref[Timer], float]] = deque()

    def make(self, running: RunningNodes, _: float) -> None:
        for turn in list(self.waiting):
            timer, dt = turn[0](), turn[1]
            if timer is not None and (timer.done or timer.node() is None):
                timer = None
            if (timer is None or running.has(timer.slot)) and turn in self.waiting:  # else it waits for its node to run
                self.waiting.remove(turn)
                if timer is not None:
                    call_interruptibly(timer.callback, dt)


late_calls = LateCalls()


class Timer(Waiter):
    """Calls back at most once a step, with the time since it last did, and keeps its beat."""

    __slots__ = ("_head_start", "_interval", "_is_late", "_repeats", "callback")

    def __init__(
        self, node: NodeInterface, callback: Callback, interval: float, *, repeats: bool, is_late: bool = False
    ) -> None:
        Waiter.__init__(self, node)
        self.callback, self._interval, self._repeats = callback, interval, repeats
        self._head_start, self._is_late = 0.0, is_late

    def begin(self) -> None:
        tweener.wait(self, self._interval, self._head_start)

    def resume(self, late: float) -> None:
        elapsed = self._interval - self._head_start + late
        if self._repeats:
            self._head_start = late - self._interval * math.floor((late + 2 * ROUNDING) / self._interval)
            self.begin()
        else:
            self.cancel()
        self._call(elapsed)

    def _call(self, dt: float) -> None:
        if self._is_late:
            late_calls.waiting.append((weakref.ref(self), dt))
        else:
            call_interruptibly(self.callback, dt)


class FixedTimer(Timer):
    """Calls back once for every whole interval that passes, always with that interval."""

    __slots__ = ()

    def resume(self, late: float) -> None:
        self._head_start = late
        self.begin()
        self._call(self._interval)
