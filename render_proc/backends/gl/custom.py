"""Runs users' classes for custom commands, and puts GL back as the renderer needs it."""

import contextlib
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render_proc.backends.gl.api import GL
from render_proc.backends.gl.user_modules import UserModules
from render_proc.backends.interface import Failures
from render_proc.pipeline.catalog import CUSTOM_CALL, Catalog
from render_proc.pipeline.viewport import Matrix
from shm.protocol import packing
from shm.protocol.errors import CustomDrawError

_SWITCHED_OFF = [
    getattr(GL, f"GL_{name}")
    for name in (
        *("DEPTH_TEST", "STENCIL_TEST", "CULL_FACE", "COLOR_LOGIC_OP", "RASTERIZER_DISCARD", "PRIMITIVE_RESTART"),
        *("FRAMEBUFFER_SRGB", "POLYGON_SMOOTH", "SAMPLE_ALPHA_TO_COVERAGE", "SAMPLE_COVERAGE", "DITHER"),
        *(f"CLIP_DISTANCE{number}" for number in range(8)),
    )
]
_PIXEL_STORE = {
    getattr(GL, f"GL_{way}_{name}"): 4 if name == "ALIGNMENT" else 0
    for way in ("PACK", "UNPACK")
    for name in ("ALIGNMENT", "ROW_LENGTH", "SKIP_ROWS", "SKIP_PIXELS", "IMAGE_HEIGHT", "SKIP_IMAGES", "SWAP_BYTES")
}


def reset_state() -> None:
    """All the state that the renderer sets once and then counts on."""
    for switch in _SWITCHED_OFF:
        GL.glDisable(switch)
    for parameter, value in _PIXEL_STORE.items():
        GL.glPixelStorei(parameter, value)
    for unit in range(16):
        GL.glBindSampler(unit, 0)
    GL.glBindBuffer(GL.GL_PIXEL_PACK_BUFFER, 0)
    GL.glBindBuffer(GL.GL_PIXEL_UNPACK_BUFFER, 0)
    GL.glEnable(GL.GL_BLEND)
    GL.glEnable(GL.GL_SCISSOR_TEST)
    GL.glBlendEquation(GL.GL_FUNC_ADD)
    GL.glColorMask(True, True, True, True)
    GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_FILL)
    GL.glActiveTexture(GL.GL_TEXTURE0)


@dataclass(frozen=True)
class DrawFrame:
    """What a custom class's `draw` receives."""

    matrix: NDArray[np.float32]
    """4x4, row by row, from the node's space to clip space."""
    color: tuple[float, ...]
    """The node's colour and opacity with its ancestors', premultiplied, 0-1."""
    size: tuple[int, int]
    """Of the framebuffer, in pixels."""
    params: dict[str, Any]


class Customs:
    def __init__(self, catalog: Catalog, failures: Failures) -> None:
        self._catalog, self._failures = catalog, failures
        self._instances: dict[int, Any] = {}
        self._broken: set[int] = set()  # until their params change
        self._modules = UserModules()

    def define(self, index: int, fields: dict[str, Any]) -> None:
        fields["values"] = packing.unpack(fields["params"])
        self._broken.discard(index)

    def draw(self, index: int, matrix: Matrix, color: tuple[float, ...], size: tuple[int, int]) -> None:
        fields = self._catalog.get(index, CUSTOM_CALL)
        if fields is None or not fields["name"] or index in self._broken:
            return
        a, b, c, d, x, y = matrix
        wide, high = 2 / size[0], 2 / size[1]
        to_clip = [
            [a * wide, c * wide, 0, x * wide - 1],
            [b * high, d * high, 0, y * high - 1],
            [0, 0, 1, 0],
            [0, 0, 0, 1],
        ]
        with self._users_code(index, fields["name"]):
            if index not in self._instances:
                self._instances[index] = self._modules.find(fields["name"], fields["search_path"])()
            self._instances[index].draw(DrawFrame(np.array(to_clip, np.float32), color, size, fields["values"]))

    def release(self, index: int) -> None:
        instance = self._instances.pop(index, None)
        if hasattr(instance, "close"):
            # Under 0, as only the faults of resources in use are reported.
            with self._users_code(0, type(instance).__name__):
                instance.close()
        self._broken.discard(index)

    @contextlib.contextmanager
    def _users_code(self, index: int, name: str) -> Iterator[None]:
        # With nothing of ours bound, a stray call cannot alter it.
        GL.glBindVertexArray(0)
        GL.glBindBuffer(GL.GL_TEXTURE_BUFFER, 0)
        GL.glBindTexture(GL.GL_TEXTURE_2D_ARRAY, 0)
        GL.glUseProgram(0)
        problem = None
        try:
            yield
        except (Exception, SystemExit) as error:
            frames = error.__traceback__
            while frames and frames.tb_next and frames.tb_frame.f_code.co_filename in (__file__, contextlib.__file__):
                frames = frames.tb_next
            problem = "raised in the render process:\n" + "".join(
                traceback.format_exception(type(error), error, frames)
            )
        for _ in range(8):  # a driver may hold one of each kind
            if not (code := GL.glGetError()):
                break
            problem = problem or f"caused the GL error {code:#06x}"
        reset_state()
        if problem:
            self._broken.add(index)
            self._failures[index] = CustomDrawError(f"{name} {problem}")

    def close(self) -> None:
        for index in list(self._instances):
            self.release(index)
        self._modules.forget()
