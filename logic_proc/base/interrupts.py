"""Keeping Ctrl-C out of the places where it would leave half a message, half a frame or half a table.

Outside a step the program's own handler is in place. What is too busy to swap it there, such as a setter, is written
to be whole after any line: it marks a row before it writes it, or mends in an `except` what it had begun.
"""

import _signal  # type: ignore[import-not-found]  # `signal` wraps this in enum look-ups that cost 10x
import functools
import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

_PROTECTED_MODULES = ("logic_proc.", "weakref")  # Python drops what is raised in a weak reference's callback
_CO_GENERATOR = 0x20  # as in `inspect`, which is slow to import
_interruptible: set[CodeType] = set()


def _swap_handler(handler: object) -> Any:
    """Returns the last one; or None outside the main thread, which no signal interrupts."""
    try:
        return _signal.signal(_signal.SIGINT, handler)
    except ValueError:
        return None


class Uninterrupted:
    """Holds one SIGINT until the block ends. A second goes through, so nothing becomes unstoppable."""

    def __enter__(self) -> None:
        self._held = False
        self._handler: Any = None
        if callable(_signal.getsignal(_signal.SIGINT)):
            self._handler = _swap_handler(self._hold)

    def _hold(self, number: int, frame: FrameType | None) -> None:
        if self._held:
            self._handler(number, frame)
        self._held = True

    def __exit__(self, *exception: object) -> None:
        if self._handler is not None:
            _signal.signal(_signal.SIGINT, self._handler)
            if self._held:
                self._handler(_signal.SIGINT, None)


def interruptible(function: Function) -> Function:
    """Under `LibraryUninterrupted`, Ctrl-C may be raised at any line of this, and in the user's code that it calls."""
    _interruptible.add(function.__code__)
    return function


@interruptible
def call_interruptibly(function: Callable[..., Result], *arguments: Any) -> Result:
    return function(*arguments)


def _is_interruptible(frame: FrameType | None) -> bool:
    """The innermost frame of the library decides, as numpy's frames, or a debugger's, may lie on top of it."""
    while frame is not None and not str(frame.f_globals.get("__name__")).startswith(_PROTECTED_MODULES):
        if frame.f_code.co_name == "__del__":
            return False
        frame = frame.f_back
    return frame is not None and frame.f_code in _interruptible


class LibraryUninterrupted:
    """As `Uninterrupted`, but only while the library's own code runs: the user's callbacks are interrupted at once.

    Nothing is checked until a SIGINT is held. A profile hook then waits for the first moment at which it is safe.
    """

    _handler: Any = None
    _held = False

    def __enter__(self) -> None:
        present = _signal.getsignal(_signal.SIGINT)
        is_outermost = not isinstance(present, LibraryUninterrupted)
        if is_outermost and callable(present):
            self._handler = present  # first, as the signal may come at once
            self._handler = _swap_handler(self)

    def __call__(self, number: int, frame: FrameType | None) -> None:
        if self._held or _is_interruptible(frame):
            self._deliver(frame)
        else:
            self._held = True
            if sys.getprofile() is None:  # a profiler cannot be put back, so under one the block's end must do
                sys.setprofile(self._watch)

    def _watch(self, frame: FrameType, event: str, _: object) -> None:
        code = frame.f_code
        may_be_finaliser = (
            code.co_name == "__del__" or code.co_flags & _CO_GENERATOR or frame.f_globals.get("__name__") == "weakref"
        )
        caller = frame.f_back if event in ("call", "return") else frame
        if not may_be_finaliser and _is_interruptible(caller) and _signal.getsignal(_signal.SIGINT) is self:
            self._deliver(caller)

    def _deliver(self, frame: FrameType | None) -> None:
        self._held = False
        if sys.getprofile() == self._watch:
            sys.setprofile(None)
        self._handler(_signal.SIGINT, frame)

    def __exit__(self, *exception: object) -> None:
        if self._handler is not None:
            if _signal.getsignal(_signal.SIGINT) is self:  # else a callback has set a handler of its own
                _signal.signal(_signal.SIGINT, self._handler)
            if self._held:
                self._deliver(None)


def uninterrupted(function: Function) -> Function:
    """For a change of several parts that is rare or costly enough to hide the few microseconds that this takes."""

    @functools.wraps(function)
    def shielded(*arguments: Any, **keywords: Any) -> Any:
        with LibraryUninterrupted():
            return function(*arguments, **keywords)

    return cast(Function, shielded)
