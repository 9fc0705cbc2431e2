"""What the three libraries built on pyglet share. Import it before them: it sets pyglet's options."""

import ctypes
import sys
from typing import Any

import numpy as np
import pyglet

from benchmarks.scenarios.base import HEIGHT, WIDTH
from benchmarks.scenarios.observing import on_full_screen
from benchmarks.sides.base import IN_WINDOW, Side, from_gl_rows

pyglet.options["debug_gl"] = False
pyglet.options["shadow_window"] = False
pyglet.options["headless"] = sys.platform == "linux" and not IN_WINDOW


class PygletWindow(Side):
    """Headless, frames are flushed and never swapped, as in a headless tandem2d."""

    def __init__(self, window: Any) -> None:
        self.window = window
        self.driver = f"{pyglet.gl.gl_info.get_renderer()}, {_gl_string(pyglet.gl.GL_VERSION)}"

    def frame(self, index: int) -> None:
        self.update(index)
        self.window.clear()
        self.draw()
        if IN_WINDOW:
            self.window.flip()
            self.window.dispatch_events()
        else:
            pyglet.gl.glFlush()

    def finish(self) -> None:
        pyglet.gl.glFinish()

    def picture(self) -> np.ndarray:
        if IN_WINDOW:  # a flip leaves the back buffer undefined
            self.window.clear()
            self.draw()
        rgba = ctypes.create_string_buffer(WIDTH * HEIGHT * 4)
        pyglet.gl.glReadPixels(0, 0, WIDTH, HEIGHT, pyglet.gl.GL_RGBA, pyglet.gl.GL_UNSIGNED_BYTE, rgba)
        return from_gl_rows(rgba.raw)


class Observed(PygletWindow):
    """Reads each frame straight into an array, which is quicker than either library's own screenshot."""

    def frame(self, index: int) -> None:
        super().frame(index)
        width, height = self.window.size
        rows = np.empty((height, width, 4), np.uint8)
        pyglet.gl.glReadPixels(0, 0, width, height, pyglet.gl.GL_RGBA, pyglet.gl.GL_UNSIGNED_BYTE, rows.ctypes.data)
        self.observation = np.ascontiguousarray(rows[::-1])

    def picture(self) -> np.ndarray:
        return on_full_screen(self.observation)


def centred_texture(rgba: np.ndarray) -> Any:
    height, width = rgba.shape[:2]
    texture = pyglet.image.ImageData(width, height, "RGBA", rgba[::-1].tobytes()).get_texture()
    texture.anchor_x, texture.anchor_y = width // 2, height // 2
    return texture


def _gl_string(name: int) -> str:
    return ctypes.string_at(pyglet.gl.glGetString(name)).decode()
