"""Where the picture goes: a window, or nowhere. A display owns the GL context and outlives clients."""

import sys
from typing import TYPE_CHECKING, Any, TypeAlias

from shm.protocol.errors import RendererError

if TYPE_CHECKING:
    from render_proc.backends.gl.surface import Surface

Place: TypeAlias = tuple[int, int, int, int]  # a window's corner and size, when it is not fullscreen

_FOREVER = 1 << 62  # nanoseconds


class Display:
    """This base is the headless display. Each frame is drawn on a surface of its own, then presented."""

    poll_interval: float | None = None  # how often `poll` must run while no frames come
    refresh_rate = 0  # hertz, while vsync is on
    place: Place | None = None

    def __init__(self, context: object) -> None:
        self._context = context
        self.size = 1, 1  # in logical pixels
        self.snap = self.needs_drawing = self.close_requested = False
        self.settings: dict[str, Any] = {}
        self.shown: Surface | None = None
        self._fence: object = None

    def start(self, size: tuple[int, int], vsync: bool, window: dict[str, Any], place: Place | None = None) -> None:
        """A client has connected."""
        self.size = size
        self.configure(window)

    def configure(self, window: dict[str, Any]) -> None:
        self.settings, self.snap = window, window["snap"]

    def poll(self) -> list[list[Any]]:
        """The input events since the last call."""
        return []

    def _screen_size(self) -> tuple[int, int] | None:
        return self.size

    def screen(self) -> "Surface | None":
        """The surface to draw the next frame on; None while nobody could see it."""
        from render_proc.backends.gl.surface import Surface

        size, self.needs_drawing = self._screen_size(), False
        if self.shown is not None and self.shown.size != size:
            self.shown.close()
            self.shown = None
        if self.shown is None and size is not None:
            self.shown = Surface(size)
        return self.shown

    def present(self) -> None:
        from render_proc.backends.gl.api import GL

        # No swap paces this display, so work would pile up in the driver. One frame may be under way.
        earlier, self._fence = self._fence, GL.glFenceSync(GL.GL_SYNC_GPU_COMMANDS_COMPLETE, 0)
        GL.glFlush()
        if earlier is not None:
            GL.glClientWaitSync(earlier, 0, _FOREVER)
            GL.glDeleteSync(earlier)

    def finish(self) -> None:
        """Wait until the driver has drawn what was presented."""
        from render_proc.backends.gl.api import GL

        GL.glFinish()

    def refresh(self) -> None:
        """Show the last frame again if the window has lost it."""

    def close(self) -> None:
        """The context goes with the process."""


def open_display(headless: bool, size: tuple[int, int], title: str) -> Display:
    """Make a GL 3.3 core context current, or raise a RendererError that says what is missing."""
    if headless and sys.platform == "linux":
        from render_proc.display.egl import make_context

        return Display(make_context())
    try:
        from render_proc.display.window import Window, create_window
    except ImportError as error:
        raise RendererError(f"cannot load GLFW, so no window can open: {error}") from None

    window = create_window(size, title, visible=not headless)
    return Display(window) if headless else Window(window)
