"""OpenGL 3.3 through PyOpenGL, set up for speed, and a count of the objects made through it."""

import ctypes
import functools
import importlib
import os
import types
from collections import Counter
from collections.abc import Callable
from typing import Any

import OpenGL
from numpy.typing import NDArray

# Checking after every call triples its cost.
OpenGL.ERROR_CHECKING = bool(os.environ.get("TANDEM2D_GL_CHECKS"))
OpenGL.ARRAY_SIZE_CHECKING = False

# The C-style functions import in a third of the time of `OpenGL.GL`. And what is later than 3.3 cannot be called.
GL: Any = types.SimpleNamespace()
for _version in ("1_0", "1_1", "1_2", "1_3", "1_4", "1_5", "2_0", "2_1", "3_0", "3_1", "3_2", "3_3"):
    vars(GL).update(vars(importlib.import_module(f"OpenGL.raw.GL.VERSION.GL_{_version}")))

live_objects: Counter[str] = Counter()


def integer(getter: Callable[..., None], *arguments: int, kind: Any = ctypes.c_int) -> int:
    """What a function writes through its last parameter."""
    result = (kind * 1)()
    getter(*arguments, result)
    return int(result[0])


@functools.cache
def limit(name: str) -> int:
    """`name` is as in GL_MAX_... Past such a limit a driver draws nothing or zeros, so callers raise instead."""
    return integer(GL.glGetIntegerv, getattr(GL, f"GL_MAX_{name}"))


def driver() -> str:
    names = (GL.glGetString(name) for name in (GL.GL_RENDERER, GL.GL_VERSION, GL.GL_VENDOR))
    return ", ".join(ctypes.string_at(name).decode() for name in names)


def create(kind: str) -> int:
    """`kind` is as in glGen...: Buffers, Textures, Framebuffers or VertexArrays."""
    live_objects[kind] += 1
    return integer(getattr(GL, f"glGen{kind}"), 1, kind=ctypes.c_uint)


def delete(kind: str, name: int) -> None:
    live_objects[kind] -= 1
    getattr(GL, f"glDelete{kind}")(1, (ctypes.c_uint * 1)(name))


def address(array: NDArray[Any]) -> ctypes.c_void_p:
    """For a contiguous array. PyOpenGL takes several times longer to work this out itself."""
    return ctypes.c_void_p(array.ctypes.data)
