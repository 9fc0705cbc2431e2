"""Opens a display, importing only what it needs: a headless one may never load GL or GLFW."""

import sys
from types import ModuleType

from render_proc.display.base import Display
from render_proc.kernels.load import while_compiling
from shm.protocol.errors import RendererError


def _window_module() -> ModuleType:
    try:
        from render_proc.display import window
    except ImportError as error:
        raise RendererError(f"cannot load GLFW, so no window can open: {error}") from None
    return window


class Headless(Display):
    is_headless = True
    _context: object = None

    def _make_gl_current(self) -> None:
        if self._context is not None:
            return
        if sys.platform == "linux":
            from render_proc.display.egl import make_context

            self._context = make_context()
        else:
            window = _window_module()
            context = window.create_window((1, 1), "tandem2d", visible=False)
            window.require_core_profile(context)
            self._context = context


def open_display(headless: bool, size: tuple[int, int], title: str) -> Display:
    if headless:
        return Headless()
    window = _window_module()
    display: Display = window.Window(window.create_window(size, title, visible=True))
    while_compiling.append(display.stay_responsive)
    return display
