"""What the timing loop needs from a library."""

import os

import numpy as np

from benchmarks.scenarios.base import HEIGHT, WIDTH

#: Set for a trial whose frames are shown in a window.
WINDOW_VARIABLE = "BENCHMARK_WINDOW"
IN_WINDOW = bool(os.environ.get(WINDOW_VARIABLE))


class Side:
    """One library running one scenario, which a subclass takes as its first argument."""

    version = ""
    #: GL_RENDERER and GL_VERSION, where the side draws with GL in this process.
    driver = ""
    #: Its y points down, and it draws the scene's coordinates as they are.
    is_upside_down = False
    #: In a window, the last frame is still on the screen when it is checked.
    keeps_window = True

    def frame(self, index: int) -> None:
        self.update(index)
        self.draw()

    def update(self, index: int) -> None:
        """The game's part of a frame."""

    def draw(self) -> None:
        """The library's part of a frame. It may return before the work is done."""

    def calibrate(self) -> None:
        """Called once, between the check and the timing."""

    def finish(self) -> None:
        """Wait until every frame so far is drawn."""

    def picture(self) -> np.ndarray | None:
        """The last frame as RGB or RGBA, top row first."""
        return None

    def backend(self) -> str:
        """Which of tandem2d's has drawn."""
        return ""

    def counters(self) -> dict[str, float]:
        return {}

    def other_processes(self) -> list[int]:
        return []

    def grow(self) -> int:
        """For the memory gauge: add many sprites, and return how many."""
        raise NotImplementedError

    def frame_times(self, first: int, seconds: float) -> np.ndarray:
        """For the frame_gaps gauge: run for `seconds`, and return when each frame was drawn."""
        raise NotImplementedError

    def input_delays(self, first: int, presses: int) -> list[float]:
        """For the input_delay gauge: the seconds from each key press to its picture."""
        raise NotImplementedError

    def close(self) -> None:
        """Stop any process that the side started."""


def from_gl_rows(rgba: bytes) -> np.ndarray:
    return np.frombuffer(rgba, np.uint8).reshape(HEIGHT, WIDTH, 4)[::-1]
