"""A GLFW window."""

import sys
import time
from typing import Any

import glfw
import numpy as np
from numpy.typing import NDArray

from render_proc.backends.gl import resets
from render_proc.backends.interface import Backend, Surface
from render_proc.display import input_method, monitors
from render_proc.display.base import Display, Place
from render_proc.display.devices import Devices
from render_proc.display.fit import Fit, fit
from render_proc.display.pixel_presenter import PixelPresenter
from render_proc.display.vsync import Vsync
from render_proc.display.x11_presenter import X11Presenter
from shm.protocol.errors import ProtocolError, RendererError
from shm.protocol.events import CURSORS

_CONTEXTS = (
    (3, 3, glfw.OPENGL_CORE_PROFILE, glfw.LOSE_CONTEXT_ON_RESET),
    (3, 3, glfw.OPENGL_CORE_PROFILE, glfw.NO_ROBUSTNESS),
    (1, 1, glfw.OPENGL_ANY_PROFILE, glfw.NO_ROBUSTNESS),  # the CPU back end needs only enough GL to show pixels
)
_USUAL_HERTZ = 60


def _last_error() -> str:
    reason: Any = glfw.get_error()[1]
    return str((reason or b"no reason given").decode(errors="replace"))


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def create_window(size: tuple[int, int], title: str, will_show: bool) -> Any:
    """It is hidden at first."""
    glfw.ERROR_REPORTING = "ignore"  # we ask where it matters; Wayland lacks several harmless calls
    glfw.init_hint(glfw.COCOA_MENUBAR, will_show)  # on macOS, a menu bar brings an icon in the Dock
    if not glfw.init():
        raise RendererError(
            f"there is no display to open a window on ({_last_error()}). "
            "Set DISPLAY, or render without a window: Director(headless=True), or --headless"
        )
    glfw.window_hint(glfw.SCALE_TO_MONITOR, True)
    glfw.window_hint(glfw.VISIBLE, False)
    glfw.window_hint(glfw.DEPTH_BITS, 0)
    glfw.window_hint(glfw.STENCIL_BITS, 0)
    for major, minor, profile, robustness in _CONTEXTS:
        glfw.window_hint(glfw.CONTEXT_ROBUSTNESS, robustness)
        glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, major)
        glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, minor)
        glfw.window_hint(glfw.OPENGL_PROFILE, profile)
        glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, profile == glfw.OPENGL_CORE_PROFILE)
        if window := glfw.create_window(*size, _encodable(title), None, None):
            glfw.make_context_current(window)
            if glfw.get_window_attrib(window, glfw.CONTEXT_ROBUSTNESS) == glfw.LOSE_CONTEXT_ON_RESET:
                resets.watch(glfw.get_proc_address)
            return window
    raise RendererError(f"cannot open a window with any OpenGL ({_last_error()}); try: tandem2d info")


def _has_core_profile(window: Any) -> bool:
    return bool(glfw.get_window_attrib(window, glfw.OPENGL_PROFILE) == glfw.OPENGL_CORE_PROFILE)


def require_core_profile(window: Any) -> None:
    if not _has_core_profile(window):
        raise RendererError("the GL driver here does not offer OpenGL 3.3 core; try: tandem2d info")


def _picture(packed: list[Any]) -> Any:
    from PIL import Image

    width, height, pixels = packed
    if min(width, height) < 1 or len(pixels) != 4 * width * height:
        raise ProtocolError("malformed frame: an icon's or cursor's size does not fit its pixels")
    return Image.frombytes("RGBA", (width, height), pixels)


def _busy_bar(seconds: float) -> NDArray[np.uint32]:
    """A light stretch that runs along a grey one."""
    bar = np.full((4, 160), 0xFF404040, np.uint32)
    bar[:, :40] = 0xFFD0D0D0
    return np.roll(bar, int(120 * seconds) % 160, axis=1)


