"""A worker's side: one `with` block, from the version that it starts with to the one that it publishes."""

import threading
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.sharing.exchange import EDITS, WRITER, Exchange
from shm.protocol.errors import SharingError

_PAUSE = 1e-4  # seconds between tries of a lock under which logic is copying


class Block:
    """A column is copied from the latest version only when it is first used, or else only if it has to be."""

    def __init__(self, exchange: Exchange) -> None:
        self.exchange, self.thread = exchange, threading.get_ident()
        self._locks: list[int] = []
        self._views: dict[int, NDArray[Any]] = {}
        self._filled: set[int] = set()

    def begin(self) -> None:
        exchange = self.exchange
        if not exchange.try_lock(WRITER):
            raise SharingError(f"{exchange.address} are in another process's or thread's block; give each its own rows")
        self._locks.append(WRITER)
        exchange.open_block = self
        exchange.check_offered()
        latest, older = exchange.newest_first()
        self._wait_for(older)
        self._latest, self._next = exchange.copies[latest], exchange.copies[older]
        self._number = self._latest.number[0] + 1
        self._next.number[0] = 0
        self._next.edits[:] = self._latest.edits
        if exchange.copies[EDITS].edits != self._latest.edits:
            self._take_edits()

    def _wait_for(self, lock: int) -> None:
        while not self.exchange.try_lock(lock):
            time.sleep(_PAUSE)
        self._locks.append(lock)

    def _take_edits(self) -> None:
        self._wait_for(EDITS)
        edited = self.exchange.copies[EDITS]
        for at, edits in enumerate(edited.edits):
            if edits != self._next.edits[at]:
                self._fill(at, edited.columns[at])
                self._next.edits[at] = edits
        self.exchange.unlock(self._locks.pop())

    def _fill(self, at: int, source: NDArray[Any]) -> None:
        # If the block is abandoned, the next has the same number, and must not take this column for its own.
        self._next.written_by[at] = -1
        np.copyto(self._next.columns[at], source)
        self._filled.add(at)

    def column(self, name: str) -> NDArray[Any]:
        if not self._locks:
            raise SharingError(f"the block of {self.exchange.address} has ended; enter the handle again")
        if (at := self.exchange.indices.get(name)) is None:
            raise AttributeError(f"these rows have no column {name!r}")
        if at not in self._views:
            if at not in self._filled:
                self._fill(at, self._latest.columns[at])
            self._views[at] = self._next.columns[at].view()
        return self._views[at]

    def publish(self) -> None:
        latest, version = self._latest, self._next
        for at, written_by in enumerate(latest.written_by):
            if at in self._views:
                version.written_by[at] = self._number
            elif at in self._filled or version.written_by[at] != written_by:
                if at not in self._filled:
                    self._fill(at, latest.columns[at])
                # An edit that was only passed on counts as written, so that the other version catches up with it.
                version.written_by[at] = self._number if version.edits[at] != latest.edits[at] else written_by
        version.number[0] = self._number

    def end(self) -> None:
        """Safe twice, and after a `begin` that raised."""
        for view in self._views.values():
            view.flags.writeable = False  # a later write would show half done, or never
        if self.exchange.open_block is self:
            self.exchange.open_block = None
        while self._locks:
            self.exchange.unlock(self._locks.pop())
