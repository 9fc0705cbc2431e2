"""Surface: a texture that can be drawn into. Pages, targets and the screen are all surfaces.

Each is an array texture, even with one layer, so that one shader samples them all.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from render_proc.backends.gl.api import GL, address, create, delete, limit
from render_proc.backends.interface import Window
from render_proc.backends.pixels import outward
from render_proc.pipeline.memory_limit import MemoryLimit
from shm.protocol.errors import RendererError

ARRAY = GL.GL_TEXTURE_2D_ARRAY


class Surface:
    """Methods leave their own texture or framebuffer bound; callers keep track of bindings."""

    backend_name = "gl"

    def __init__(self, size: tuple[int, int], memory: MemoryLimit, layers: int = 1, mipmaps: bool = False) -> None:
        if max(size) > (largest := limit("TEXTURE_SIZE")):
            raise RendererError(f"{size[0]}x{size[1]} pixels is too large for this GPU, which takes {largest} a side")
        memory.hold(self, size[0] * size[1] * layers * (6 if mipmaps else 4) + 4096)
        self.size, self.layers, self.mipmaps = size, layers, mipmaps
        self.texture = create("Textures")
        self._framebuffer = 0
        GL.glBindTexture(ARRAY, self.texture)
        GL.glTexImage3D(ARRAY, 0, GL.GL_RGBA8, *size, layers, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, None)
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
        GL.glBindFramebuffer(target, self._framebuffer)
        if is_new or self.layers > 1:
            GL.glFramebufferTextureLayer(target, GL.GL_COLOR_ATTACHMENT0, self.texture, 0, layer)

    def aim_at(self, box: Sequence[int]) -> None:
        """Send what is drawn next here, and keep it inside `box`."""
        left, bottom, right, top = box
        self.bind()
        GL.glViewport(0, 0, *self.size)
        GL.glScissor(left, bottom, right - left, top - bottom)

    def reset_buffers(self) -> None:
        """These belong to the framebuffer, so a user's code that ran on it may have changed them."""
        self.bind()
        GL.glDrawBuffer(GL.GL_COLOR_ATTACHMENT0)
        GL.glReadBuffer(GL.GL_COLOR_ATTACHMENT0)

    def clear(self, color: Sequence[float] = (0, 0, 0, 0), box: Sequence[int] | None = None) -> None:
        self.aim_at(box or (0, 0, *self.size))
        GL.glClearColor(*color)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)

    def copy_from(self, source: "Surface", box: Sequence[int]) -> None:
        left, bottom, right, top = box
        GL.glBindTexture(ARRAY, self.texture)
        for layer in range(source.layers):
            source.bind(GL.GL_READ_FRAMEBUFFER, layer)
            GL.glCopyTexSubImage3D(ARRAY, 0, left, bottom, layer, left, bottom, right - left, top - bottom)

    def read(self, result: NDArray[np.uint8]) -> None:
        width, height = self.size
        words = np.empty(width * height, np.uint32)
        self.bind(GL.GL_READ_FRAMEBUFFER)
        GL.glReadPixels(0, 0, width, height, GL.GL_BGRA, GL.GL_UNSIGNED_BYTE, address(words))
        outward(words, (height - 1) * width, -width, self.size, result)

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


class SurfacePool:
    """Surfaces that groups borrow for the length of a draw."""

    def __init__(self, memory: MemoryLimit) -> None:
        self._memory = memory
        self._spare: dict[tuple[int, int], list[Surface]] = {}
        self._idle_frames: dict[tuple[int, int], int] = {}

    def borrow(self, size: tuple[int, int]) -> Surface:
        self._idle_frames[size] = 0
        spare = self._spare.setdefault(size, [])
        return spare.pop() if spare else Surface(size, self._memory)

    def give_back(self, surface: Surface) -> None:
        self._spare[surface.size].append(surface)

    def age(self, patience: int = 8) -> None:
        """Call once a frame. Frees the sizes that nobody has asked for lately."""
        for size, frames in list(self._idle_frames.items()):
            self._idle_frames[size] += 1
            if frames >= patience:
                del self._idle_frames[size]
                for surface in self._spare.pop(size):
                    surface.close()

    def close(self) -> None:
        self.age(0)
