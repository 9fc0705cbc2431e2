"""Surface: a texture that can be drawn into. Pages, targets and the screen are all surfaces.

Each is an array texture, even with one layer, so that one shader samples them all.
"""

import ctypes
import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from render_proc.backends.gl import resets
from render_proc.backends.gl.api import GL, QUICK, address, create, delete, integer, limit
from render_proc.backends.interface import Window
from render_proc.backends.pixels import Picture, outward
from render_proc.pipeline.memory_limit import MemoryLimit
from render_proc.pipeline.viewport import Pixels, overlap
from shm.protocol.errors import RendererError

ARRAY = GL.GL_TEXTURE_2D_ARRAY
_FLIP_Y_MESA = 0x8BBB
_pack_color = struct.Struct("4f").pack


class Storage(NamedTuple):
    internal_format: int
    channels: int
    pixel_bytes: int
    top_first: bool  # which only sampling the texture can tell


# Given no exact format, Mesa stores the channels in the order that they are said to come in. Uploads are then copies.
PLAIN = Storage(GL.GL_RGBA, GL.GL_BGRA, 4, False)
# For a chain of filters, where rounding to 8 bits at each step would darken the picture.
DEEP = Storage(GL.GL_RGBA16, GL.GL_RGBA, 8, False)
_LIKE_WINDOW = PLAIN._replace(top_first=True)


def screen_storage() -> Storage:
    """Mesa keeps a window as BGRA, top row first. Presenting is a plain copy only from a surface stored alike.

    In software, any other blit costs 25 times as much. On a GPU, either is nearly free.
    """
    names = (GL.glGetStringi(GL.GL_EXTENSIONS, at) for at in range(integer(GL.glGetIntegerv, GL.GL_NUM_EXTENSIONS)))
    return _LIKE_WINDOW if b"GL_MESA_framebuffer_flip_y" in map(ctypes.string_at, names) else PLAIN


def _flip_rows(target: int) -> None:
    """The driver hides this from all that draws or reads: coordinates, winding and gl_FragCoord stay as they were."""
    from OpenGL.raw.GL.VERSION.GL_4_3 import glFramebufferParameteri  # the extension implies this version

    glFramebufferParameteri(target, _FLIP_Y_MESA, GL.GL_TRUE)


