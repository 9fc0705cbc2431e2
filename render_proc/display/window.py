"""A GLFW window."""

from typing import Any

from render_proc.display import Display
from render_proc.display.fit import fit
from shm.errors import RendererError

try:
    import glfw
except ImportError as error:
    raise RendererError(f"cannot load GLFW, so no window can open: {error}") from None


def _last_error() -> str:
    reason: Any = glfw.get_error()[1]
    return str((reason or b"no reason given").decode(errors="replace"))


def create_window(size: tuple[int, int], title: str, visible: bool) -> Any:
    glfw.ERROR_REPORTING = "ignore"  # we ask where it matters; Wayland lacks several harmless calls
    if not glfw.init():
        raise RendererError(
            f"there is no display to open a window on ({_last_error()}). "
            "Set DISPLAY, or render without a window: Director(headless=True), or --headless"
        )
    glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
    glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
    glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
    glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
    glfw.window_hint(glfw.SCALE_TO_MONITOR, True)
    glfw.window_hint(glfw.VISIBLE, visible)
    glfw.window_hint(glfw.DEPTH_BITS, 0)
    glfw.window_hint(glfw.STENCIL_BITS, 0)
    window = glfw.create_window(*size, title, None, None)
    if not window:
        raise RendererError(f"cannot open a window with OpenGL 3.3 core ({_last_error()}); try: tandem2d info")
    glfw.make_context_current(window)
    return window


class Window(Display):
    poll_interval = 0.004

    def __init__(self, window: Any) -> None:
        super().__init__(window)
        self._window = window
        self._events: list[list[Any]] = []
        self._framebuffer = glfw.get_framebuffer_size(window)
        self._damaged = False
        glfw.set_window_close_callback(window, lambda _: self._events.append(["close"]))
        glfw.set_window_refresh_callback(window, lambda _: setattr(self, "_damaged", True))

    def start(self, size: tuple[int, int], vsync: bool, window: dict[str, Any]) -> None:
        super().start(size, vsync, window)
        glfw.swap_interval(int(vsync))

    def configure(self, window: dict[str, Any]) -> None:
        super().configure(window)
        glfw.set_window_title(self._window, window["title"])

    def poll(self) -> list[list[Any]]:
        glfw.poll_events()
        framebuffer = glfw.get_framebuffer_size(self._window)
        self.needs_drawing |= framebuffer != self._framebuffer
        self._framebuffer = framebuffer
        events, self._events = self._events, []
        return events

    def _screen_size(self) -> tuple[int, int] | None:
        return fit("letterbox", self.size, self._framebuffer, 1).pixels if all(self._framebuffer) else None

    def present(self) -> None:
        self._damaged = False
        if self.shown is not None:
            self.shown.show_in_window(fit("letterbox", self.size, self._framebuffer, 1).corner, self._framebuffer)
            glfw.swap_buffers(self._window)

    def refresh(self) -> None:
        if self._damaged:
            self.present()

    def close(self) -> None:
        glfw.terminate()
