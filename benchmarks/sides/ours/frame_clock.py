"""A `CustomDraw` that notes, in the render process, when each frame is drawn and the red at its centre."""

import struct
import time
from typing import Any

from OpenGL import GL


class FrameClock:
    def draw(self, frame: Any) -> None:
        # Reading a pixel also waits until the driver has drawn it.
        red = bytes(GL.glReadPixels(frame.size[0] // 2, frame.size[1] // 2, 1, 1, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE))[0]
        with open(frame.params["path"], "ab") as log:
            log.write(struct.pack("3d", frame.params["index"], time.perf_counter(), red))
