"""A group's content, ordered and transformed once however many plans look at it."""

import weakref
from collections import Counter
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from render_proc.pipeline.mirror import REDRESSED, RESHAPED, SORTS, Mirror
from render_proc.pipeline.order import Content, Tree
from render_proc.pipeline.stopwatch import Stopwatch
from render_proc.pipeline.transform import Transformer, mark_screen_sized
from render_proc.pipeline.viewport import Axes
from render_proc.pipeline.visibility import VisibilityCache

Queue: TypeAlias = NDArray[np.int32]

NOTHING = np.zeros(0, np.int32)
_MOST_QUEUES = 16


@dataclass(eq=False)
class Space:
    """It lasts while a plan refers to it. The marks of what changed are used up here, so plans go by its counts."""

    slot: int
    content: Content = Content(NOTHING, NOTHING, NOTHING)  # noqa: RUF009
    sorts: bool = False  # whether the group itself has y_sort
    origin: tuple[float, float] = (0.0, 0.0)
    unit: Axes = (1.0, 0.0, 0.0, 1.0)  # the screen's pixel that its nodes were last sized by
    has_screen_sizes: bool = False  # whether any of them may be
    is_placed: bool = False
    updates: int = 0
    moves: int = 0  # the updates that transformed something
    redressings: int = 0  # the updates after which its nodes may use other resources
    planned_in: int = -1  # the frame's first plan may move the origin, and the others take it as it is
    visibility: VisibilityCache | None = None  # of the plan that culled last, whose results the nodes hold
    sorted_queues: dict[tuple[float, float], Queue] = field(default_factory=dict)  # by which way is up
    subtree_queues: dict[int, tuple[Queue, Queue]] = field(default_factory=dict)  # by top node: the whole, its part

    def is_sized_for(self, unit: Axes) -> bool:
        return not self.has_screen_sizes or unit == self.unit

    def note_moves(self) -> None:
        """Its nodes have been transformed and culled elsewhere."""
        self.updates, self.moves, self.redressings = self.updates + 1, self.moves + 1, self.redressings + 1
        self.has_screen_sizes, self.visibility = True, None


class Spaces:
    def __init__(self, mirror: Mirror, tree: Tree, stopwatch: Stopwatch, counts: Counter[str]) -> None:
        self._mirror, self._tree, self._stopwatch, self._counts = mirror, tree, stopwatch, counts
        self._transform = Transformer(mirror)
        self._by_slot: weakref.WeakValueDictionary[int, Space] = weakref.WeakValueDictionary()

    def of(self, slot: int) -> Space:
        return self._by_slot.get(slot) or self._by_slot.setdefault(slot, Space(slot))

    def forget_places(self) -> None:
        for space in self._by_slot.values():
            space.is_placed = False
            space.updates += 1

    def update(self, space: Space, origin: tuple[float, float], unit: Axes) -> None:
        mirror, slot = self._mirror, space.slot
        stale, everything = int(mirror.stale[slot]), not space.is_placed or space.origin != origin
        if not (stale or everything) and space.is_sized_for(unit):
            return
        if not space.is_placed or stale & RESHAPED:
            space.content = self._tree.content_of(slot)
            space.subtree_queues.clear()
            sorted_before, space.sorts = space.sorts, bool(mirror.traits[slot] & SORTS)
            everything |= space.sorts and not sorted_before  # its children have kept no `world` to be sorted by
            self._counts["reorders"] += not len(space.content.y_sorted)  # else `queue_of` counts it
        self._stopwatch.lap("order")
        if not space.is_sized_for(unit):
            space.has_screen_sizes = bool(mark_screen_sized(mirror, space.content.members))
        transformed, any_was_far, any_is_sized = self._transform(slot, space.content.members, origin, unit, everything)
        self.note_transform(space, stale, unit, transformed, any_was_far, any_is_sized)
        space.moves += everything
        space.origin, space.is_placed = origin, True
        space.sorted_queues.clear()
        self._stopwatch.lap("transform")

    def note_transform(
        self, space: Space, stale: int, unit: Axes, transformed: int, any_was_far: bool, any_is_sized: bool
    ) -> None:
        self._mirror.stale[space.slot], space.unit = 0, unit
        if any_is_sized:
            space.has_screen_sizes = True
        if any_was_far and space.visibility is not None:
            space.visibility.forget_nearby()
        space.updates += 1
        space.moves += transformed > 0
        space.redressings += stale & (RESHAPED | REDRESSED) != 0
        self._counts["nodes_transformed"] += transformed

    def queue_of(self, space: Space, up: tuple[float, float], top: int) -> Queue:
        """What draws of the subtree at `top`, in order. `up` is how the screen's y grows with the group's x and y."""
        queue = space.content.queue
        if len(space.content.y_sorted):
            size = max(abs(up[0]), abs(up[1]))
            up = up[0] / size, up[1] / size
            if up not in space.sorted_queues:
                if len(space.sorted_queues) >= _MOST_QUEUES:
                    space.sorted_queues.clear()
                space.sorted_queues[up] = self._tree.y_sorted_queue(space.slot, space.content, up, space.origin)
                self._counts["reorders"] += 1
                self._stopwatch.lap("order")
            queue = space.sorted_queues[up]
        return queue if top == space.slot else self._part_of(queue, space, top)

    def _part_of(self, queue: Queue, space: Space, top: int) -> Queue:
        whole, part = space.subtree_queues.get(top, (None, NOTHING))
        if whole is not queue:
            is_inside = np.zeros(self._mirror.slots, bool)
            is_inside[top] = True
            if not self._mirror.is_group(top):
                is_inside[self._tree.content_of(top).members] = True
            part = queue[is_inside.take(queue)]
            space.subtree_queues[top] = queue, part
            self._stopwatch.lap("order")
        return part
