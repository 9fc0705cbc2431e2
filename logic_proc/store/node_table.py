"""Every node's two rows, by slot. One table serves the whole process, with or without a Director.

The pose (x, y, rotation) is written by ctypes with no Python code in between, so its changes are found by
comparing with the last copy. Whoever writes any other field first marks the slot in `dirty`; a mark in `jumped`
does the same, and also says that the node appeared where it is rather than moved there.
"""

import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.interrupts import LibraryUninterrupted
from logic_proc.store.shadow import Shadow
from shm.protocol.rows import JUMPED, MAX_NODES, NODE, NODES, POSE, POSES
from shm.protocol.tables import blank_like, grown, opaque
from shm.protocol.wire import Rows

_BLOCK = 256
_WORTH_TRIMMING = 4096  # fewer cost next to nothing to scan, and may well be wanted again in the next frame


def _blank_row() -> NDArray[Any]:
    row = np.zeros(1, NODE)
    row[["scale_x", "scale_y", "opacity", "anchor_x", "anchor_y"]] = (1, 1, 255, 0.5, 0.5)
    row[["color", "channels"]] = (0xFFFFFFFF, 4)
    return opaque(row)


_BLANK = _blank_row()


def _marks(old: NDArray[np.bool_], length: int) -> tuple[bytearray, NDArray[np.bool_]]:
    """A longer set of marks: as a bytearray, which Python writes quickest, and as an array over the same bytes."""
    marks = bytearray(old).ljust(length, b"\0")
    return marks, np.frombuffer(marks, bool)


def _marked(marks: NDArray[np.bool_], first: int) -> tuple[slice | NDArray[np.intp], NDArray[np.uint32]]:
    """As an index, and as a list. Nodes that are made or changed together mostly lie in one run."""
    end = first + int(marks[first:].argmin())
    if end > first and not marks[end + marks[end:].argmax()]:
        return slice(first, end), np.arange(first, end, dtype=np.uint32)
    where = marks.nonzero()[0]
    return where, where.astype(np.uint32)


class Columns:
    """One memoryview a field. Setters go through these, as a numpy store costs thrice as much."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


class NodeTable:
    def __init__(self) -> None:
        # Nodes point into this, so it never moves. The system backs only the pages that are used.
        self.poses = blank_like(np.zeros(0, POSE), MAX_NODES)
        self._pose_rows = opaque(self.poses)
        self.rows = np.zeros(0, NODE)
        self._unsent = np.zeros(0, bool)
        self.dirty, self.dirty_slots = _marks(self._unsent, 0)
        self.jumped, self.jumped_slots = _marks(self._unsent, 0)
        self.columns = Columns()
        self.fields: dict[str, Any] = {}  # the columns by name
        self.columns.__dict__ = self.fields
        self.arrivals = 0
        self.tree_version = 0  # counts what can start or stop a node running: changes of parent and `paused`
        self.running_version = 0  # leaves out the moves of nodes with neither children nor tasks
        self.free: list[int] = []
        self.released: list[int] = []  # finalisers add to this, from any thread
        self.freed_elements: list[tuple[int, int]] = []
        self.top = self.slots_sent = 1
        self._last_poses = Shadow(POSES)
        self._in_frame: slice | NDArray[np.intp] | None = None
        self._extend()

    def note_new_tree(self) -> None:
        self.tree_version += 1
        self.running_version += 1

    def allocate(self) -> int:
        if not self.free:
            with LibraryUninterrupted():
                self.recycle()
                if len(self.free) < _BLOCK:
                    self._extend()
        return self.free.pop()

    def _extend(self) -> None:
        top = min(self.top + _BLOCK, MAX_NODES)
        if top == self.top and not self.free:
            raise MemoryError(f"there are {MAX_NODES:,} nodes, which is the limit; use a SpriteBatch")
        if top > len(self.rows):
            self.rows, self._unsent = grown(self.rows, top), grown(self._unsent, top)
            self.dirty, self.dirty_slots = _marks(self.dirty_slots, len(self.rows))
            self.jumped, self.jumped_slots = _marks(self.jumped_slots, len(self.rows))
            self._last_poses.reserve(top)
            self.fields.update({sys.intern(name): self.rows[name].data for name in NODE.names or ()})
        self._blank(slice(self.top, top))
        self.free[:0] = range(top - 1, self.top - 1, -1)
        self.top, self.slots_sent = top, max(top, self.slots_sent)

    def _blank(self, slots: slice | NDArray[np.intp]) -> None:
        generations = self.rows["generation"][slots] + np.uint16(1)
        opaque(self.rows)[slots] = _BLANK
        self.rows["generation"][slots] = generations

    def recycle(self) -> None:
        """Carry out the releases that finalisers have queued."""
        if not self.released:
            return
        released = self.released[:]
        del self.released[: len(released)]
        slots = np.sort(np.fromiter(released, np.intp, len(released)))
        slots = slots[np.append(True, slots[1:] != slots[:-1])]  # a user's finaliser may queue its slot twice
        batches = slots[self.rows["count"][slots] > 0]
        self.freed_elements += self.rows[["first", "count"]][batches].tolist()
        self.running_version += bool(self.rows["parent"][slots].any())
        self._blank(slots)
        self._pose_rows[slots] = self._pose_rows[0]
        self.dirty_slots[slots], self.jumped_slots[slots] = True, False
        self.tree_version += 1
        self.free += slots[::-1].tolist()  # low slots first keeps memory order near draw order
        if len(released) > self.top // 4 + _WORTH_TRIMMING:
            self._trim()

    def _trim(self) -> None:
        used = np.ones(self.top, bool)
        used[self.free] = False
        self.top = int(used.nonzero()[0][-1]) + 1
        self.free = (~used[: self.top]).nonzero()[0][::-1].tolist()

    def resend_all(self) -> None:
        self.recycle()
        self._trim()
        self.slots_sent = self.top
        self.dirty_slots[self.top :] = self._unsent[:] = False
        self._unsent[1 : self.top] = True  # not `dirty`, which would tell layouts and labels that a node has changed
        self._last_poses = Shadow(POSES)
        self._last_poses.reserve(len(self.rows))

    def collect(self) -> list[Rows | None]:
        """The rows that the renderer lacks. Later writes to nodes do not show in them."""
        self.recycle()
        self._last_poses.reserve(self.top)
        self._last_poses.absorb(0, self._pose_rows[: self.top])
        unsent, dirty = self._unsent[: self.slots_sent], self.dirty_slots[: self.slots_sent]
        jumped, any_jumped = self.jumped_slots[: self.slots_sent], self.jumped.find(1, 0, self.slots_sent) >= 0
        unsent |= dirty | jumped if any_jumped else dirty
        dirty[:] = False
        self._in_frame = None
        if not unsent[first := int(unsent.argmax())]:
            return [None, self._last_poses.unsent()]
        where, slots = _marked(unsent, first)
        self._in_frame = where
        if any_jumped:
            self.rows["touched"][where] |= jumped[where] * np.uint8(JUMPED)
            jumped[:] = False
        values = opaque(self.rows)[where].copy() if isinstance(where, slice) else opaque(self.rows).take(where)
        return [Rows(NODES, 0, slots, values), self._last_poses.unsent()]

    def mark_sent(self) -> None:
        self._last_poses.mark_sent()
        if self._in_frame is not None:
            self._unsent[self._in_frame] = False
            self.rows["touched"][self._in_frame] = 0