class Window(Display):
    poll_interval = 0.004

    def __init__(self, size: tuple[int, int], title: str) -> None:
        super().__init__()
        self._window = window = create_window(size, title, will_show=True)
        self._asked_size = self.framebuffer = self._presented_at = (1, 1)
        self._fit = Fit((1, 1), (0, 0), (1, 1))
        self._is_synced = self._is_minimised = self._is_damaged = self._has_shown = self._needs_swap = False
        # There, a synchronised swap never returns while the window is hidden, and no swap tears.
        self._is_wayland = glfw.get_platform() == glfw.PLATFORM_WAYLAND
        self._unit = 1.0, 1.0  # framebuffer pixels to one of the window's own units
        self._cursor: Any = None
        self._presenter = PixelPresenter(can_blit=_has_core_profile(window))
        self._x11: X11Presenter | None = None
        if (
            glfw.get_platform() == glfw.PLATFORM_X11
            and sys.platform == "linux"
            and "llvmpipe" in self._presenter.driver()
        ):
            self._x11 = X11Presenter(glfw.get_x11_window(window))
        self._vsync = Vsync(self._presenter, by_timer=self._is_wayland)
        self._devices = Devices(window, self._to_logical)
        self._resize(size, centre=True)
        glfw.show_window(window)
        glfw.set_window_refresh_callback(window, lambda _: setattr(self, "_is_damaged", True))
        glfw.set_framebuffer_size_callback(window, lambda *_: self._refit())
        glfw.set_window_content_scale_callback(window, lambda *_: self._refit())
        glfw.set_window_pos_callback(window, lambda *_: self._note_place())
        glfw.set_window_iconify_callback(window, lambda *_: self._refit())

    def open_gl(self) -> str:
        """Its context is current for as long as it lives."""
        require_core_profile(self._window)
        return self._presenter.driver()

    def show_pixels(self, words: NDArray[np.uint32], width: int) -> None:
        if self._x11 is not None and not self.refresh_rate and (width, len(words)) == self.framebuffer:
            try:
                self._x11.show(words, width)
                self._needs_swap = False
                return
            except OSError:  # as from a server on another machine
                self._x11 = None
        self._presenter.show(words, width, self.framebuffer)

    def stay_responsive(self) -> None:
        glfw.poll_events()
        if not self._has_shown:
            bar = _busy_bar(time.monotonic())
            self._presenter.show(bar, bar.shape[1], glfw.get_framebuffer_size(self._window))
            glfw.swap_buffers(self._window)

    def start(self, size: tuple[int, int], vsync: bool, window: dict[str, Any], place: Place | None = None) -> None:
        self._asked_size, self._is_synced = size, vsync
        glfw.swap_interval(int(vsync and not self._is_wayland))
        if place is not None:
            glfw.set_window_monitor(self._window, None, *place, glfw.DONT_CARE)
            self.settings = {"window_size": window["window_size"], "fit": window["fit"]}  # so that size is not undone
        self.configure(window)
        self._note_place()
        self._devices.start_over()
        self._announce_size()
        self.needs_drawing = False  # the last client's picture stays until this one's first frame

    def configure(self, window: dict[str, Any]) -> None:
        changed = {name for name, value in window.items() if self.settings.get(name) != value}
        super().configure(window)
        if "title" in changed:
            glfw.set_window_title(self._window, _encodable(window["title"]))
        if "icon" in changed:
            icons = [_picture(window["icon"])] if window["icon"] else []
            glfw.set_window_icon(self._window, len(icons), icons)
        if changed & {"cursor", "hotspot"}:
            self._set_cursor(window["cursor"], window["hotspot"])
        if "resizable" in changed:
            glfw.set_window_attrib(self._window, glfw.RESIZABLE, window["resizable"])
        if window["fullscreen"] != bool(glfw.get_window_monitor(self._window)):
            self._set_fullscreen(window["fullscreen"])
        if "window_size" in changed and not window["fullscreen"]:
            self._resize(window["window_size"], centre=False)
        self._refit()

    def configure_typing(self, typing: dict[str, Any], is_repeated: bool) -> None:
        if typing["copies"] != self._devices.copies and not is_repeated:
            glfw.set_clipboard_string(self._window, _encodable(typing["copied"]))
        self._devices.is_typing, self._devices.copies = typing["is_typing"], typing["copies"]
        input_method.allow(self._window, typing["is_typing"] or typing["wants_text"])

    def _resize(self, size: tuple[int, int], centre: bool) -> None:
        # Window sizes are in points on macOS and Wayland, and in pixels elsewhere.
        scale = self._content_scale() / self._pixels_per_unit()[0]
        wanted = max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
        corner = glfw.get_window_pos(self._window)
        x, y, width, height = monitors.place_for(self._window, wanted, None if centre else corner)
        glfw.set_window_size(self._window, width, height)
        if (x, y) != corner:
            glfw.set_window_pos(self._window, x, y)

    def _set_cursor(self, cursor: Any, hotspot: list[int]) -> None:
        old, self._cursor = self._cursor, None
        if isinstance(cursor, list):
            self._cursor = glfw.create_cursor(_picture(cursor), *hotspot)
        elif cursor in CURSORS[1:-2]:
            self._cursor = glfw.create_standard_cursor(getattr(glfw, f"{cursor.upper()}_CURSOR"))
        mode = glfw.CURSOR_HIDDEN if cursor == "hidden" else glfw.CURSOR_NORMAL
        glfw.set_input_mode(self._window, glfw.CURSOR, glfw.CURSOR_DISABLED if cursor == "captured" else mode)
        glfw.set_cursor(self._window, self._cursor or None)
        if old:
            glfw.destroy_cursor(old)

    def _set_fullscreen(self, fullscreen: bool) -> None:
        if not fullscreen:
            glfw.set_window_monitor(self._window, None, *self.place or (0, 0, 1, 1), glfw.DONT_CARE)
        elif monitor := monitors.holding(self._window):
            self._note_place()
            # A fullscreen window stays above all others. On a lone monitor it has to make way when it loses focus.
            glfw.set_window_attrib(self._window, glfw.AUTO_ICONIFY, len(monitors.switched_on()) == 1)
            # Asking for the current mode changes no resolution.
            glfw.set_window_monitor(self._window, monitor.handle, 0, 0, *monitor.size, monitor.hertz)

    def _note_place(self) -> None:
        if not (glfw.get_window_monitor(self._window) or glfw.get_window_attrib(self._window, glfw.ICONIFIED)):
            self.place = (*glfw.get_window_pos(self._window), *glfw.get_window_size(self._window))
        self.refresh_rate = self._hertz() if self._is_synced else 0

    def _hertz(self) -> int:
        if self._is_wayland:  # which does not tell where a window is
            return max((each.hertz for each in monitors.switched_on()), default=0) or _USUAL_HERTZ
        monitor = monitors.holding(self._window)
        return monitor.hertz if monitor else 0

    def _content_scale(self) -> float:
        return float(glfw.get_window_content_scale(self._window)[0]) or 1.0

    def _pixels_per_unit(self) -> tuple[float, float]:
        (wide, high), (width, height) = glfw.get_framebuffer_size(self._window), glfw.get_window_size(self._window)
        return (wide / width, high / height) if min(wide, high, width, height) else (1.0, 1.0)

    def _refit(self) -> None:
        framebuffer = glfw.get_framebuffer_size(self._window)
        self._is_minimised = not all(framebuffer) or bool(glfw.get_window_attrib(self._window, glfw.ICONIFIED))
        self.needs_drawing = True
        if not self._is_minimised and self.settings:
            before, self.framebuffer = self._fit, framebuffer
            self._fit = fit(self.settings["fit"], self._asked_size, framebuffer, self._content_scale())
            if self._fit != before:
                self._announce_size()
            self._note_place()
        self._unit = self._pixels_per_unit()

    def _announce_size(self) -> None:
        self.size = self._fit.size
        self._devices.add("resize", self.size, self._fit.pixels[1] / self.size[1])

    def _to_logical(self, x: float, y: float) -> tuple[float, float]:
        # A whole-number position means a pixel, so aim at its centre.
        half = 0.5 * (x.is_integer() and y.is_integer())
        return self._fit.to_logical((x + half) * self._unit[0], self.framebuffer[1] - (y + half) * self._unit[1])

    def poll(self) -> list[list[Any]]:
        glfw.poll_events()
        events = self._devices.take_events()
        self.close_requested |= ["close"] in events
        return events

    def _screen_size(self) -> tuple[int, int] | None:
        return None if self._is_minimised else self._fit.pixels

    def screen(self, backend: Backend) -> Surface | None:
        self._vsync.begin_frame()
        return super().screen(backend)

    def finish_drawing(self) -> None:
        self._vsync.finish_drawing(1 / self.refresh_rate)

    def present(self, backend: Backend) -> None:
        self._swap()
        if self.refresh_rate and self.shown is not None:
            self._vsync.await_screen(1 / self.refresh_rate, backend)

    def _swap(self) -> None:
        self._is_damaged = False
        if self.shown is not None and not self._is_minimised:
            self._needs_swap = self._has_shown = True
            self.shown.present(self)
            if self._needs_swap:
                glfw.swap_buffers(self._window)
                resets.exit_if_lost()
                # Some drivers resize the back buffer only at a swap, so the first after a resize is done again.
                self._is_damaged, self._presented_at = self._presented_at != self.framebuffer, self.framebuffer

    def refresh(self) -> None:
        if self._is_damaged:
            self._swap()

    def close(self) -> None:
        glfw.terminate()
