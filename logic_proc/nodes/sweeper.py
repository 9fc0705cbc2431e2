"""Frees the subtrees that a game has dropped, without waiting for Python's full collection.

Parents, children and their callbacks refer to each other, so reference counts never free them. The sweeper lists what
a loose subtree holds, moves those objects to the collector's youngest generation, and collects that alone. Python
still decides what is garbage, so a wrong list can cost time or memory, but frees nothing that is in use.
"""

import ctypes
import gc
import sys
import weakref
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

from logic_proc.animation.running import RunningNodes
from logic_proc.nodes.node import Node, children_of
from logic_proc.nodes.scene import Scene
from logic_proc.store.process import process

_STEPS_A_SWEEP = 8
_LONGEST_WAIT = 8  # sweeps between two looks at a subtree that the game still holds
_OBJECTS_A_STEP = 2000
# A node may refer to the whole game, so the search ends after this many objects.
_OBJECTS_A_NODE, _OBJECTS_A_SCENE, _OBJECTS_A_SWEEP = 48, 20_000, 500
_SMALL_SUBTREE = 256

_untrack, _track = (
    ctypes.PYFUNCTYPE(None, ctypes.c_void_p)((name, ctypes.pythonapi))
    for name in ("PyObject_GC_UnTrack", "PyObject_GC_Track")
)


def _make_young(objects: dict[int, Any]) -> None:
    """Tracking an object twice is fatal, so no Python code, not even a finaliser, may run between the two calls."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        deque(zip(map(_untrack, objects), map(_track, objects), strict=True), maxlen=0)
    finally:
        if was_enabled:
            gc.enable()


def _until_a_full_collection(sweep: Iterator[bool]) -> "weakref.ref[Iterator[bool]]":
    """A paused sweep holds what it has listed. As old garbage itself, it keeps none of that from `gc.collect()`."""
    cycle: list[object] = [sweep]
    cycle.append(cycle)
    gc.collect(1)  # which makes it old
    return weakref.ref(sweep)


@dataclass(slots=True)
class _Suspect:
    slot: int
    root: "weakref.ref[Node]"
    age: int = 0  # in sweeps
    references: int = 0  # to the root, when it was last found to be alive
    nodes: int = 0

    def count_references(self) -> int:
        return sys.getrefcount(self.root())

    def is_worth_a_search(self) -> bool:
        """The game may also have held it by a child, which shows in no count: small ones get ever rarer searches."""
        return self.references != self.count_references() or (self.nodes < _SMALL_SUBTREE and self.age.bit_count() == 1)


class Sweeper:
    def __init__(self) -> None:
        self._sweeps = self._steps_left = 0
        self._suspects: dict[int, _Suspect] = {}  # by slot
        self._due: defaultdict[int, list[_Suspect]] = defaultdict(list)  # by sweep
        self._paused: Callable[[], Iterator[bool] | None] = lambda: None

    def look_soon(self, node: Node) -> None:
        node.t2d_note_loose()
        self._steps_left = 0

    def step(self, running: RunningNodes) -> None:
        if (sweep := self._paused()) is None or not next(sweep, False):
            self._steps_left -= 1
            if self._steps_left <= 0 and (process.loose_nodes or self._due):
                self._steps_left, sweep = _STEPS_A_SWEEP, self._sweep_in_parts(running)
                if next(sweep, False):
                    self._paused = _until_a_full_collection(sweep)

    def _sweep_in_parts(self, running: RunningNodes) -> Iterator[bool]:
        self._sweeps += 1
        loose, process.loose_nodes = process.loose_nodes, {}
        fresh = {slot: _Suspect(slot, root) for slot, root in loose.items() if root() is not None}
        self._suspects |= fresh
        due = [each for each in (*self._due.pop(self._sweeps, ()), *fresh.values()) if self._keeps(each, running)]
        searched = [each for each in due if each.is_worth_a_search()]
        for suspect in due:  # now, as the search may never finish
            wait = min(max(suspect.age, 1), _LONGEST_WAIT)
            suspect.age += wait
            self._due[self._sweeps + wait].append(suspect)
        if searched:
            held: dict[int, Any] = {}
            for count, _ in enumerate(_list_holdings(searched, running, held), 1):
                if not count % _OBJECTS_A_STEP:
                    yield True
            _make_young(held)
            held.clear()
            gc.collect(0)
            for suspect in searched:
                suspect.references = suspect.count_references()

    def _keeps(self, suspect: _Suspect, running: RunningNodes) -> bool:
        """Forgets it once it is gone, is in a tree again, or has been noted anew."""
        if self._suspects.get(suspect.slot) is not suspect:
            return False
        root = suspect.root()
        if root is None or root.t2d_parent is not None or running.has(suspect.slot):
            del self._suspects[suspect.slot]
            return False
        return True


def _list_holdings(suspects: list[_Suspect], running: RunningNodes, held: dict[int, Any]) -> Iterator[None]:
    """Fills `held`, by id, with the subtrees and what they refer to, nearest first. Yields once an object."""
    limit = _OBJECTS_A_SWEEP
    for suspect in suspects:
        if (root := suspect.root()) is not None:
            nodes = [root]
            if isinstance(root, Scene) and hasattr(root, "t2d_screen"):
                nodes += root.overlay, root.t2d_screen
                limit += _OBJECTS_A_SCENE
            for node in nodes:
                nodes += children_of(node)
                held[id(node)] = node
                yield
            suspect.nodes = len(nodes)
            limit += _OBJECTS_A_NODE * len(nodes)
    queue, passed = list(held.values()), {id(process.director)}
    for holder in queue:
        kind = type(holder)
        if kind is FunctionType:
            passed.update((id(holder.__globals__), id(holder.__builtins__)))
        elif kind in (list, dict, set, tuple, deque) and len(holder) > limit:
            continue
        for each in filter(gc.is_tracked, gc.get_referents(holder)):
            key, kind = id(each), type(each)
            if key in held or key in passed or issubclass(kind, (type, ModuleType)):
                continue
            if not (issubclass(kind, Node) and running.has(getattr(each, "t2d_slot", 0))):
                held[key] = each
                queue.append(each)
        if len(held) > limit:
            return
        yield


sweeper = Sweeper()
