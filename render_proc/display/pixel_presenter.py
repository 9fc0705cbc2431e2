"""Shows pixels from memory in a window, through any version of GL. It avoids PyOpenGL, which is slow to load."""

import ctypes
from ctypes import c_char_p, c_float, c_int, c_uint, c_void_p
from typing import Any

import glfw
import numpy as np
from numpy.typing import NDArray

_TEXTURE_2D, _RGBA, _BGRA, _UNSIGNED_BYTE, _NEAREST = 0x0DE1, 0x1908, 0x80E1, 0x1401, 0x2600
_READ_FRAMEBUFFER, _DRAW_FRAMEBUFFER, _COLOR_ATTACHMENT0, _COLOR_BUFFER_BIT = 0x8CA8, 0x8CA9, 0x8CE0, 0x4000
_UNPACK_ROW_LENGTH, _RENDERER, _VERSION, _VENDOR, _SCISSOR_TEST = 0x0CF2, 0x1F01, 0x1F02, 0x1F00, 0x0C11

_PARAMETERS: dict[str, list[Any]] = {
    "glGetString": [c_uint],
    "glFinish": [],
    "glEnable": [c_uint],
    "glClear": [c_uint],
    "glClearColor": [c_float] * 4,
    "glScissor": [c_int] * 4,
    "glPixelStorei": [c_uint, c_int],
    # To blit, which drivers make a plain copy:
    "glGenTextures": [c_int, c_void_p],
    "glBindTexture": [c_uint] * 2,
    "glTexImage2D": [c_uint, *[c_int] * 5, c_uint, c_uint, c_void_p],
    "glTexSubImage2D": [c_uint, *[c_int] * 5, c_uint, c_uint, c_void_p],
    "glGenFramebuffers": [c_int, c_void_p],
    "glBindFramebuffer": [c_uint] * 2,
    "glFramebufferTexture2D": [*[c_uint] * 4, c_int],
    "glBlitFramebuffer": [*[c_int] * 8, c_uint, c_uint],
    # With OpenGL 1.1:
    "glViewport": [c_int] * 4,
    "glRasterPos2f": [c_float] * 2,
    "glBitmap": [c_int, c_int, *[c_float] * 4, c_void_p],
    "glPixelZoom": [c_float] * 2,
    "glDrawPixels": [c_int, c_int, c_uint, c_uint, c_void_p],
}


class _Functions:
    """Those of the current context."""

    def __getattr__(self, name: str) -> Any:
        prototype = ctypes.CFUNCTYPE(c_char_p if name == "glGetString" else None, *_PARAMETERS[name])
        return vars(self).setdefault(name, prototype(glfw.get_proc_address(name)))


class PixelPresenter:
    def __init__(self, can_blit: bool) -> None:
        self._gl, self._can_blit = _Functions(), can_blit
        self._texture, self._framebuffer, self._size = c_uint(), c_uint(), (0, 0)

    def driver(self) -> str:
        return ", ".join(self._gl.glGetString(name).decode() for name in (_RENDERER, _VERSION, _VENDOR))

    def finish(self) -> None:
        self._gl.glFinish()

    def await_back_buffer(self) -> None:
        """After a swap. Drawing needs a free back buffer, which a driver has once that swap is on the screen."""
        self._gl.glEnable(_SCISSOR_TEST)
        self._gl.glScissor(0, 0, 1, 1)
        self._gl.glClear(_COLOR_BUFFER_BIT)
        self._gl.glFinish()

    def show(self, words: NDArray[np.uint32], width: int, window: tuple[int, int]) -> None:
        gl, (height, pitch) = self._gl, words.shape
        left, bottom = (window[0] - width) // 2, (window[1] - height) // 2
        if self._can_blit:
            gl.glBindFramebuffer(_DRAW_FRAMEBUFFER, 0)
        gl.glScissor(0, 0, *window)
        if window != (width, height):
            gl.glClearColor(0, 0, 0, 1)
            gl.glClear(_COLOR_BUFFER_BIT)
        gl.glPixelStorei(_UNPACK_ROW_LENGTH, pitch)
        if self._can_blit:
            self._bind((width, height))
            gl.glTexSubImage2D(_TEXTURE_2D, 0, 0, 0, width, height, _BGRA, _UNSIGNED_BYTE, words.ctypes.data)
            gl.glBlitFramebuffer(
                0, 0, width, height, left, bottom + height, left + width, bottom, _COLOR_BUFFER_BIT, _NEAREST
            )
        else:
            # A raster position must be set inside the window. An empty bitmap then moves it anywhere.
            gl.glViewport(0, 0, *window)
            gl.glRasterPos2f(-1, -1)
            gl.glBitmap(0, 0, 0, 0, left, bottom + height, None)
            gl.glPixelZoom(1, -1)
            gl.glDrawPixels(width, height, _BGRA, _UNSIGNED_BYTE, words.ctypes.data)
        gl.glPixelStorei(_UNPACK_ROW_LENGTH, 0)

    def _bind(self, size: tuple[int, int]) -> None:
        gl = self._gl
        if not self._texture:
            gl.glGenTextures(1, ctypes.byref(self._texture))
            gl.glGenFramebuffers(1, ctypes.byref(self._framebuffer))
        gl.glBindTexture(_TEXTURE_2D, self._texture)
        gl.glBindFramebuffer(_READ_FRAMEBUFFER, self._framebuffer)
        if size != self._size:
            self._size = size
            gl.glTexImage2D(_TEXTURE_2D, 0, _RGBA, *size, 0, _BGRA, _UNSIGNED_BYTE, None)
            gl.glFramebufferTexture2D(_READ_FRAMEBUFFER, _COLOR_ATTACHMENT0, _TEXTURE_2D, self._texture, 0)
