"""A context with no window and no display server, on Linux."""

import contextlib
import ctypes
import os
from collections.abc import Iterator
from typing import Any

from shm.protocol.errors import RendererError

_PLATFORM_DEVICE, _PLATFORM_SURFACELESS = 0x313F, 0x31DD
_INSTALL = "On Debian or Ubuntu: apt-get install libegl1 libopengl0 libgl1-mesa-dri"


def make_context() -> object:
    os.environ["PYOPENGL_PLATFORM"] = "egl"
    os.environ.setdefault("EGL_LOG_LEVEL", "fatal")  # Mesa would warn of each device that we only try
    try:
        import render_proc.backends.gl.api  # noqa: F401  # sets PyOpenGL's flags before its first use

        from OpenGL import EGL  # isort: skip
    except (ImportError, AttributeError) as error:
        raise RendererError(f"headless rendering needs EGL, which is missing ({error}). {_INSTALL}") from None
    for display in _displays(EGL):
        with contextlib.suppress(EGL.EGLError):
            if context := _context_on(EGL, display):
                return context
    raise RendererError(f"no EGL driver here offers OpenGL 3.3 core. {_INSTALL}")


def _displays(egl: Any) -> Iterator[Any]:
    """Hardware first; then Mesa's surfaceless platform, which falls back on software."""
    from OpenGL.EGL.EXT.device_enumeration import eglQueryDevicesEXT
    from OpenGL.EGL.EXT.device_query import eglQueryDeviceStringEXT
    from OpenGL.EGL.EXT.platform_base import eglGetPlatformDisplayEXT
    from OpenGL.error import Error

    with contextlib.suppress(Error):
        devices, count = (egl.EGLDeviceEXT * 16)(), egl.EGLint()
        eglQueryDevicesEXT(len(devices), devices, ctypes.byref(count))
        for device in devices[: count.value]:
            if b"EGL_MESA_device_software" not in (eglQueryDeviceStringEXT(device, egl.EGL_EXTENSIONS) or b""):
                yield eglGetPlatformDisplayEXT(_PLATFORM_DEVICE, device, None)
    with contextlib.suppress(Error):
        yield eglGetPlatformDisplayEXT(_PLATFORM_SURFACELESS, None, None)


def _context_on(egl: Any, display: Any) -> object | None:
    if not (display and egl.eglInitialize(display, None, None) and egl.eglBindAPI(egl.EGL_OPENGL_API)):
        return None
    config, count = egl.EGLConfig(), egl.EGLint()
    wanted = [egl.EGL_SURFACE_TYPE, egl.EGL_PBUFFER_BIT, egl.EGL_RENDERABLE_TYPE, egl.EGL_OPENGL_BIT]
    egl.eglChooseConfig(display, [*wanted, egl.EGL_NONE], ctypes.pointer(config), 1, ctypes.pointer(count))
    version = [egl.EGL_CONTEXT_MAJOR_VERSION, 3, egl.EGL_CONTEXT_MINOR_VERSION, 3]
    profile = [egl.EGL_CONTEXT_OPENGL_PROFILE_MASK, egl.EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT]
    context = count.value and egl.eglCreateContext(
        display, config, egl.EGL_NO_CONTEXT, [*version, *profile, egl.EGL_NONE]
    )
    if context and egl.eglMakeCurrent(display, egl.EGL_NO_SURFACE, egl.EGL_NO_SURFACE, context):
        return context  # type: ignore[no-any-return]
    return None
