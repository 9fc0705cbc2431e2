"""A context with no window and no display server, on Linux."""

import contextlib
import ctypes
import functools
import os
from collections.abc import Callable, Iterator
from typing import Any

from render_proc.backends.gl import resets
from shm.protocol.errors import RendererError

_PLATFORM_DEVICE, _PLATFORM_SURFACELESS = 0x313F, 0x31DD
_CUDA_DEVICE, _RESET_STRATEGY, _LOSE_CONTEXT_ON_RESET = 0x323A, 0x31BD, 0x31BF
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
    from OpenGL.EGL.EXT.platform_base import eglGetPlatformDisplayEXT
    from OpenGL.error import Error

    for gpu in gpus_to_try(_gpus(egl), functools.partial(_cuda_number, egl)):
        with contextlib.suppress(Error):
            yield eglGetPlatformDisplayEXT(_PLATFORM_DEVICE, gpu, None)
    if not os.environ.get("TANDEM2D_GPU"):
        with contextlib.suppress(Error):
            yield eglGetPlatformDisplayEXT(_PLATFORM_SURFACELESS, None, None)


def gpus_to_try(gpus: list[Any], cuda_number: Callable[[Any], int | None]) -> list[Any]:
    if number := os.environ.get("TANDEM2D_GPU"):
        if not (number.isdecimal() and int(number) < len(gpus)):
            raise RendererError(f"TANDEM2D_GPU is {number!r}, but EGL lists {len(gpus)} GPUs, counted from 0")
        return [gpus[int(number)]]
    if os.environ.get("CUDA_VISIBLE_DEVICES"):  # it hides nothing from EGL, but CUDA's numbers follow it
        return sorted(gpus, key=lambda gpu: cuda_number(gpu) != 0)
    return gpus


def _gpus(egl: Any) -> list[Any]:
    from OpenGL.EGL.EXT.device_enumeration import eglQueryDevicesEXT
    from OpenGL.EGL.EXT.device_query import eglQueryDeviceStringEXT
    from OpenGL.error import Error

    gpus = []
    with contextlib.suppress(Error):
        devices, count = (egl.EGLDeviceEXT * 64)(), egl.EGLint()
        eglQueryDevicesEXT(len(devices), devices, ctypes.byref(count))
        for device in devices[: count.value]:
            if b"EGL_MESA_device_software" not in (eglQueryDeviceStringEXT(device, egl.EGL_EXTENSIONS) or b""):
                gpus.append(device)
    return gpus


def _cuda_number(egl: Any, gpu: Any) -> int | None:
    """None for a GPU that CUDA does not see."""
    prototype = ctypes.CFUNCTYPE(ctypes.c_uint, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
    query, number = prototype(_address(egl, "eglQueryDeviceAttribEXT")), ctypes.c_ssize_t()
    return number.value if query(gpu, _CUDA_DEVICE, ctypes.byref(number)) else None


def _address(egl: Any, name: str) -> int:
    return ctypes.cast(egl.eglGetProcAddress(name.encode()), ctypes.c_void_p).value or 0


def _context_on(egl: Any, display: Any) -> object | None:
    if not (display and egl.eglInitialize(display, None, None) and egl.eglBindAPI(egl.EGL_OPENGL_API)):
        return None
    config, count = egl.EGLConfig(), egl.EGLint()
    wanted = [egl.EGL_SURFACE_TYPE, egl.EGL_PBUFFER_BIT, egl.EGL_RENDERABLE_TYPE, egl.EGL_OPENGL_BIT]
    egl.eglChooseConfig(display, [*wanted, egl.EGL_NONE], ctypes.pointer(config), 1, ctypes.pointer(count))
    version = [egl.EGL_CONTEXT_MAJOR_VERSION, 3, egl.EGL_CONTEXT_MINOR_VERSION, 3]
    profile = [egl.EGL_CONTEXT_OPENGL_PROFILE_MASK, egl.EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT]
    for on_reset in ([_RESET_STRATEGY, _LOSE_CONTEXT_ON_RESET], []) if count.value else ():
        with contextlib.suppress(egl.EGLError):
            attributes = [*version, *profile, *on_reset, egl.EGL_NONE]
            context: object = egl.eglCreateContext(display, config, egl.EGL_NO_CONTEXT, attributes)
            if context and egl.eglMakeCurrent(display, egl.EGL_NO_SURFACE, egl.EGL_NO_SURFACE, context):
                if on_reset:
                    resets.watch(functools.partial(_address, egl))
                return context
    return None
