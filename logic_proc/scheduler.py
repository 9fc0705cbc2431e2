"""Callbacks that tick with their node.

A node owns its tasks and the scheduler refers to them weakly, so a callback keeps no detached node alive.
"""

import weakref
from collections.abc import Callable
from typing import Any

from logic_proc import arguments
from logic_proc.sending.node_table import table
from shm.rows import PAUSED

_ROUNDING = 1e-9  # ten steps of 0.1 s must reach 1 s


class Handle:
    """Something scheduled on a node."""

    def __init__(self, node: Any, callback: Callable[[float], object], interval: float) -> None:
        self._slot: int = node._slot
        self._siblings: set[Handle] = vars(node).setdefault("_tasks", set())
        self._callback, self._interval = callback, interval
        self._since_call = 0.0
        self._until_due = interval
        self._siblings.add(self)
        _tasks[id(self)] = self

    def cancel(self) -> None:
        self._siblings.discard(self)
        _tasks.pop(id(self), None)

    def _tick(self, dt: float) -> None:
        self._since_call += dt
        self._until_due -= dt
        if self._until_due <= _ROUNDING:
            self._until_due = max(self._until_due + self._interval, 0.0)
            elapsed, self._since_call = self._since_call, 0.0
            self._callback(elapsed)


_tasks: weakref.WeakValueDictionary[int, Handle] = weakref.WeakValueDictionary()


def schedule(node: Any, callback: Callable[[float], object], interval: float) -> Handle:
    if not callable(callback):
        raise TypeError(f"schedule takes a function of dt, not {callback!r}")
    return Handle(node, callback, arguments.length(interval, "interval"))


def tick(root: int, dt: float) -> None:
    """Run the tasks of the nodes under `root`, in the order they were scheduled."""
    running: dict[int, bool] = {}
    version = -1
    for task in list(_tasks.values()):
        if version != table.tree_version:
            version, running = table.tree_version, {0: False, root: True}
        if task in task._siblings and _is_running(task._slot, running):
            task._tick(dt)


def _is_running(slot: int, known: dict[int, bool]) -> bool:
    path = []
    while slot not in known:
        path.append(slot)
        slot = 0 if table.fields["flags"][slot] & PAUSED else table.fields["parent"][slot]
    known.update(dict.fromkeys(path, known[slot]))
    return known[slot]
