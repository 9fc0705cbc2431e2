"""Closing a Director once: when it is told to, when nothing refers to it, or at exit."""

import atexit
import inspect
import os
import threading
import traceback
import weakref
from collections import deque
from collections.abc import Callable
from types import CodeType
from typing import Any, TypeVar

from logic_proc.connection.stream import Stream
from logic_proc.store.interfaces import DirectorState
from logic_proc.store.process import process, table

Function = TypeVar("Function", bound=Callable[..., Any])

_lost: deque["Lifetime"] = deque()
_link_users: set[CodeType] = set()


def uses_link(function: Function) -> Function:
    """The collector may find a lost Director at any line. While such a function runs, closing it waits."""
    _link_users.add(function.__code__)
    return function


def close_lost() -> None:
    # The stack is asked, since Ctrl-C could leave a count or a flag wrong for good.
    if _lost and not any(frame.f_code in _link_users for frame, _ in traceback.walk_stack(inspect.currentframe())):
        while _lost:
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

    @uses_link
    def end(self) -> None:
        self._finaliser.detach()
        if process.director_states.pop(self._state, None) is not None:
            table.tree_version += 1
            self._stream.close()
