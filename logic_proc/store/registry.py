"""The ids of resources, and which of them the renderer lacks. Each lives as long as its object."""

import weakref
from collections import deque

from logic_proc.base.interrupts import LibraryUninterrupted
from logic_proc.store.interfaces import ResourceInterface
from shm.protocol.rows import INDEX_BITS, INDEX_MASK
from shm.protocol.wire import COMMAND_FIELDS, Command

_DEFINITION_ORDER = {name: rank for rank, name in enumerate(COMMAND_FIELDS)}


def _definition_rank(resource: ResourceInterface) -> int:
    return _DEFINITION_ORDER[resource.t2d_command]


class Registry:
    def __init__(self) -> None:
        self.changed: set[int] = set()
        self.released: deque[int] = deque()  # finalisers add to this, from any thread
        self._live: weakref.WeakValueDictionary[int, ResourceInterface] = weakref.WeakValueDictionary()
        self._spare_ids: list[int] = []
        self._indices_used = 0
        self._defined: set[int] = set()  # in the renderer
        self._releases: list[int] = []
        self._in_frame: list[ResourceInterface] = []  # kept alive until the frame that defines them is sent
        self._releases_in_frame = 0

    def add(self, resource: ResourceInterface) -> int:
        if self.released:
            with LibraryUninterrupted():
                self._recycle()
        if self._spare_ids:
            new_id = self._spare_ids.pop()
        elif self._indices_used < INDEX_MASK:
            new_id = self._indices_used = self._indices_used + 1
        else:
            raise MemoryError(f"there are {INDEX_MASK:,} textures, materials and groups, which is the limit")
        self._live[new_id] = resource
        self.changed.add(new_id)
        return new_id

    def get(self, resource_id: int) -> ResourceInterface | None:
        return self._live.get(resource_id)

    def living(self) -> list[ResourceInterface]:
        """Each after what it names."""
        return sorted(self._live.values(), key=_definition_rank)

    def is_defined(self, resource: ResourceInterface) -> bool:
        return resource.t2d_id in self._defined

    def held_by_renderer(self) -> list[int]:
        return [*self._defined, *self._releases]

    def _recycle(self) -> None:
        while self.released:
            old_id = self.released.popleft()
            self.changed.discard(old_id)
            if old_id in self._defined:
                self._defined.remove(old_id)
                self._releases.append(old_id)
            if (next_id := old_id + (1 << INDEX_BITS)) < 1 << 32:
                self._spare_ids.append(next_id)

    def resend_all(self) -> None:
        self._in_frame, self._releases = [], []
        self._defined.clear()
        self.changed.update(self._live)

    def collect(self) -> list[Command]:
        """Call before the tables are collected: whatever is released here has then left their rows."""
        if not (self.changed or self.released or self._releases or self._in_frame):
            self._releases_in_frame = 0
            return []
        self.changed.update(resource.t2d_id for resource in self._in_frame)
        self._in_frame = []
        self._in_frame = [resource for key in list(self.changed) if (resource := self.get(key)) is not None]
        self._in_frame.sort(key=_definition_rank)
        self.changed.clear()
        self._recycle()
        self._releases_in_frame = len(self._releases)
        return [Command("release", old_id, {}) for old_id in self._releases] + [
            command for each in self._in_frame for command in each.t2d_commands(each.t2d_id in self._defined)
        ]

    def mark_sent(self) -> None:
        for resource in self._in_frame:
            self._defined.add(resource.t2d_id)
            resource.t2d_sent()
        del self._releases[: self._releases_in_frame]
        self._in_frame = []
