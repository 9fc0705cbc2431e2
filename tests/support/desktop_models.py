"""CustomDraw classes that play a desktop's or a driver's part inside the renderer, or look at its window."""

import ctypes
import subprocess
import time

import glfw

from render_proc.backends.gl.api import GL
from render_proc.serving.client import Client


class AppleDriver:
    """It waits for the GPU whenever a buffer that the last frame read is written in place. Here, that is an error."""

    def draw(self, frame):
        GL.glBufferSubData = GL.glMapBuffer = GL.glMapBufferRange = None


class KeyDuringSwap:
    """A key goes down while the swap waits for the display. The renderer then hangs, before it would poll again."""

    def draw(self, frame):
        def swap(window, swap=glfw.swap_buffers):
            subprocess.run(["xdotool", "key", "k"], check=True)
            swap(window)
            Client.work = lambda _: time.sleep(60)

        glfw.swap_buffers = swap


class Monitors:
    """Makes the desktop list its one monitor `count` times."""

    def draw(self, frame):
        listed = glfw.get_monitors()[:1] * frame.params["count"]
        glfw.get_monitors = lambda: listed
        if glfw.get_window_monitor(window := glfw.get_current_context()):
            glfw.set_window_title(window, f"makes way: {glfw.get_window_attrib(window, glfw.AUTO_ICONIFY)}")


class InputContext:
    """Paints the screen white if the window has one."""

    def draw(self, frame):
        window = ctypes.c_void_p(glfw.get_win32_window(glfw.get_current_context()))
        GL.glClearColor(*[bool(ctypes.WinDLL("imm32").ImmGetContext(window))] * 3, 1)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)


class Minimise:
    def draw(self, frame):
        assert glfw.get_platform() == glfw.PLATFORM_WAYLAND
        glfw.iconify_window(glfw.get_current_context())
