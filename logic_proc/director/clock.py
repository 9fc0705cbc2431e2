"""The pace of logic frames."""

import numbers
import time
from typing import Protocol

from logic_proc.base import arguments

# A display within this many hertz of `fps` sets the pace. Its rate is known only as a whole number.
_NEAR_HERTZ = 1.5
# How far that may stretch or shorten a frame. This also keeps a slow renderer from holding logic back.
_GIVE = 0.02
_FRAMES_A_TURN = round(1 / _GIVE)  # so many short frames gain a whole one
_SLOWER_DISPLAY = 0.001  # many that say 60 Hz run at 59.94


class Waiter(Protocol):
    @property
    def refresh_rate(self) -> float:
        """Of the display that the renderer is synchronised to, or 0."""

    def sleep_until(self, deadline: float) -> None: ...

    def wait_for_present(self, deadline: float, period: float) -> None:
        """Return when the renderer has shown the last frame that it could have, or at the deadline."""


class Clock:
    fps: float | None
    max_dt: float
    fixed_dt: float | None

    def __init__(self, fps: float | None, max_dt: float, fixed_dt: float | None) -> None:
        self.set("fps", fps)
        self.set("max_dt", max_dt)
        self.set("fixed_dt", fixed_dt)
        self.film_dt: float | None = None  # while a video is made, frames last this long and never wait
        self.interval = 0.0  # real seconds between the last two frames
        self._last: float | None = None  # when the last frame was due, so that oversleeping does not add up
        self._frames_off_beat = 0

    def set(self, name: str, value: float | None) -> None:
        if name == "fps" and value is not None and not (isinstance(value, numbers.Real) and value > 0):
            raise ValueError(f"fps must be above zero, or None for no limit, not {value!r}")
        is_length = name == "max_dt" or (name == "fixed_dt" and value is not None)
        setattr(self, name, arguments.length(value, name) if is_length else value)  # type: ignore[arg-type]

    @property
    def _period(self) -> float:
        return 1 / self.fps if self.fps and self.film_dt is None else 0.0

    @property
    def seconds_until_due(self) -> float:
        return 0.0 if self._last is None else self._last + self._period * (1 - _GIVE) - time.perf_counter()

    def tick(self, waiter: Waiter) -> float:
        """Wait until the next frame is due, and return the time since the last one."""
        start = time.perf_counter()  # a late frame neither waits nor is made up for
        if self.fps and self._last is not None and start < (due := self._last + self._period):
            if waiter.refresh_rate and abs(waiter.refresh_rate - 1 / self._period) <= _NEAR_HERTZ:
                due = self._follow_display(waiter, due)
            waiter.sleep_until(due)
            # After a long oversleep, such as a suspended process, the frame is simply late.
            start = due if time.perf_counter() < due + self._period else time.perf_counter()
        self.interval = self._period if self._last is None else start - self._last
        self._last = start
        return (self.film_dt or min(self.interval, self.max_dt)) if self.fixed_dt is None else self.fixed_dt

    def _follow_display(self, waiter: Waiter, due: float) -> float:
        """Two clocks that nearly agree would drift through each other, dropping or doubling frames."""
        give = self._period * _GIVE
        waiter.wait_for_present(due + give, self._period)
        if (shown := time.perf_counter()) >= due - give:
            self._frames_off_beat = max(0, self._frames_off_beat - 1)
            return min(shown, due + give)
        # Short frames meet the display's beat within a turn, unless the driver reports frames that it has only
        # queued. Then each frame gained would lengthen its queue, so the turn is given back.
        self._frames_off_beat = min(self._frames_off_beat + 1, 2 * _FRAMES_A_TURN + 1)
        if self._frames_off_beat <= _FRAMES_A_TURN:
            return due - give
        return due + (give if self._frames_off_beat <= 2 * _FRAMES_A_TURN else self._period * _SLOWER_DISPLAY)
