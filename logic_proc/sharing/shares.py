"""Logic's side: takes what workers have published into a batch's columns, and passes on what logic writes there.

A column that logic writes outranks that column of any block which began before it was passed on.
"""

import os
import sys
import threading
import weakref
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.interrupts import Uninterrupted
from logic_proc.sharing import exchange
from logic_proc.sharing.exchange import EDITS, Copy

_TRIES = 3  # a quick worker may have moved on between a look at the headers and the lock


def _bits(values: NDArray[Any]) -> NDArray[Any]:
    """To compare by, so that NaN equals itself."""
    return values.reshape(-1).view(np.uint8 if values.nbytes % 4 else np.uint32)


class Share:
    """One range of a batch. It is withdrawn once nothing refers to it."""

    _withdrawal: Sequence[Callable[[], object]] = ()

    def __init__(self, arrays: Mapping[str, NDArray[Any]], start: int, stop: int) -> None:
        self._names, self._columns = list(arrays), [array[start:stop] for array in arrays.values()]
        layout = tuple((name, array.dtype.str, array.shape[1:]) for name, array in arrays.items())
        self._exchange = exchange.create(start, stop, layout)
        self._withdrawal = self._exchange.withdrawal()
        self.address = self._exchange.address
        self._mutex = threading.RLock()  # a pool pickles its tasks on a thread of its own
        self._version, self._written_by = 0, [0] * len(layout)  # of what the columns hold
        self._edited = set(range(len(layout)))  # columns that have yet to be passed on
        self._watched: dict[int, NDArray[Any]] = {}  # columns that the user may write in place, as last seen
        _own[self.address.key] = self
        self.post_edits()

    def __deepcopy__(self, memo: dict[int, Any]) -> None:
        """A copy of a batch shares nothing."""

    def __del__(self) -> None:
        for call in self._withdrawal:
            call()

    @property
    def is_open(self) -> bool:
        return bool(self._withdrawal)

    def end(self) -> list[str]:
        """Returns as `take_news`, which it does last, so that no block is lost without an error."""
        with self._mutex:
            if not self.is_open:
                return []
            self.post_edits()
            for call in self._withdrawal:
                call()
            try:
                return self.take_news()
            finally:
                self._withdrawal = ()
                self._exchange.free_pages()

    def disown(self) -> None:
        """In a forked child, which is a worker like any other."""
        self._withdrawal = ()
        self._mutex = threading.RLock()

    def watch(self, name: str) -> None:
        with self._mutex:
            if (at := self._names.index(name)) not in self._watched:
                self._watched[at] = self._columns[at].copy()

    def watch_only(self, names: Collection[str]) -> None:
        with self._mutex:
            self._watched = {at: seen for at, seen in self._watched.items() if self._names[at] in names}

    def note_edit(self, name: str) -> None:
        with self._mutex:
            self._edited.add(self._names.index(name))

    def post_edits(self) -> None:
        """If a worker is reading earlier edits, these wait for the next call."""
        with self._mutex:
            for at, seen in self._watched.items():
                if not np.array_equal(_bits(seen), _bits(self._columns[at])):
                    self._edited.add(at)
                    np.copyto(seen, self._columns[at])
            if self._edited and self.is_open and self._exchange.try_lock(EDITS):
                try:
                    edits = self._exchange.copies[EDITS]
                    for at in self._edited:
                        np.copyto(edits.columns[at], self._columns[at])
                        edits.edits[at] += 1
                    self._edited.clear()
                finally:
                    self._exchange.unlock(EDITS)

    def has_news(self) -> bool:
        """A hint, which is cheap. It is right about any block that this process has since been told of."""
        first, second, _ = self._exchange.copies
        return self.is_open and max(first.number[0], second.number[0]) > self._version

    def take_news(self) -> list[str]:
        """After `post_edits`. Returns the names of the columns that it wrote."""
        with self._mutex:
            for _ in range(_TRIES):
                for at in self._exchange.newest_first() if self.has_news() else ():
                    version = self._exchange.copies[at]
                    if version.number[0] > self._version and self._exchange.try_lock(at):
                        try:
                            if version.number[0] > self._version:
                                return self._take(version)
                        finally:
                            self._exchange.unlock(at)
        return []

    def _take(self, version: Copy) -> list[str]:
        taken, posted = [], self._exchange.copies[EDITS].edits
        for at, written_by in enumerate(version.written_by):
            if written_by != self._written_by[at] and version.edits[at] == posted[at] and at not in self._edited:
                np.copyto(self._columns[at], version.columns[at])
                if at in self._watched:
                    np.copyto(self._watched[at], version.columns[at])
                self._written_by[at] = written_by
                taken.append(self._names[at])
        self._version = version.number[0]
        return taken


_own: weakref.WeakValueDictionary[bytes, Share] = weakref.WeakValueDictionary()  # by key


def post_edits(key: bytes) -> None:
    """If these rows are of this process's batch."""
    if (share := _own.get(key)) is not None:
        with Uninterrupted():
            share.post_edits()


def _before_fork() -> None:
    for reference in _own.valuerefs():
        if (share := reference()) is not None:
            share.post_edits()


def _after_fork() -> None:
    for share in list(_own.values()):
        share.disown()
    _own.clear()


if sys.platform != "win32":
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork)
