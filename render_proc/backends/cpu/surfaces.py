"""Pixels in memory: surfaces to draw on, and images to sample."""

import ctypes
import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from render_proc.backends.cpu.layout import Pixmap
from render_proc.backends.cpu.threads import PIXELS_A_THREAD, threads
from render_proc.backends.interface import Window
from render_proc.backends.pixels import Picture, outward, outward_in_turn
from render_proc.kernels.declare import Words, kernel
from render_proc.kernels.simd import LANES
from render_proc.pipeline.memory_limit import MemoryLimit
from shm.protocol.errors import RendererError

# Words before and after a picture. Eight pixels are read at a time, also at an edge, where the rest get no weight.
MARGIN = 2 * LANES


def _allocated(owner: object, words: int, memory: MemoryLimit) -> NDArray[np.uint32]:
    memory.hold(owner, 4 * words + 4096)
    try:
        return np.zeros(words, np.uint32)
    except MemoryError:
        raise RendererError(f"there is no memory left for {words:,} pixels") from None


class CpuSurface:
    """Its rows lie top first, as a window wants them. Each ends in spare pixels, so that no write reaches the next."""

    backend_name = "cpu"

    def __init__(self, size: tuple[int, int], memory: MemoryLimit) -> None:
        self.size = width, height = size
        self.box = 0, 0, width, height  # the part that is in use
        pitch = width + LANES
        self.words = _allocated(self, height * pitch + 2 * MARGIN, memory)
        self.pixmap = Pixmap(self.words.ctypes.data, len(self.words), MARGIN + (height - 1) * pitch, -pitch)

    @functools.cached_property
    def picture(self) -> Picture:
        _, _, origin, stride = self.pixmap
        return Picture(self.words, origin + (self.size[1] - 1) * stride, -stride, *self.size)

    def read(self, result: NDArray[np.uint8]) -> None:
        outward(self.picture, result)

    def present(self, window: Window) -> None:
        window.show_pixels(self.words[MARGIN:-MARGIN].reshape(self.size[1], -1), self.size[0])

    def close(self) -> None:
        """Its memory goes with it."""


def read_all(surfaces: Sequence[CpuSurface], result: NDArray[np.uint8], cores: int) -> None:
    """`read` for many of one size, one after another."""
    addresses = np.array([ctypes.addressof(each.picture) for each in surfaces], np.int64)
    count, ticket = max(1, min(cores, len(surfaces), len(result) // (2 * PIXELS_A_THREAD))), np.zeros(1, np.int64)
    threads.run(lambda _: outward_in_turn(addresses, ticket, result), count)


class CpuImage(CpuSurface):
    """Its levels lie one after another, bottom row first, each with a spare row. Then comes the AND of each row."""

    def __init__(self, size: tuple[int, int], mipmaps: bool, is_target: bool, memory: MemoryLimit) -> None:
        self.size = width, height = size
        self.is_target = is_target
        self.levels, spare = max(size).bit_length() if mipmaps else 1, LANES * is_target
        sizes = ((max(1, width >> level), max(1, height >> level)) for level in range(self.levels))
        self.row_ands = MARGIN + sum((wide + spare) * (high + 1) + MARGIN for wide, high in sizes)
        self.words = _allocated(self, self.row_ands + height, memory)
        self.pixmap = Pixmap(self.words.ctypes.data, len(self.words), MARGIN, width + spare)

    @property
    def rows(self) -> NDArray[np.uint32]:
        (width, height), stride = self.size, self.pixmap.stride
        return self.words[MARGIN : MARGIN + height * stride].reshape(height, stride)[:, :width]

    def move_to(self, words: NDArray[np.uint32]) -> None:
        """Another array with the same content."""
        self.words, self.pixmap = words, self.pixmap._replace(address=words.ctypes.data)
        self.__dict__.pop("picture", None)

    def write(self, first_row: int, words: NDArray[np.uint32]) -> None:
        start, ands = MARGIN + first_row * self.pixmap.stride, self.row_ands + first_row
        if not (words.shape[1] == self.size[0] and 0 <= first_row <= self.size[1] - len(words)):
            raise ValueError(f"{words.shape} pixels from row {first_row} do not fit an image of {self.size}")
        _copy_rows(
            words.reshape(-1), len(words), self.size[0], self.words[start:], self.pixmap.stride, self.words[ands:]
        )


@kernel
def _copy_rows(source: Words, height: int, width: int, result: Words, stride: int, ands: Words) -> None:
    for y in range(height):
        common = np.uint32(0xFFFFFFFF)
        for x in range(width):
            pixel = result[np.uint64(y * stride + x)] = source[np.uint64(y * width + x)]
            common = np.uint32(common & pixel)
        ands[y] = common