class Surface:
    """Methods leave their own texture or framebuffer bound; callers keep track of bindings.

    Boxes lie in a picture of `size`. The texture holds all of it or, if borrowed, `stored` pixels from `origin`.
    """

    backend_name = "gl"
    is_borrowed = False
    part: Pixels | None = None  # all that may be drawn on, if that is not the whole picture

    def __init__(
        self,
        size: tuple[int, int],
        memory: MemoryLimit,
        layers: int = 1,
        mipmaps: bool = False,
        storage: Storage = PLAIN,
    ) -> None:
        if max(size) > (largest := limit("TEXTURE_SIZE")):
            raise RendererError(f"{size[0]}x{size[1]} pixels is too large for this GPU, which takes {largest} a side")
        memory.hold(self, size[0] * size[1] * layers * storage.pixel_bytes * (3 if mipmaps else 2) // 2 + 4096)
        self.size, self.layers, self.mipmaps = size, layers, mipmaps
        self.stored, self.origin, self.storage = size, (0, 0), storage
        self.texture = create("Textures")
        self._framebuffer = 0
        GL.glBindTexture(ARRAY, self.texture)
        GL.glTexImage3D(
            ARRAY, 0, storage.internal_format, *size, layers, 0, storage.channels, GL.GL_UNSIGNED_BYTE, None
        )
        if GL.glGetError() == GL.GL_OUT_OF_MEMORY:
            raise RendererError(f"the GPU has no memory left for {layers} layers of {size[0]}x{size[1]} pixels")
        # Always linear: the shader gets "nearest" by sampling at texel centres, so both filters batch.
        GL.glTexParameteri(ARRAY, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_LINEAR if mipmaps else GL.GL_LINEAR)
        GL.glTexParameteri(ARRAY, GL.GL_TEXTURE_WRAP_S, GL.GL_CLAMP_TO_EDGE)
        GL.glTexParameteri(ARRAY, GL.GL_TEXTURE_WRAP_T, GL.GL_CLAMP_TO_EDGE)
        self.refresh_mipmaps()

    def write(self, layer: int, x: int, y: int, pixels: NDArray[np.uint32]) -> None:
        height, width = pixels.shape
        GL.glBindTexture(ARRAY, self.texture)
        GL.glTexSubImage3D(ARRAY, 0, x, y, layer, width, height, 1, GL.GL_BGRA, GL.GL_UNSIGNED_BYTE, address(pixels))

    def refresh_mipmaps(self) -> None:
        if self.mipmaps:
            GL.glBindTexture(ARRAY, self.texture)
            GL.glGenerateMipmap(ARRAY)

    def bind(self, target: int = GL.GL_FRAMEBUFFER, layer: int = 0) -> None:
        is_new = not self._framebuffer
        if is_new:
            self._framebuffer = create("Framebuffers")
        QUICK.glBindFramebuffer(target, self._framebuffer)
        if is_new and self.storage.top_first:
            _flip_rows(target)
        if is_new or self.layers > 1:
            GL.glFramebufferTextureLayer(target, GL.GL_COLOR_ATTACHMENT0, self.texture, 0, layer)

    def aim(self) -> None:
        """Send what is drawn next here."""
        (x, y), (width, height) = self.origin, self.size
        self.bind()
        QUICK.glViewport(-x, -y, width, height)

    def scissor_for(self, box: Pixels) -> Pixels:
        """The arguments of glScissor that keep drawing inside `box`."""
        (left, bottom, right, top), (x, y) = overlap(box, self.part) if self.part else box, self.origin
        return left - x, bottom - y, right - left, top - bottom

    def aim_at(self, box: Pixels) -> None:
        self.aim()
        QUICK.glScissor(*self.scissor_for(box))

    def fill_next(self, box: Sequence[int]) -> None:
        """Make `box` all of clip space for what is drawn next."""
        (left, bottom, right, top), (x, y) = box, self.origin
        self.bind()
        GL.glViewport(left - x, bottom - y, right - left, top - bottom)
        GL.glScissor(left - x, bottom - y, right - left, top - bottom)

    def texture_box(self, box: Sequence[float]) -> tuple[float, float, float, float]:
        """The texture coordinates of the bottom left of `box`, and of its top right."""
        (left, bottom, right, top), (x, y), (width, height) = box, self.origin, self.stored
        low, high = (bottom - y) / height, (top - y) / height
        if self.storage.top_first:
            low, high = 1 - low, 1 - high
        return (left - x) / width, low, (right - x) / width, high

    def reset_buffers(self) -> None:
        """These belong to the framebuffer, so a user's code that ran on it may have changed them."""
        self.bind()
        GL.glDrawBuffer(GL.GL_COLOR_ATTACHMENT0)
        GL.glReadBuffer(GL.GL_COLOR_ATTACHMENT0)

    def clear(self, color: Sequence[float] = (0, 0, 0, 0), box: Pixels | None = None) -> None:
        self.bind()
        QUICK.glScissor(*self.scissor_for(box or (0, 0, *self.size)))
        QUICK.glClearBufferfv(GL.GL_COLOR, 0, _pack_color(*color))

    def copy_from(self, source: "Surface", box: Sequence[int]) -> None:
        (left, bottom, right, top), (x, y), (from_x, from_y) = box, self.origin, source.origin
        GL.glScissor(0, 0, *self.stored)
        for layer in range(source.layers):
            source.bind(GL.GL_READ_FRAMEBUFFER, layer)
            self.bind(GL.GL_DRAW_FRAMEBUFFER, layer)
            GL.glBlitFramebuffer(
                left - from_x, bottom - from_y, right - from_x, top - from_y, left - x, bottom - y, right - x, top - y,
                GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST,
            )  # fmt: skip

    def read(self, result: NDArray[np.uint8]) -> None:
        width, height = self.size
        words = np.empty(width * height, np.uint32)
        self.bind(GL.GL_READ_FRAMEBUFFER)
        GL.glReadPixels(0, 0, width, height, GL.GL_BGRA, GL.GL_UNSIGNED_BYTE, address(words))
        resets.exit_if_lost()
        outward(Picture(words, (height - 1) * width, -width, width, height), result)

    def present(self, window: Window) -> None:
        (wide, high), (width, height) = window.framebuffer, self.size
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, 0)
        GL.glScissor(0, 0, wide, high)
        if window.framebuffer != self.size:
            GL.glClearColor(0, 0, 0, 1)
            GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        self.bind(GL.GL_READ_FRAMEBUFFER)
        x, y = (wide - width) // 2, (high - height) // 2
        GL.glBlitFramebuffer(0, 0, width, height, x, y, x + width, y + height, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)

    def close(self) -> None:
        if self._framebuffer:
            delete("Framebuffers", self._framebuffer)
        delete("Textures", self.texture)
