"""The ring: shared memory that one process fills and the other reads, a contiguous span at a time.

No cursor lives in the memory itself. The writer announces each span over the link, and the reader
answers with how many spans it has finished.
"""

import contextlib
import os
import secrets
import sys
import time
from collections import deque
from multiprocessing import resource_tracker
from multiprocessing.shared_memory import SharedMemory
from pathlib import Path
from typing import Any, Self

from shm.protocol.errors import ProtocolError, RendererError

MIN_SIZE = 1 << 10
MAX_SIZE = 1 << 32
# Spans in flight. A link holds only a few hundred unread messages, so announcing one never blocks.
CREDIT = 32


_PREFIX = "tandem2d-L"  # for locked: versions that take no lock may be running too, and theirs must be left
_LOCKING_SECONDS = 60  # far longer than it takes from creating a segment to locking it


def new_name() -> str:
    return f"{_PREFIX}{secrets.token_hex(8)}"  # macOS allows 30 characters


def _open(name: str, size: int = 0, unlink: bool = False) -> SharedMemory:
    """Open without the resource tracker, a third process that would warn at exit and outlive `close`."""
    with contextlib.ExitStack() as restore:
        if sys.version_info >= (3, 13):
            memory = SharedMemory(name, size > 0, size, track=False)
        else:
            for hook in ("register", "unregister"):
                restore.callback(setattr, resource_tracker, hook, getattr(resource_tracker, hook))
                setattr(resource_tracker, hook, lambda *_: None)
            memory = SharedMemory(name, size > 0, size)
        if unlink:
            with contextlib.suppress(FileNotFoundError):
                memory.unlink()
        return memory


def discard(name: str) -> None:
    """Remove a segment that its peer never attached to, if it is there."""
    with contextlib.suppress(OSError, ValueError):
        Ring.attach(name, 0).close()


if sys.platform == "linux":
    import fcntl

    def _sweep() -> None:
        """Remove the segments of pairs that were killed before both had attached. A living creator holds a lock."""
        for path in Path("/dev/shm").glob(_PREFIX + "[0-9a-f]" * 16):
            with contextlib.suppress(OSError), open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as segment:
                found = os.fstat(segment.fileno())
                if found.st_blocks or time.time() - found.st_mtime > _LOCKING_SECONDS:  # it is locked, then filled
                    fcntl.flock(segment, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    path.unlink()


class Ring:
    def __init__(self, memory: SharedMemory, size: int) -> None:
        self._memory = memory
        self.size = size  # macOS and Windows round the segment's own size up

    @classmethod
    def create(cls, name: str, size: int) -> Self:
        if not MIN_SIZE <= size <= MAX_SIZE:
            raise ProtocolError(f"malformed ring size {size}")
        try:
            memory: Any = _open(name, size)
            if sys.platform == "linux":
                fcntl.flock(memory._fd, fcntl.LOCK_EX)
                _sweep()
                # Without this, a full /dev/shm is a SIGBUS at some later write.
                os.posix_fallocate(memory._fd, 0, size)
        except OSError as error:
            discard(name)
            raise RendererError(
                f"cannot reserve {size:,} bytes of shared memory (/dev/shm on Linux): {error.strerror}. "
                "Free some, enlarge it (docker run --shm-size), or pass a smaller ring_size"
            ) from None
        return cls(memory, size)

    @classmethod
    def attach(cls, name: str, size: int) -> Self:
        """Attach and remove the name: from here on, the memory goes when both processes have."""
        return cls(_open(name, unlink=True), size)

    def span(self, start: int, size: int) -> memoryview:
        if start < 0 or size <= 0 or start % 16 or start + size > self.size:
            raise ProtocolError(f"malformed span: {size} bytes at {start}, in a ring of {self.size}")
        assert self._memory.buf is not None
        return self._memory.buf[start : start + size]

    def close(self) -> None:
        memory: Any = self._memory
        # SharedMemory forgets its descriptor only after closing it. Interrupted in between, it would close that
        # number again, whoever has it by then.
        descriptor, memory._fd = memory._fd, -1
        if descriptor >= 0:
            os.close(descriptor)
        try:
            memory.close()
        except BufferError:
            # A traceback still holds a view. The mapping goes with that view instead.
            memory._mmap = None
            memory.close()


class RingSpace:
    """The writer's account of which spans the reader still holds."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._held: deque[tuple[int, int]] = deque()
        self._freed = 0

    @property
    def in_flight(self) -> int:
        return len(self._held)

    @property
    def freed(self) -> int:
        return self._freed

    @property
    def claimed(self) -> int:
        """How many spans there have been."""
        return self._freed + len(self._held)

    def claim(self, size: int, needs_credit: bool = True) -> int | None:
        """The start of `size` free bytes, or None until the reader has freed more."""
        start = self._find(size) if len(self._held) < CREDIT or not needs_credit else None
        if start is not None:
            self._held.append((start, (start + size + 15) & ~15))
        return start

    def claim_all(self) -> None:
        """Lend the reader the whole ring, from when it has read the spans before."""
        self._held.append((0, self._size))

    def _find(self, size: int) -> int | None:
        if not self._held:
            return 0 if size <= self._size else None
        tail, (newest, head) = self._held[0][0], self._held[-1]
        if newest < tail:
            return head if head + size <= tail else None
        # Wrapping early keeps small frames in a small part of the ring, which stays in cache.
        if head + size <= self._size and tail < max(4 * size, 1 << 20):
            return head
        return 0 if size <= tail else None

    def free(self, spans_read: int) -> None:
        if not 0 <= spans_read - self._freed <= len(self._held):
            raise ProtocolError(f"malformed status: {spans_read} spans read")
        while self._freed < spans_read:
            self._held.popleft()
            self._freed += 1
