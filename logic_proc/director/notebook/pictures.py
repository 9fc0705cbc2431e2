"""Which pictures go to the browser: one at a time, and only those that differ from the last."""

import io
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_SHORTEST_GAP = 1 / 90  # between screenshots, however fast the Director steps
_SETTLING = 0.25  # a picture that has stood this long is sent once more, without loss
# Jupyter lends a buffer of 64 KiB or more to pyzmq, which logs a traceback if the kernel is shutting down by then.
_PIECE_BYTES = 60_000


class PictureFeed:
    def __init__(self, send: Callable[[dict[str, int], list[bytes]], None]) -> None:
        self._send = send
        self.has_news = False  # whether a step has come since the last screenshot
        self._sent = self._painted = 0
        self._last: NDArray[np.uint8] | None = None
        self._is_exact = True
        self._looked_at = self._sent_at = 0.0

    def start_over(self) -> None:
        """For a page that has no picture yet, and so owes no answer."""
        self._last, self._painted = None, self._sent

    def note_painted(self, number: int) -> None:
        self._painted = max(self._painted, number)

    def offer(self, screenshot: Callable[[], NDArray[np.uint8]]) -> None:
        now, last = time.perf_counter(), self._last
        if self._painted < self._sent or now < self._looked_at + _SHORTEST_GAP:
            return
        if self.has_news or last is None:
            self.has_news, self._looked_at = False, now
            pixels = screenshot()
            if last is None or not np.array_equal(pixels.view(np.uint32), last.view(np.uint32)):
                # JPEG is several times quicker to make, but has no alpha.
                return self._post(pixels, is_exact=last is None or bool(pixels[..., 3].min() < 255))
        if not self._is_exact and now > self._sent_at + _SETTLING:
            self._post(last, is_exact=True)

    def _post(self, pixels: NDArray[np.uint8], is_exact: bool) -> None:
        file, size = io.BytesIO(), pixels.shape[1::-1]
        if is_exact:
            Image.fromarray(pixels).save(file, "png", compress_level=1)
        else:
            Image.frombuffer("RGBX", size, pixels, "raw", "RGBX", 0, 1).save(file, "jpeg", quality=85, subsampling=0)
        self._last, self._is_exact, self._sent_at = pixels, is_exact, time.perf_counter()
        self._sent += 1
        data = file.getvalue()
        try:
            self._send(
                {"number": self._sent}, [data[at : at + _PIECE_BYTES] for at in range(0, len(data), _PIECE_BYTES)]
            )
        except BaseException:  # such as Ctrl-C: no answer may ever come
            self.start_over()
            raise
