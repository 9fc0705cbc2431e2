"""A limit on the surfaces and plans that a client's frames may make the renderer hold. Only a replay sets one."""

import weakref
from typing import Any

from shm.protocol.errors import ProtocolError


class MemoryLimit:
    def __init__(self) -> None:
        self.start(None)

    def start(self, limit: int | None) -> None:
        self._limit, self._total = limit, 0
        self._held: dict[weakref.ref[Any], int] = {}

    def hold(self, owner: object, size: int) -> None:
        """`owner` takes `size` bytes, in place of what it took before, until it is collected."""
        if self._limit is not None:
            key = weakref.ref(owner, self._forget)
            self._total += size - self._held.get(key, 0)
            self._held[key] = size
            if self._total > self._limit:
                raise ProtocolError(
                    f"drawing it needs more than the limit of {self._limit >> 20:,} MB; --max-memory raises it"
                )

    def _forget(self, key: "weakref.ref[Any]") -> None:
        size = self._held.pop(key, 0)
        self._total -= size
