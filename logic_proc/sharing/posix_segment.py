"""Shared memory with locks, on Linux and macOS. It is a file that has no name, so nothing is ever left of it.

Other processes get its descriptor from a thread of its creator, over a socket. The locks are on the file's bytes.
They belong to a process and end with it, and a fork inherits none.
"""

import atexit
import contextlib
import fcntl
import mmap
import os
import secrets
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Self

assert sys.platform != "win32"  # type checkers stop here on Windows

FOLDER = "/dev/shm" if sys.platform == "linux" else None
_CREATOR_LOCK = 1 << 16  # beyond those that callers number
_ZEROS_A_WRITE = 1 << 20


class Segment:
    """A process has at most one for each file, as closing any descriptor of a file ends all its locks on it."""

    def __init__(self, descriptor: int, key: bytes, size: int, place: Any) -> None:
        self._file = open(descriptor, "r+b", buffering=0)  # noqa: SIM115
        self.memory = mmap.mmap(descriptor, size)
        self._key, self.place = key, place

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()

    @classmethod
    def create(cls, key: bytes, size: int) -> Self:
        """Whoever has `key`, and the segment's `place`, can attach to it."""
        with tempfile.TemporaryFile(buffering=0, dir=FOLDER) as file:
            _reserve(file.fileno(), size)
            place = _lender.start()
            segment = cls(os.dup(file.fileno()), key, size, place)
        fcntl.lockf(segment._file, fcntl.LOCK_EX, 1, _CREATOR_LOCK)
        _lender.segments[key] = segment
        return segment

    @classmethod
    def attach(cls, key: bytes, size: int, place: Any) -> Self | None:
        """None if it has been withdrawn, or its creator has ended."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(None)
            try:
                connection.connect(place)
                connection.sendall(key)
                answer, descriptors, _, _ = socket.recv_fds(connection, 1, 1)
            except (ConnectionError, FileNotFoundError):
                return None
        if answer == b"y" and not descriptors:
            raise OSError("this process has too many open files")
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
            return cls(descriptor, key, size, place)
        return None

    def try_lock(self, number: int, kind: int = fcntl.LOCK_EX) -> bool:
        try:
            fcntl.lockf(self._file, kind | fcntl.LOCK_NB, 1, number)
        except (BlockingIOError, PermissionError):
            return False
        return True

    def unlock(self, number: int) -> None:
        fcntl.lockf(self._file, fcntl.LOCK_UN, 1, number)

    def is_offered(self) -> bool:
        """Whether its creator lives, and has not withdrawn it."""
        if self._key in _lender.segments or not self.try_lock(_CREATOR_LOCK, fcntl.LOCK_SH):
            return True
        self.unlock(_CREATOR_LOCK)
        return False

    def withdrawal(self) -> list[Callable[[], object]]:
        """The calls that withdraw it. They run no Python, so a finaliser may make them."""
        unlock = partial(fcntl.lockf, self._file, fcntl.LOCK_UN, 1, _CREATOR_LOCK)
        return [partial(_lender.segments.pop, self._key, None), unlock]

    def free_pages(self) -> None:
        """Even while idle workers still have it mapped."""
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                self.memory.madvise(mmap.MADV_REMOVE)


def _reserve(descriptor: int, size: int) -> None:
    """Without this, a lack of room is a SIGBUS at some later write."""
    if sys.platform == "linux":
        os.posix_fallocate(descriptor, 0, size)
    else:
        while size:
            size -= os.write(descriptor, bytes(min(size, _ZEROS_A_WRITE)))


class _Lender:
    """Gives a segment's descriptor to whoever sends its key. On threads, as logic may be waiting for the asker."""

    def __init__(self) -> None:
        self.segments: dict[bytes, Segment] = {}
        self._listener: socket.socket | None = None

    def start(self) -> Any:
        """Returns its address."""
        if self._listener is None:
            name = f"tandem2d-{secrets.token_hex(8)}"
            listener = socket.socket(socket.AF_UNIX)
            listener.settimeout(None)
            listener.bind(f"\0{name}" if sys.platform == "linux" else os.path.join(tempfile.gettempdir(), name))
            listener.listen(socket.SOMAXCONN)
            threading.Thread(target=self._accept, args=(listener,), name="tandem2d shares", daemon=True).start()
            self._listener = listener
        return self._listener.getsockname()

    def _accept(self, listener: socket.socket) -> None:
        while listener.fileno() >= 0:
            try:
                # A thread for each, so that a worker which is stopped as it asks holds up no other.
                threading.Thread(target=self._answer, args=(listener.accept()[0],), daemon=True).start()
            except (OSError, RuntimeError):  # out of descriptors or threads, for now
                time.sleep(0.05)

    def _answer(self, connection: socket.socket) -> None:
        with connection, contextlib.suppress(OSError):
            connection.settimeout(None)
            if (segment := self.segments.get(connection.recv(64))) is None:
                connection.sendall(b"n")
            else:
                socket.send_fds(connection, [b"y"], [segment._file.fileno()])  # noqa: SLF001
                connection.recv(1)  # macOS may lose a descriptor whose sender closes before it is received

    def forget(self) -> None:
        """In a forked child, whose open listener would hide its parent's death."""
        self.segments.clear()
        if self._listener is not None:
            self._listener.close()
            self._listener = None

    def remove_address(self) -> None:
        if self._listener is not None and sys.platform != "linux":  # there, it is no file
            Path(self._listener.getsockname()).unlink(missing_ok=True)


_lender = _Lender()
os.register_at_fork(after_in_child=_lender.forget)
atexit.register(_lender.remove_address)
