"""Waiting without sleeping, for an answer that is a moment away.

A process that sleeps loses its core and its caches, and the scheduler then tends to put both processes on one core.
That doubles the time of a small step and its screenshot.
"""

from collections.abc import Callable
from time import perf_counter

_LONGEST_SPIN = 0.0003
_SHORT_WAIT = 2 * _LONGEST_SPIN
# Two processes on one core spin in vain until the scheduler parts them, which takes it a few of its ticks.
_MOST_WASTE = 0.012
_REST = 0.3


class Spinner:
    """It spins only after a short wait, and rests once that has wasted a while: at most 4% of a core is lost."""

    def __init__(self) -> None:
        self._was_short = False
        self._wasted = self._counted_from = 0.0

    def wait(self, poll: Callable[[float | None], object]) -> None:
        """Until `poll`, which takes a timeout, comes true."""
        if poll(0):
            return
        start = perf_counter()
        if start > self._counted_from + _REST:
            self._wasted, self._counted_from = 0.0, start
        if self._was_short and self._wasted < _MOST_WASTE:
            while perf_counter() < start + _LONGEST_SPIN:
                if poll(0):
                    return
            self._wasted += _LONGEST_SPIN
        poll(None)
        self._was_short = perf_counter() < start + _SHORT_WAIT
