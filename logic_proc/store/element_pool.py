"""The elements of every batch, in shared tables, so that small batches can share a draw call."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.store.node_table import NodeTable
from logic_proc.store.shadow import Shadow
from shm.protocol import rows
from shm.protocol.wire import Rows

# What the renderer must measure again when a table changes. ROTATIONS also holds radii and widths.
_TOUCHES = {
    rows.POSITIONS: rows.PLACES,
    rows.ROTATIONS: rows.SIZES,
    rows.SCALES: rows.SIZES,
    rows.COLORS: rows.APPEARANCE,
    rows.FRAMES: rows.SIZES,
    rows.JUMPS: rows.APPEARANCE,
    rows.RESIDUES: rows.PLACES,
}
_WORTH_PACKING = 1 << 16  # vacant rows
_KEPT_FOR_REUSE = 1 << 18  # while the tables need not grow: the next level may fit where the last one was


def _room_for(count: int) -> int:
    """Sizes come in classes, four to an octave, so that a freed range fits a later batch exactly."""
    step = 1 << max(3, count.bit_length() - 3)
    return -(-count // step) * step


class ElementPool:
    """Written only while a frame is collected, as a frame that waits to be sent points into its tables."""

    def __init__(self, nodes: NodeTable) -> None:
        self._nodes = nodes
        self.tables = {name: Shadow(name) for name in rows.ELEMENT_TABLES}
        self.top = 0
        self.sends_at_once = False  # the frame being collected will not have to wait
        self._free: defaultdict[int, list[int]] = defaultdict(list)
        self._vacant = 0  # the rows in `_free`
        self._renderer_top = 0  # `top` in the last frame that was sent

    def stays_in_place(self, slot: int, count: int) -> bool:
        before = self._nodes.columns.count[slot]
        return count == before or _room_for(count) == _room_for(before)

    def resize(self, slot: int, count: int) -> int:
        """Give the node `count` elements and return the first. Unless it `stays_in_place`, write them all again."""
        firsts, counts = self._nodes.fields["first"], self._nodes.fields["count"]
        first: int = firsts[slot]
        before = counts[slot]
        if count != before:
            if not self.stays_in_place(slot, count):
                vacated, first = first, self._take(_room_for(count))
                self._give_back(vacated, before)
            elif count < before:
                self._forget_regions(first + count, first + before)
            firsts[slot], counts[slot], self._nodes.dirty[slot] = first, count, True
        return first

    def write(self, slot: int, columns: Mapping[int, NDArray[Any]], skipped: int = 0, may_borrow: bool = False) -> None:
        """Set a node's elements after the first `skipped`, from contiguous arrays of the tables' types.

        `may_borrow` promises that nothing writes to the arrays during this collection.
        """
        first = self._nodes.fields["first"][slot] + skipped
        for name, values in columns.items():
            if self.tables[name].absorb(first, values, may_borrow and self.sends_at_once and name != rows.FRAMES):
                turns = name == rows.ROTATIONS and self._nodes.fields["form"][slot] == rows.PICTURE
                self._nodes.fields["touched"][slot] |= rows.APPEARANCE if turns else _TOUCHES[name]
                self._nodes.dirty[slot] = True

    def resize_to_rewrite(self, slots: NDArray[np.intp], counts: NDArray[np.intp]) -> NDArray[np.intp]:
        """`resize` for many small batches, whose every element the caller then writes with `scatter`."""
        resized = self._nodes.rows["count"][slots] != counts
        for slot, count in zip(slots[resized].tolist(), counts[resized].tolist(), strict=True):
            self.resize(slot, count)
        self._nodes.rows["touched"][slots] |= rows.PLACES | rows.SIZES | rows.APPEARANCE
        self._nodes.dirty_slots[slots] = True
        return self._nodes.rows["first"][slots].astype(np.intp)

    def scatter(self, elements: NDArray[np.intp], columns: Mapping[int, NDArray[Any]]) -> None:
        for name, values in columns.items():
            self.tables[name].scatter(elements, values)

    def _take(self, room: int) -> int:
        if not room:
            return 0
        if self._free[room]:
            self._vacant -= room
            return self._free[room].pop()
        if self.top + room > rows.MAX_ELEMENTS:
            raise MemoryError(f"all batches together are past the limit of {rows.MAX_ELEMENTS:,} elements")
        self.top += room
        for shadow in self.tables.values() if self.top > len(self.tables[rows.ELEMENT_TABLES[-1]].values) else ():
            shadow.reserve(self.top)
        self._overwrite(self.top - room, self.top)
        return self.top - room

    def _give_back(self, first: int, count: int) -> None:
        if count:
            self._forget_regions(first, first + count)
            self._free[_room_for(count)].append(first)
            self._vacant += _room_for(count)

    def _forget_regions(self, first: int, end: int) -> None:
        # Unused rows travel along with their neighbours, and must not name a released region.
        self.tables[rows.FRAMES].values[first:end] = 0

    def recycle(self) -> None:
        while self._nodes.freed_elements:
            self._give_back(*self._nodes.freed_elements.pop())

    def resend_all(self) -> None:
        self._renderer_top = 0
        self._pack()

    def pack_if_wasteful(self) -> None:
        """Before the node table is collected. The work is within a few times that of the rows which were vacated."""
        self._nodes.recycle()
        self.recycle()
        if self._vacant > self.top // 4 + (_WORTH_PACKING if self.top > self._renderer_top else _KEPT_FOR_REUSE):
            self._pack()

    def _pack(self) -> None:
        """Move the batches together, in tables that are no longer than they need."""
        self.copy_borrowed()
        self.recycle()
        nodes = self._nodes.rows[: self._nodes.top]
        slots = nodes["count"].nonzero()[0]
        slots = slots[nodes["first"][slots].argsort()]
        rooms = np.fromiter(map(_room_for, nodes["count"][slots].tolist()), np.intp, len(slots))
        firsts = rooms.cumsum() - rooms
        self.top, self._vacant = int(rooms.sum()), 0
        self._free.clear()
        sources = np.repeat(nodes["first"][slots] - firsts, rooms) + np.arange(self.top)
        nodes["first"][slots], self._nodes.dirty_slots[slots] = firsts, True
        for name, old in self.tables.items():
            shadow = self.tables[name] = Shadow(name)
            shadow.reserve(self.top)
            if self.top:
                shadow.absorb(0, old.values.take(sources, axis=0))
        self._overwrite(0, self.top)

    def _overwrite(self, first: int, end: int) -> None:
        """A shadow must equal what the renderer holds, which is zero only past the end of its tables."""
        for shadow in self.tables.values() if first < self._renderer_top else ():
            shadow.resend(first, min(end, self._renderer_top))

    def collect(self) -> list[Rows | None]:
        self.recycle()
        if not self.top:
            return []
        borrowed = [shadow.borrowed() for shadow in self.tables.values()]
        return [shadow.unsent() for shadow in self.tables.values()] + borrowed

    def mark_sent(self, in_ring: Callable[[], list[Rows]]) -> None:
        self._renderer_top = self.top
        for shadow in self.tables.values() if self.top else ():
            shadow.mark_sent(in_ring)

    def copy_borrowed(self) -> None:
        """Stop relying on the last frame's bytes in the ring."""
        for shadow in self.tables.values() if self.top else ():
            shadow.copy_borrowed()
