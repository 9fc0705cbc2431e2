"""Shared memory with locks, on Windows: a named mapping and named mutexes, which go with their last handles.

Waiting for a mutex and releasing one are memory barriers. A mutex belongs to a thread, and is abandoned if that ends.
"""

import ctypes
import mmap
import sys
from collections.abc import Callable
from ctypes import wintypes
from functools import partial
from typing import Any, Self

assert sys.platform == "win32"  # type checkers stop here on other systems

_SYNCHRONIZE = 0x00100000
_WAIT_OBJECT_0, _WAIT_ABANDONED, _WAIT_TIMEOUT = 0, 0x80, 0x102
_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)


def _function(name: str, result: Any, *parameters: Any) -> Any:
    function = getattr(_kernel32, name)
    function.restype, function.argtypes = result, parameters
    return function


_create_mutex = _function("CreateMutexW", wintypes.HANDLE, wintypes.LPVOID, wintypes.BOOL, wintypes.LPCWSTR)
_open_mutex = _function("OpenMutexW", wintypes.HANDLE, wintypes.DWORD, wintypes.BOOL, wintypes.LPCWSTR)
_wait = _function("WaitForSingleObject", wintypes.DWORD, wintypes.HANDLE, wintypes.DWORD)
_release_mutex = _function("ReleaseMutex", wintypes.BOOL, wintypes.HANDLE)
_close_handle = _function("CloseHandle", wintypes.BOOL, wintypes.HANDLE)


class Segment:
    """It is offered for as long as its mutex "offer" exists, to which only its creator keeps a handle."""

    place = None

    def __init__(self, key: bytes, size: int) -> None:
        self._mutexes: dict[int | str, int] = {}
        self._name = f"Local\\tandem2d-{key.hex()}"
        self.memory = mmap.mmap(-1, size, tagname=self._name)

    def __del__(self, close: Any = _close_handle) -> None:
        for handle in self._mutexes.values():
            close(handle)

    @classmethod
    def create(cls, key: bytes, size: int) -> Self:
        segment = cls(key, size)
        segment._mutex("offer")
        return segment

    @classmethod
    def attach(cls, key: bytes, size: int, place: Any) -> Self | None:
        segment = cls(key, size)
        return segment if segment.is_offered() else None

    def _mutex(self, which: int | str) -> int:
        if which not in self._mutexes:
            if not (handle := _create_mutex(None, False, f"{self._name}-{which}")):
                raise ctypes.WinError(ctypes.get_last_error())
            self._mutexes[which] = handle
        return self._mutexes[which]

    def try_lock(self, number: int) -> bool:
        if (outcome := _wait(self._mutex(number), 0)) not in (_WAIT_OBJECT_0, _WAIT_ABANDONED, _WAIT_TIMEOUT):
            raise ctypes.WinError(ctypes.get_last_error())
        return bool(outcome != _WAIT_TIMEOUT)

    def unlock(self, number: int) -> None:
        _release_mutex(self._mutex(number))

    def is_offered(self) -> bool:
        if handle := _open_mutex(_SYNCHRONIZE, False, f"{self._name}-offer"):
            _close_handle(handle)
        return bool(handle)

    def withdrawal(self) -> list[Callable[[], object]]:
        """The calls that withdraw it, to be made once. They run no Python, so a finaliser may make them."""
        return [partial(_close_handle, self._mutexes.pop("offer"))]

    def free_pages(self) -> None:
        """Windows frees them with the last process's mapping."""
