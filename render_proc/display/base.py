"""What a window and a headless display share. A display owns the GL context and outlives clients."""

from typing import Any, TypeAlias

from render_proc.backends.interface import Backend, Surface

Place: TypeAlias = tuple[int, int, int, int]  # a window's corner and size, when it is not fullscreen


class Display:
    """Each frame is drawn on a surface of its own, then presented."""

    is_headless = False
    poll_interval: float | None = None  # how often `poll` must run while no frames come
    refresh_rate = 0  # hertz, while vsync is on
    place: Place | None = None

    def __init__(self) -> None:
        self.size = 1, 1  # in logical pixels
        self.snap = self.needs_drawing = self.close_requested = False
        self.settings: dict[str, Any] = {}
        self.shown: Surface | None = None

    def open_gl(self) -> str:
        """Make a GL 3.3 core context current and describe its driver, or raise a RendererError that says why not."""
        self._make_gl_current()
        from render_proc.backends.gl.api import driver

        return driver()

    def _make_gl_current(self) -> None:
        raise NotImplementedError

    def stay_responsive(self) -> None:
        """Answer the desktop during a long wait. Input is kept for the next `poll`."""

    def start(self, size: tuple[int, int], vsync: bool, window: dict[str, Any], place: Place | None = None) -> None:
        """A client has connected."""
        self.size = size
        self.configure(window)

    def configure(self, window: dict[str, Any]) -> None:
        self.settings, self.snap = window, window["snap"]

    def configure_typing(self, typing: dict[str, Any], is_repeated: bool) -> None:
        """`is_repeated` after a restart, when the user may since have copied something else."""

    def poll(self) -> list[list[Any]]:
        """The input events since the last call."""
        return []

    def _screen_size(self) -> tuple[int, int] | None:
        return self.size

    def screen(self, backend: Backend) -> Surface | None:
        """The surface to draw the next frame on; None while nobody could see it."""
        size, self.needs_drawing = self._screen_size(), False
        if self.shown is not None and (self.shown.size, self.shown.backend_name) != (size, backend.name):
            self.shown.close()
            self.shown = None
        if self.shown is None and size is not None:
            self.shown = backend.create_surface(size)
        return self.shown

    def finish_drawing(self) -> None:
        """Before `present`, with vsync. The time that a GPU still takes then counts as drawing, and not as waiting."""

    def present(self, backend: Backend) -> None:
        backend.wait(1)  # no swap paces this display, so work would pile up in the driver

    def refresh(self) -> None:
        """Show the last frame again if the window has lost it."""

    def close(self) -> None:
        """The context goes with the process."""


class Offscreen(Display):
    """For one more headless client. It draws in the GL context of the renderer's first display."""

    def __init__(self, first: Display) -> None:
        super().__init__()
        self._first, self.is_headless = first, first.is_headless

    def open_gl(self) -> str:
        return self._first.open_gl()
