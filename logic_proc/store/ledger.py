"""When each row last changed. With it, any number of readers can each find what they lack.

The store's own marks serve one reader. A lone Director is that reader; beside others, the ledger is.
"""

import weakref
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from logic_proc.store import changes
from logic_proc.store.forest import forest
from logic_proc.store.interfaces import DirectorState, Flushable
from shm.protocol import rows
from shm.protocol.tables import grown
from shm.protocol.wire import Command, Frame

# The columns of `Ledger.touched`. The last is ours: the batch has moved in the element tables, or changed its count.
TOUCH_BITS = np.array([rows.PLACES, rows.SIZES, rows.APPEARANCE, rows.JUMPED, 0], np.uint8)
# The fields by which a node names something else. The last two are its range of elements.
_LINKS = "parent", "content", "material", "first", "count"
_NO_SLOTS = np.zeros(0, np.uint32)


class Reader(Protocol):
    def note(self, commands: list[Command]) -> None:
        """Resources have been defined, patched or released."""


class Ledger:
    def __init__(self) -> None:
        self.now = self.latest_file = 0
        self.changed = [np.zeros(0, np.int64) for _ in rows.ROW_TYPES]  # by table, then by row
        self.latest = [0] * len(rows.ROW_TYPES)  # by table
        self.touched = np.zeros((0, len(TOUCH_BITS)), np.int64)
        self._links = np.zeros((0, len(_LINKS)), np.uint32)  # by slot
        self.rebound = _NO_SLOTS  # the rising slots whose links changed in the latest frame
        self.readers: weakref.WeakSet[Reader] = weakref.WeakSet()

    def update(self, stepping: Sequence[DirectorState]) -> Frame:
        """Take in all that has changed, and return it. What other Directors have put off waits for their own steps."""
        forest.refresh(stepping[0])
        wanted = set(stepping)

        def director_of(thing: Flushable) -> DirectorState | None:
            owner = forest.owner_of(getattr(thing, "t2d_slot", 0)) or stepping[0]
            return owner if owner in wanted else None

        self.note(frame := changes.collect(0, stepping[0], director_of=director_of))
        changes.mark_sent()
        return frame

    def forget_links(self) -> None:
        """It has missed the frames of a lone Director."""
        self._links[:] = np.iinfo(np.uint32).max

    def note(self, frame: Frame) -> None:
        self.now = now = self.now + 1
        self.rebound = _NO_SLOTS
        if frame.node_slots > len(self._links) or frame.elements > len(self.changed[rows.POSITIONS]):
            self._links, self.touched = grown(self._links, frame.node_slots), grown(self.touched, frame.node_slots)
            lengths = (frame.node_slots if name <= rows.NODES else frame.elements for name in range(len(self.changed)))
            self.changed = list(map(grown, self.changed, lengths))
        for record in frame.rows:
            self.changed[record.table][record.where] = self.latest[record.table] = now
            if record.table == rows.NODES and record.indices is not None:
                slots, nodes = record.indices, record.values.view(rows.NODE)
                links = np.column_stack([nodes[name] for name in _LINKS])
                differs, marks = links != self._links.take(slots, axis=0), nodes["touched"][:, None] & TOUCH_BITS
                if differs.any():
                    marks[:, -1], self._links[slots] = differs[:, -2] | differs[:, -1], links
                    self.rebound = slots[differs.any(axis=1)]
                at, column = marks.nonzero()
                self.touched[slots[at], column] = now
        if frame.commands:
            if any(each.name == "image" and each.fields["path"] for each in frame.commands):
                self.latest_file = now
            for reader in self.readers:
                reader.note(frame.commands)


ledger = Ledger()
