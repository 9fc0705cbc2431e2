"""Shows pixels in an X11 window through shared memory, in a third of the time that a software GL driver takes.

That driver ends by doing the same, but first copies the picture twice, and then waits for the X server.
"""

import ctypes
import mmap
import os
from ctypes import POINTER, c_int, c_uint32, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

_DEPTH, _Z_PIXMAP, _RED = 24, 2, 0xFF0000
_COLORMAP_IN_ATTRIBUTES, _PIXEL_IN_COLOR = 7, 4  # as words of the protocol's replies
_CLOSE_ON_EXEC = 1
_WORDS = POINTER(c_uint32)


class X11Presenter:
    """It has a connection of its own, so that a refusal cannot harm the window's. After an OSError, it is of no use."""

    def __init__(self, window: int) -> None:
        self._window = window
        self._pixels: NDArray[np.uint32] = np.empty((0, 0), np.uint32)
        self._context = self._segment = self._unconfirmed = 0

    def show(self, words: NDArray[np.uint32], width: int) -> None:
        """The X server copies it to the window while the next frame is drawn."""
        if self._unconfirmed:
            self._confirm(self._unconfirmed)
        is_first = words.shape != self._pixels.shape
        if is_first:
            self._share(*words.shape)
        self._pixels[:] = words
        height, pitch = words.shape
        area, layout = (pitch, height, 0, 0, width, height, 0, 0), (_DEPTH, _Z_PIXMAP, False, self._segment, 0)
        request = self._shm.xcb_shm_put_image_checked(self._connection, self._window, self._context, *area, *layout)
        self._xcb.xcb_flush(self._connection)
        self._unconfirmed = 0 if is_first else request
        if is_first:
            self._confirm(request)

    def _share(self, height: int, pitch: int) -> None:
        if self._segment:
            self._shm.xcb_shm_detach(self._connection, self._segment)
        else:
            self._start()
        # A Python that was built for an old glibc, as conda's is, has no `os.memfd_create`.
        if (file := self._libc.memfd_create(b"tandem2d", _CLOSE_ON_EXEC)) < 0:
            raise OSError("there is no memory to share")
        try:
            os.posix_fallocate(file, 0, 4 * height * pitch)
            self._pixels = np.frombuffer(mmap.mmap(file, 0), np.uint32).reshape(height, pitch)
            self._confirm(self._shm.xcb_shm_attach_fd_checked(self._connection, self._segment, os.dup(file), True))
        finally:
            os.close(file)

    def _start(self) -> None:
        self._xcb, self._shm, self._libc = map(ctypes.CDLL, ("libxcb.so.1", "libxcb-shm.so.0", None))
        self._xcb.xcb_connect.restype = c_void_p
        self._connection = c_void_p(self._xcb.xcb_connect(None, None))
        colormap = self._ask("get_window_attributes", _COLORMAP_IN_ATTRIBUTES, self._window)
        if self._ask("alloc_color", _PIXEL_IN_COLOR, colormap, 0xFFFF, 0, 0) != _RED:
            raise OSError("the window's pixels are laid out otherwise")
        self._context, self._segment = (self._xcb.xcb_generate_id(self._connection) for _ in range(2))
        self._xcb.xcb_create_gc(self._connection, self._context, self._window, 0, None)

    def _ask(self, name: str, word: int, *arguments: int) -> int:
        receive: Any = self._xcb[f"xcb_{name}_reply"]
        receive.restype = _WORDS
        if not (reply := receive(self._connection, self._xcb[f"xcb_{name}"](self._connection, *arguments), None)):
            raise OSError(f"the X server refused {name}")
        answer = c_int(reply[word]).value
        self._libc.free(reply)
        return answer

    def _confirm(self, request: int) -> None:
        self._xcb.xcb_request_check.restype = _WORDS
        if error := self._xcb.xcb_request_check(self._connection, request):
            self._libc.free(error)
        if error or self._xcb.xcb_connection_has_error(self._connection):
            raise OSError("the X server cannot read our memory")
