"""The pace of logic frames."""

import time
from collections.abc import Callable

from logic_proc import arguments


class Clock:
    def __init__(self, fps: float | None, max_dt: float, fixed_dt: float | None) -> None:
        if fps is not None and not fps > 0:
            raise ValueError(f"fps must be above zero, or None for no limit, not {fps!r}")
        self._period = 1 / fps if fps else 0.0
        self._max_dt = arguments.length(max_dt, "max_dt")
        self._fixed_dt = None if fixed_dt is None else arguments.length(fixed_dt, "fixed_dt")
        self._due = 0.0
        self._last: float | None = None

    @property
    def seconds_until_due(self) -> float:
        return max(0.0, self._due - time.perf_counter())

    def tick(self, sleep_until: Callable[[float], None]) -> float:
        """Wait until the next frame is due, and return the time since the last one."""
        now = time.perf_counter()
        if now < self._due:
            sleep_until(self._due)
            self._due += self._period  # from the due time, so that oversleeping does not add up
            now = time.perf_counter()
        else:
            self._due = now + self._period  # a late frame neither waits nor is made up for
        elapsed = self._period if self._last is None else now - self._last
        self._last = now
        return min(elapsed, self._max_dt) if self._fixed_dt is None else self._fixed_dt
