"""Waiting without sleeping, for an answer that is a moment away.

A process that sleeps loses its core and its caches, and the scheduler then tends to put both processes on one core.
That doubles the time of a small step and its screenshot.
"""

from collections.abc import Callable
from time import perf_counter

_LONGEST_SPIN = 0.0003
_LONGEST_PAUSE = 128  # waits


class Spinner:
    """Spins that end in vain get ever rarer, so an idle process or a crowded machine loses next to nothing."""

    def __init__(self) -> None:
        self._pause = self._waits_left = 0

    def spin(self, poll: Callable[[float], object]) -> bool:
        """Returns whether `poll(0)` came true. If not, the caller sleeps."""
        if poll(0):
            return True
        if self._waits_left:
            self._waits_left -= 1
            return False
        end = perf_counter() + _LONGEST_SPIN
        while perf_counter() < end:
            if poll(0):
                self._pause //= 2
                return True
        self._waits_left = self._pause
        self._pause = min(2 * self._pause + 1, _LONGEST_PAUSE)
        return False
