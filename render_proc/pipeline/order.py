"""Order: which nodes a group holds, and the order they draw in.

Children with z < 0, then the node, then the other children; siblings by z, then by arrival; then one stable
sort by global_z. A nested group is one entry, and orders its own content.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from render_proc.kernels.declare import Bytes, IntRows, Ints, Longs, helper, kernel
from render_proc.pipeline.checks import Nodes
from render_proc.pipeline.mirror import BEHIND, DRAWS, HAS_CHILDREN, HAS_GLOBAL_Z, IS_GROUP, IS_HIDDEN, SORTS, Mirror
from render_proc.pipeline.scratch import Scratch
from shm.protocol.tables import grown

_STRIDE = 8
_WORTH_SHARING = 1 << 16


class Content(NamedTuple):
    members: NDArray[np.int32]  # every node of the group but those below a hidden one, parents first
    queue: NDArray[np.int32]  # those that draw, in order
    y_sorted: NDArray[np.int32]  # those with y_sort, the group included


@helper
def _precedes(one: int, other: int, nodes: Nodes) -> bool:
    a, b = nodes[one], nodes[other]
    if a.parent != b.parent:
        return bool(a.parent < b.parent)
    return bool(a.z < b.z if a.z != b.z else a.arrival <= b.arrival)


@kernel
def _are_in_order(slots: Ints, nodes: Nodes) -> bool:
    at = 1
    while at < len(slots) and _precedes(slots[at - 1], slots[at], nodes):
        at += 1
    return at >= len(slots)


@helper
def _copy(source: Ints, start: int, end: int, target: Ints, at: int) -> int:
    for offset in range(end - start):
        target[np.uint64(at + offset)] = source[np.uint64(start + offset)]
    return at + end - start


@helper
def run_end(slots: Ints, start: int, end: int, flags: Bytes | Longs, wanted: int) -> int:
    """Where the run of slots whose flags are `wanted` ends. Copying runs whole is what makes large scenes cheap."""
    at = start
    while at < end and flags[np.uint32(slots[np.uint64(at)])] == wanted:
        at += 1
        while at - start >= _STRIDE and at + _STRIDE <= end:  # a long run is read with fewer branches
            others = 0
            for offset in range(_STRIDE):
                others |= flags[np.uint32(slots[np.uint64(at + offset)])] ^ wanted
            if others:
                start = at
                break
            at += _STRIDE
    return at


@kernel
def _merge(siblings: Ints, relinked: Bytes, arriving: Ints, nodes: Nodes, staying: Ints, merged: Ints) -> int:
    """Drop the relinked nodes from `siblings` and merge the sorted `arriving` in. Returns the new length."""
    kept = at = 0
    while at < len(siblings):
        end = run_end(siblings, at, len(siblings), relinked, 0)
        kept, at = _copy(siblings, at, end, staying, kept), end + 1
    done = length = 0
    for slot in arriving:
        # Gallop, then bisect: rows are large, so a few arrivals must not read them all.
        low, step = done, 1
        while low + step <= kept and _precedes(staying[low + step - 1], slot, nodes):
            low += step
            step *= 2
        while step > 1:
            step //= 2
            if low + step <= kept and _precedes(staying[low + step - 1], slot, nodes):
                low += step
        length = _copy(staying, done, low, merged, length)
        merged[length] = slot
        length, done = length + 1, low
    return _copy(staying, done, kept, merged, length)


@kernel
def _find_starts(siblings: Ints, parents: Ints, child_counts: Ints, starts: Ints) -> None:
    at = 0
    while at < len(siblings):
        parent = parents[siblings[at]]
        starts[parent] = at
        at += child_counts[parent]


@kernel
def _flatten(
    mirror: Mirror, group: int, starts: Ints, siblings: Ints, stack: IntRows, members: Ints, queue: Ints
) -> tuple[int, int, int]:
    """Returns the lengths of `members` and `queue`, and the union of the members' traits."""
    counts, traits = mirror.child_counts, mirror.traits
    member_count = queue_length = seen = depth = 0
    node, at, waiting = group, np.int64(starts[group]), 0
    while True:
        end = np.int64(starts[node]) + counts[node]
        while at < end:
            child = np.uint32(siblings[at])
            trait = traits[child]
            seen |= trait
            if waiting and not trait & BEHIND:
                queue[queue_length] = node
                queue_length += 1
                waiting = 0
            descends = trait & (HAS_CHILDREN | IS_GROUP | IS_HIDDEN) == HAS_CHILDREN
            after = at + 1 if descends else run_end(siblings, at + 1, end, traits, trait)
            member_count = _copy(siblings, at, after, members, member_count)
            if descends:
                stack[depth, 0], stack[depth, 1], stack[depth, 2] = node, after, waiting
                depth += 1
                node, after = np.int64(child), np.int64(starts[child])
                end = after + counts[child]
                waiting = trait & DRAWS
            elif trait & DRAWS:
                queue_length = _copy(siblings, at, after, queue, queue_length)
            at = after
        queue[queue_length] = node
        queue_length += waiting
        if depth == 0:
            return member_count, queue_length, seen
        depth -= 1
        node, at, waiting = np.int64(stack[depth, 0]), np.int64(stack[depth, 1]), np.int64(stack[depth, 2])


