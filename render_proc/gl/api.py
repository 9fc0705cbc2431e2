"""PyOpenGL, set up for speed, and a count of the objects made through it."""

import ctypes
import functools
import os
from collections import Counter
from typing import Any

import OpenGL
from numpy.typing import NDArray

# Checking after every call triples its cost.
OpenGL.ERROR_CHECKING = bool(os.environ.get("TANDEM2D_GL_CHECKS"))
OpenGL.ARRAY_SIZE_CHECKING = False

from OpenGL import GL  # noqa: E402

__all__ = ["GL", "address", "create", "delete", "limit", "live_objects"]

live_objects: Counter[str] = Counter()


@functools.cache
def limit(name: str) -> int:
    """`name` is as in GL_MAX_... Past such a limit a driver draws nothing or zeros, so callers raise instead."""
    return int(GL.glGetIntegerv(getattr(GL, f"GL_MAX_{name}")))


def create(kind: str) -> int:
    """`kind` is as in glGen...: Buffers, Textures, Framebuffers or VertexArrays."""
    live_objects[kind] += 1
    return int(getattr(GL, f"glGen{kind}")(1))


def delete(kind: str, name: int) -> None:
    live_objects[kind] -= 1
    getattr(GL, f"glDelete{kind}")(1, [name])


def address(array: NDArray[Any]) -> ctypes.c_void_p:
    """For a contiguous array. PyOpenGL takes several times longer to work this out itself."""
    return ctypes.c_void_p(array.ctypes.data)
