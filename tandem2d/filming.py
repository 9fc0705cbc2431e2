"""`--video`: a Video, and a progress bar while it is written."""

import sys
import time

import numpy as np
from numpy.typing import NDArray

from tandem2d.video import Video

_BAR_WIDTH = 30
_REDRAW_SECONDS = 0.1


class Filming:
    def __init__(self, path: str, total: int | None) -> None:
        self.video, self._total = Video(path), total
        self._shown_at = 0.0

    def add(self, picture: NDArray[np.uint8], fps: float) -> None:
        if not self.video.frames:
            self.video.fps = fps
        self.video.write(picture)
        # A log gets only the last state.
        if sys.stderr.isatty() and time.monotonic() - self._shown_at > _REDRAW_SECONDS:
            self._shown_at = time.monotonic()
            print(self._progress(), end="\r", file=sys.stderr, flush=True)

    def _progress(self) -> str:
        done = self.video.frames
        count = f"{done:,} frames"
        if self._total:
            count = f"[{'#' * (_BAR_WIDTH * done // self._total):<{_BAR_WIDTH}}] {done:,}/{self._total:,} frames"
        return f"{count}, {done / self.video.fps:.1f} s of video"

    def close(self) -> None:
        if self.video.frames:
            print(self._progress(), file=sys.stderr)
        self.video.close()