def _stable_order(keys: NDArray[np.uint32]) -> NDArray[np.uint32]:
    # Sorting key and index as one number is stable, and several times quicker than argsort.
    packed = keys.astype(np.uint64) << np.uint64(32) | np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    return packed.astype(np.uint32)


def top_down(heights: NDArray[np.floating]) -> NDArray[np.uint32]:
    """The stable order that puts the highest first."""
    bits = (np.float32(0) - heights.clip(-3e38, 3e38).astype(np.float32)).view(np.int32)
    return _stable_order((bits ^ (bits >> 31 | np.int32(-(1 << 31)))).view(np.uint32))


class Tree:
    def __init__(self, mirror: Mirror, pairs: Scratch) -> None:
        self._mirror = mirror
        # Every node that has a parent, by parent, z and arrival. A node's children begin at its `_starts`.
        self._siblings = np.zeros(0, np.int32)
        self._starts = np.zeros(1, np.int32)
        self._stack, self._pairs = Scratch(np.int32, 3), pairs

    def relink(self) -> None:
        mirror = self._mirror
        self._starts = grown(self._starts, mirror.slots, sparse=True)
        if mirror.any_relinked:
            moved = mirror.relinked[: mirror.slots].view(bool).nonzero()[0].astype(np.int32)
            arriving = moved[mirror.parents[moved] != 0]
            if not _are_in_order(arriving, mirror.nodes):  # new nodes mostly are
                arriving = arriving[np.lexsort([mirror.nodes[key][arriving] for key in ("arrival", "z", "parent")])]
            merged = np.empty(len(self._siblings) + len(arriving), np.int32)
            staying = self._pairs(mirror.slots).ravel()
            length = _merge(self._siblings, mirror.relinked, arriving, mirror.nodes, staying, merged)
            self._siblings = merged[:length]
            mirror.relinked[moved] = 0
            _find_starts(self._siblings, mirror.parents, mirror.child_counts, self._starts)
        mirror.any_relinked = False

    def content_of(self, group: int, siblings: NDArray[np.int32] | None = None) -> Content:
        mirror, room = self._mirror, self._mirror.slots + 1
        members, queue = self._pairs(room)[:room].reshape(2, room)
        siblings = self._siblings if siblings is None else siblings
        member_count, queue_length, traits = _flatten(
            mirror, group, self._starts, siblings, self._stack(room), members, queue
        )
        members, queue = members[:member_count].copy(), queue[:queue_length]
        tail = members[member_count - queue_length :]  # all that draws, where sprites follow a few plain nodes
        queue = tail if queue_length > _WORTH_SHARING and np.array_equal(tail, queue) else queue.copy()
        if traits & HAS_GLOBAL_Z:
            queue = queue.take(np.argsort(mirror.nodes["global_z"][queue], kind="stable"))
        y_sorted = members[mirror.traits.take(members) & (SORTS | IS_GROUP) == SORTS] if traits & SORTS else members[:0]
        if mirror.traits[group] & SORTS:
            y_sorted = np.append(y_sorted, np.int32(group))
        return Content(members, queue, y_sorted)

    def y_sorted_queue(
        self, group: int, content: Content, up: tuple[float, float], origin: tuple[float, float]
    ) -> NDArray[np.int32]:
        """The group's queue once its nodes are placed. `up` is how the screen's y grows with the group's x and y."""
        firsts = self._starts[content.y_sorted]
        counts = self._mirror.child_counts[content.y_sorted]
        if not counts.any():
            return content.queue
        places = np.repeat(firsts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
        children, world = self._siblings.take(places), self._mirror.world
        heights = up[1] * (world["ty"][children] - origin[1])
        if up[0]:
            heights += up[0] * (world["tx"][children] - origin[0])
        order = top_down(heights)
        z, parents = self._mirror.nodes["z"][children], self._mirror.parents.take(children)
        breaks = (z[1:] != z[:-1]) | (parents[1:] != parents[:-1])
        if breaks.any():
            runs = np.concatenate([[0], np.cumsum(breaks)]).astype(np.uint32)
            order = order.take(_stable_order(runs.take(order)))
        siblings = self._siblings.copy()
        siblings[places] = children.take(order)
        return self.content_of(group, siblings).queue
