"""Tasks and their handles.

Only its node holds a task. All else refers to it weakly, so that no callback keeps a detached node alive.
"""

import itertools
import weakref
from typing import Any

_numbers = itertools.count(1)


class Task:
    __slots__ = ("__weakref__", "done", "node", "number", "slot")

    def __init__(self, node: Any) -> None:
        self.node: weakref.ref[Any] = weakref.ref(node)
        self.slot: int = node.t2d_slot
        self.number = next(_numbers)
        self.done = False

    def attach(self) -> "Handle":
        vars(self.node()).setdefault("t2d_tasks", {})[self.number] = self
        return Handle(self)

    def cancel(self) -> None:
        self.done = True
        tasks_of(self.node()).pop(self.number, None)


def tasks_of(node: Any) -> dict[int, Task]:
    return getattr(node, "t2d_tasks", None) or {}


class Handle:
    """Something that is scheduled or running on a node. Dropping the handle does not stop it."""

    __slots__ = ("_task",)

    def __init__(self, task: Task | None) -> None:
        self._task = (lambda: None) if task is None else weakref.ref(task)

    @property
    def done(self) -> bool:
        """Whether it has finished, was cancelled, or has gone with its node."""
        task = self._task()
        return task is None or task.done

    def cancel(self) -> None:
        """Stop it where it is. Safe at any time, and twice."""
        if task := self._task():
            task.cancel()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Handle":
        return Handle(None)  # nothing runs on a copied node, and it must not cancel the original's tasks
