"""The pace of logic frames."""

import time
from typing import Protocol

from logic_proc import arguments

# A display within this many hertz of `fps` sets the pace. Its rate is known only as a whole number.
_NEAR_HERTZ = 1.5
# How far that may stretch or shorten a frame. This also keeps a slow renderer from holding logic back.
_GIVE = 0.02


class Waiter(Protocol):
    @property
    def refresh_rate(self) -> float:
        """Of the display that the renderer is synchronised to, or 0."""

    def sleep_until(self, deadline: float) -> None: ...

    def wait_for_present(self, deadline: float, period: float) -> None:
        """Return when the renderer has shown the last frame that it could have, or at the deadline."""


class Clock:
    def __init__(self, fps: float | None, max_dt: float, fixed_dt: float | None) -> None:
        if fps is not None and not fps > 0:
            raise ValueError(f"fps must be above zero, or None for no limit, not {fps!r}")
        self._period = 1 / fps if fps else 0.0
        self._max_dt = arguments.length(max_dt, "max_dt")
        self._fixed_dt = None if fixed_dt is None else arguments.length(fixed_dt, "fixed_dt")
        self.interval = 0.0  # real seconds between the last two frames
        self._last: float | None = None  # when the last frame was due, so that oversleeping does not add up

    @property
    def seconds_until_due(self) -> float:
        return 0.0 if self._last is None else self._last + self._period * (1 - _GIVE) - time.perf_counter()

    def tick(self, waiter: Waiter) -> float:
        """Wait until the next frame is due, and return the time since the last one."""
        start = time.perf_counter()  # a late frame neither waits nor is made up for
        if self._last is not None and start < (due := self._last + self._period):
            if waiter.refresh_rate and abs(waiter.refresh_rate - 1 / self._period) <= _NEAR_HERTZ:
                # Two clocks that nearly agree would drift through each other, dropping or doubling frames.
                earliest, latest = due - self._period * _GIVE, due + self._period * _GIVE
                waiter.wait_for_present(latest, self._period)
                due = min(max(time.perf_counter(), earliest), latest)
            waiter.sleep_until(due)
            # After a long oversleep, such as a suspended process, the frame is simply late.
            start = due if time.perf_counter() < due + self._period else time.perf_counter()
        self.interval = self._period if self._last is None else start - self._last
        self._last = start
        return min(self.interval, self._max_dt) if self._fixed_dt is None else self._fixed_dt
