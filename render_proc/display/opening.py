"""Opens a display, importing only what it needs: a headless one may never load GL or GLFW."""

import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType

from render_proc.display.base import Display
from render_proc.kernels.load import while_compiling
from shm.protocol.errors import RendererError


def _has_wayland() -> bool:
    is_wayland_session = os.environ.get("XDG_SESSION_TYPE") == "wayland"
    if os.environ.get("DISPLAY") and not is_wayland_session:
        return False
    name = os.environ.get("WAYLAND_DISPLAY", "wayland-0" if is_wayland_session else "")
    socket = os.path.join(os.environ.get("XDG_RUNTIME_DIR", ""), name)
    return "WAYLAND_SOCKET" in os.environ or (bool(name) and os.path.exists(socket))


def _window_module() -> ModuleType:
    # pyGLFW picks its build by the session's type alone, which is wrong in a container or a sandbox that has only X.
    variant = os.environ.setdefault("PYGLFW_LIBRARY_VARIANT", "wayland" if _has_wayland() else "x11")
    # Left to search, it starts an interpreter for each library that it finds, to ask its version.
    package = importlib.util.find_spec("glfw")
    if package and package.origin and (bundled := Path(package.origin).with_name(variant) / "libglfw.so").exists():
        os.environ.setdefault("PYGLFW_LIBRARY", str(bundled))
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
            context = window.create_window((1, 1), "tandem2d", will_show=False)
            window.require_core_profile(context)
            self._context = context


def open_display(headless: bool, size: tuple[int, int], title: str) -> Display:
    if headless:
        return Headless()
    window = _window_module()
    display: Display = window.Window(size, title)
    while_compiling.append(display.stay_responsive)
    return display
