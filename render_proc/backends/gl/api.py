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
GL: Any = types.ModuleType("gl")  # Python finds a module's attributes quickest
for _version in ("1_0", "1_1", "1_2", "1_3", "1_4", "1_5", "2_0", "2_1", "3_0", "3_1", "3_2", "3_3"):
    vars(GL).update(vars(importlib.import_module(f"OpenGL.raw.GL.VERSION.GL_{_version}")))


def _load_quick(name: str, *arguments: Any) -> None:
    """A function's address is known only once there is a context."""
    converting = getattr(GL, name)
    if loaded := converting.load():
        # Only what paints can take long enough to be worth letting go of the GIL.
        prototype = ctypes.CFUNCTYPE if name.startswith(("glDraw", "glClear")) else ctypes.PYFUNCTYPE
        function: Any = prototype(None)(ctypes.cast(loaded, ctypes.c_void_p).value or 0)
        if getattr(loaded, "errcheck", None):
            function.errcheck = loaded.errcheck
        setattr(QUICK, name, function)
    (function if loaded else converting)(*arguments)


# The busiest functions again, for plain ints, bytes and None alone. Converting arguments is most of a call's cost.
QUICK: Any = types.ModuleType("quick")
for _name in (
    "glActiveTexture", "glBindFramebuffer", "glBindTexture", "glBlendFunc", "glClearBufferfv",
    "glDrawElementsInstanced", "glScissor", "glUniform4fv", "glUniform4i", "glUseProgram", "glViewport",
):  # fmt: skip
    setattr(QUICK, _name, functools.partial(_load_quick, _name))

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
