"""A `CustomDraw` that notes, in the render process, when each frame is drawn."""

import struct
import time
from typing import Any


class FrameClock:
    def draw(self, frame: Any) -> None:
        with open(frame.params["path"], "ab") as log:
            log.write(struct.pack("2d", frame.params["index"], time.perf_counter()))
