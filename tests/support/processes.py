"""Watching the processes and the shared memory that a test leaves behind. Only Linux shows them."""

import contextlib
import ctypes
import os
import signal
import sys
import time
from pathlib import Path

import pytest

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans():
    """A process whose parent has died then becomes our child, where `children` finds it."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))


def _status(pid):
    """The state letter and the parent's id."""
    try:
        state, parent = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[:2]
    except OSError:
        return b"X", 0
    return state, int(parent)


def is_alive(pid):
    return _status(pid)[0] not in b"XZ"


def children(of=None):
    statuses = {int(entry.name): _status(entry.name) for entry in Path("/proc").glob("[0-9]*")}
    return {pid for pid, (state, parent) in statuses.items() if parent == (of or os.getpid()) and state not in b"XZ"}


def _is_ours(pid):
    while pid and pid != os.getpid():
        pid = _status(pid)[1]
    return bool(pid)


def _is_anothers(segment):
    """Its creator, which holds a lock on it, is alive and is no descendant of this process."""
    found = segment.stat()
    file = f"{os.major(found.st_dev):02x}:{os.minor(found.st_dev):02x}:{found.st_ino}"
    locks = [line.split() for line in Path("/proc/locks").read_text().splitlines()]
    return any(not _is_ours(int(lock[-4])) for lock in locks if lock[-3] == file)


def segments():
    """Less those in use by other test workers and programs."""
    names = set()
    for path in Path("/dev/shm").glob("tandem2d-*"):
        with contextlib.suppress(FileNotFoundError):
            if not _is_anothers(path):
                names.add(path.name)
    return names


def mapped_segments():
    maps = Path("/proc/self/maps")
    return [line for line in maps.read_text().splitlines() if "/dev/shm/tandem2d-" in line] if maps.exists() else []


def eventually(condition, patience=20):
    """Whether `condition()` came true. The patience only ends a test that has already failed."""
    deadline = time.monotonic() + patience
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


@contextlib.contextmanager
def stopped(pid):
    """Holds a process as a debugger would."""
    if sys.platform != "linux":
        pytest.skip("needs /proc")
    os.kill(pid, signal.SIGSTOP)
    try:
        assert eventually(lambda: _status(pid)[0] == b"T")
        yield
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)
