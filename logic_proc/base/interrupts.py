"""Keeping Ctrl-C out of the few places where it would leave half a message or half a frame."""

import _signal  # type: ignore[import-not-found]  # `signal` wraps this in enum look-ups that cost 10x
import threading
from types import FrameType
from typing import Any


class Uninterrupted:
    """Holds one SIGINT until the block ends. A second goes through, so nothing becomes unstoppable."""

    def __enter__(self) -> None:
        self._held = False
        self._handler: Any = None
        if threading.current_thread() is threading.main_thread() and callable(_signal.getsignal(_signal.SIGINT)):
            self._handler = _signal.signal(_signal.SIGINT, self._hold)

    def _hold(self, number: int, frame: FrameType | None) -> None:
        if self._held:
            self._handler(number, frame)
        self._held = True

    def __exit__(self, *exception: object) -> None:
        if self._handler is not None:
            _signal.signal(_signal.SIGINT, self._handler)
            if self._held:
                self._handler(_signal.SIGINT, None)
