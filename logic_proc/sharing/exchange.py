"""The exchange: a segment through which one range of a batch's rows passes between logic and its workers.

It holds three copies of the columns, each with a lock and a header. Two are *versions*: a block writes the older,
and publishes it by giving it the next number. The third holds *edits*: the columns that logic has written.

Plain stores have no order between processes on ARM, so a copy is read and written only under its lock, whose system
calls order them. There are two exceptions. Whoever holds WRITER may read the versions, as no one else writes them.
And a header that is read with no lock is a hint of whether to take one.

Logic only ever tries a lock, so no worker can hold it up. A worker waits only for logic to finish copying.
"""

import math
import os
import secrets
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shm.protocol.errors import SharingError

if sys.platform == "win32":
    from logic_proc.sharing.windows_segment import Segment
else:
    from logic_proc.sharing.posix_segment import Segment

# Locks. The first three are those of the copies. WRITER is held throughout a block.
VERSIONS, EDITS, WRITER = (0, 1), 2, 3
_ALIGNMENT = 64

Layout: TypeAlias = tuple[tuple[str, str, tuple[int, ...]], ...]  # each column's name, dtype and shape of a row


class Address(NamedTuple):
    """All that another process needs to find an exchange."""

    key: bytes
    place: Any
    start: int
    stop: int
    layout: Layout

    def __str__(self) -> str:
        return f"rows {self.start} to {self.stop}"

    def ended(self) -> SharingError:
        return SharingError(
            f"{self} are no longer shared: their batch was resized, dropped or unshared, or its process has ended"
        )


class Copy:
    """The columns, and a header that says how new they are."""

    def __init__(self, memory: Any, offset: int, count: int, layout: Layout) -> None:
        places, width = _offsets(count, layout), len(layout)
        header = memoryview(memory)[offset : offset + places[0]].cast("q")
        # Of a version: its number, which is 0 while it is not whole.
        self.number = header[:1]
        # By column: the version that last wrote it, and how many of logic's edits it has had.
        self.written_by, self.edits = header[1 : 1 + width], header[1 + width : 1 + 2 * width]
        self.columns: list[NDArray[Any]] = [
            np.frombuffer(memory, dtype, count * math.prod(row), offset + place).reshape(count, *row)
            for (_, dtype, row), place in zip(layout, places, strict=False)
        ]


def _offsets(count: int, layout: Layout) -> list[int]:
    """Where in a copy each column starts, and then where the copy ends."""
    sizes = [
        8 * (1 + 2 * len(layout)),
        *(count * math.prod(row) * np.dtype(dtype).itemsize for _, dtype, row in layout),
    ]
    return [int(end) for end in np.cumsum([-(-size // _ALIGNMENT) * _ALIGNMENT for size in sizes])]


def _size(count: int, layout: Layout) -> int:
    return (EDITS + 1) * _offsets(count, layout)[-1]


class Exchange:
    def __init__(self, segment: Segment, address: Address) -> None:
        self.segment, self.address = segment, address
        count, layout = address.stop - address.start, address.layout
        stride = _offsets(count, layout)[-1]
        self.copies = [Copy(segment.memory, stride * at, count, layout) for at in range(EDITS + 1)]
        self.indices = {name: at for at, (name, _, _) in enumerate(layout)}
        self.forget_locks()

    def forget_locks(self) -> None:
        # The system's locks do not keep apart the threads of one process on POSIX, nor one thread from itself.
        self._own_locks = [threading.Lock() for _ in range(WRITER + 1)]
        self.open_block: Any = None

    def try_lock(self, number: int) -> bool:
        is_locked = False
        if self._own_locks[number].acquire(blocking=False):
            try:
                is_locked = self.segment.try_lock(number)
            finally:
                if not is_locked:
                    self._own_locks[number].release()
        return is_locked

    def unlock(self, number: int) -> None:
        self.segment.unlock(number)
        self._own_locks[number].release()

    def newest_first(self) -> tuple[int, ...]:
        return VERSIONS if self.copies[0].number[0] >= self.copies[1].number[0] else VERSIONS[::-1]

    def withdrawal(self) -> list[Callable[[], object]]:
        """For its creator. After these calls, workers raise as they next enter or leave a block."""
        return [*self.segment.withdrawal(), partial(_attached.pop, self.address.key, None)]

    def check_offered(self) -> None:
        if not self.segment.is_offered():
            _attached.pop(self.address.key, None)
            raise self.address.ended()

    def free_pages(self) -> None:
        """Once it is withdrawn, unless a block is still writing to them."""
        if self.try_lock(WRITER):
            self.segment.free_pages()
            self.unlock(WRITER)


_attached: dict[bytes, Exchange] = {}  # by key; a pool's worker is given the same handles again and again
_attaching = threading.Lock()


def create(start: int, stop: int, layout: Layout) -> Exchange:
    key, size = secrets.token_bytes(16), _size(stop - start, layout)
    try:
        segment = Segment.create(key, size)
    except OSError as error:
        raise SharingError(
            f"cannot reserve {size:,} bytes of shared memory (/dev/shm on Linux): {error.strerror or error}. "
            "Free some, enlarge it (docker run --shm-size), or share fewer rows"
        ) from None
    return _attached.setdefault(key, Exchange(segment, Address(key, segment.place, start, stop, layout)))


def attached(address: Address) -> Exchange:
    if (found := _attached.get(address.key)) is not None:
        return found
    with _attaching:
        for key, each in list(_attached.items()):
            if not each.segment.is_offered():
                _attached.pop(key, None)
        if (found := _attached.get(address.key)) is not None:
            return found
        try:
            segment = Segment.attach(address.key, _size(address.stop - address.start, address.layout), address.place)
        except OSError as error:
            raise SharingError(f"cannot reach {address}: {error.strerror or error}") from None
        if segment is None:
            raise address.ended()
        return _attached.setdefault(address.key, Exchange(segment, address))


def _after_fork() -> None:
    global _attaching
    _attaching = threading.Lock()
    for exchange in _attached.values():
        exchange.forget_locks()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)
