"""Closing a Director once: when it is told to, when nothing refers to it, or at exit."""

import atexit
import os
import threading
import weakref
from collections import deque

from logic_proc.connection.stream import Stream
from logic_proc.store.interfaces import DirectorState
from logic_proc.store.process import process, table

_lost: deque["Lifetime"] = deque()


class _Busy(threading.local):
    """`lock` is held around the use of a link. The collector may find a lost Director at any line, and closing it
    then waits. Unlike a count kept in Python, a lock is never left wrong by Ctrl-C.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()

    def __bool__(self) -> bool:
        try:
            threading.Condition(self.lock).notify()  # the public way to ask whether it is held
        except RuntimeError:
            return False
        return True


busy = _Busy()


def close_lost() -> None:
    while _lost and not busy:
        _lost.popleft().end()


@atexit.register
def _close_all() -> None:
    close_lost()
    for director in process.directors:
        director.close()


class Lifetime:
    def __init__(self, director: object, state: DirectorState, stream: Stream) -> None:
        self._state, self._stream = state, stream
        self._opener = os.getpid(), threading.get_ident()
        self._finaliser = weakref.finalize(director, self._lose)
        self._finaliser.atexit = False
        table.tree_version += 1  # who owns what must be worked out again

    def _lose(self) -> None:
        pid, thread = self._opener
        if pid == os.getpid():
            _lost.append(self)
            if thread == threading.get_ident():
                close_lost()

    def end(self) -> None:
        self._finaliser.detach()
        if process.director_states.pop(self._state, None) is not None:
            table.tree_version += 1
            with busy.lock:
                self._stream.close()
