"""Real key events into an X server, and one pixel out. No program is started, so their times are exact."""

from ctypes import CDLL, c_ulong, c_void_p
from ctypes.util import find_library

SPACE_KEYSYM, ALL_PLANES, Z_PIXMAP, NOW = 0x20, c_ulong(0xFFFFFF), 2, c_ulong(0)


class Desk:
    """The server that `DISPLAY` names, with its pointer at the one point that is watched."""

    def __init__(self, x: int, y: int) -> None:
        self._x11, self._xtest = x11, xtest = CDLL(find_library("X11")), CDLL(find_library("Xtst"))
        x11.XOpenDisplay.restype = x11.XGetImage.restype = c_void_p
        x11.XDefaultRootWindow.restype = x11.XGetPixel.restype = c_ulong
        self._display, self._point = c_void_p(x11.XOpenDisplay(None)), (x, y)
        if not self._display:
            raise RuntimeError("cannot open the X display")
        self._root = c_ulong(x11.XDefaultRootWindow(self._display))
        self._space = x11.XKeysymToKeycode(self._display, c_ulong(SPACE_KEYSYM)) & 0xFF
        # With no window manager, keys go to the window under the pointer.
        xtest.XTestFakeMotionEvent(self._display, -1, x, y, NOW)
        x11.XSync(self._display, False)

    def tap_space(self) -> None:
        for is_down in (True, False):
            self._xtest.XTestFakeKeyEvent(self._display, self._space, is_down, NOW)
        self._x11.XFlush(self._display)

    def pixel(self) -> int:
        image = c_void_p(self._x11.XGetImage(self._display, self._root, *self._point, 1, 1, ALL_PLANES, Z_PIXMAP))
        colour = self._x11.XGetPixel(image, 0, 0)
        self._x11.XDestroyImage(image)
        return colour

    def close(self) -> None:
        self._x11.XCloseDisplay(self._display)
