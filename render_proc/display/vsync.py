"""Keeps frames from queueing behind vsync. A driver returns from a swap at once, until it holds two or three."""

import time

from render_proc.backends.interface import Backend
from render_proc.display.pixel_presenter import PixelPresenter

_OVERRUNS = 2  # in a row, as one may only have waited for the queue to drain
_OVERLAPPED_FRAMES = 120


class Vsync:
    """Each frame is waited for until it is on the screen.

    Frames that take longer than a refresh fill no queue, and waiting would halve their rate. For a while after
    those, the GPU may work on one frame while the next is prepared.
    """

    def __init__(self, gl: PixelPresenter, by_timer: bool) -> None:
        """With `by_timer` the swaps themselves are not synchronised."""
        self._gl, self._by_timer = gl, by_timer
        self._began = self._shown = 0.0
        self._overruns = self._frames_to_overlap = 0

    def begin_frame(self) -> None:
        self._began = time.perf_counter()

    def finish_drawing(self, period: float) -> None:
        if not self._frames_to_overlap:
            self._gl.finish()
            self._overruns = self._overruns + 1 if time.perf_counter() - self._began > period else 0
            if self._overruns == _OVERRUNS:
                self._overruns, self._frames_to_overlap = 0, _OVERLAPPED_FRAMES

    def await_screen(self, period: float, backend: Backend) -> None:
        """After the swap."""
        if self._frames_to_overlap:
            self._frames_to_overlap -= 1
            backend.wait(1)
        elif not self._by_timer:
            self._gl.await_back_buffer()
        if self._by_timer:
            now = time.perf_counter()
            self._shown = max(now, self._shown + period)
            time.sleep(self._shown - now)
