"""Upload: the mirror's arrays as buffer textures, from which the vertex shader fetches each quad.

Rows stay on the GPU from frame to frame, and only the blocks that changed are sent again.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render_proc.backends.gl.api import GL, QUICK, address, create, delete, driver, limit
from render_proc.backends.gl.pages import Pages
from render_proc.pipeline.mirror import BLOCK_BITS, Mirror
from shm.protocol import rows
from shm.protocol.errors import RendererError

# Texture units. The page is on unit 0, and a material's textures follow these.
UNITS = {name: unit for unit, name in enumerate(
    ["t2d_page", "t2d_entries", "t2d_records", "t2d_regions", "t2d_positions", "t2d_rotations", "t2d_scales",
     "t2d_colors", "t2d_frames"]
)}  # fmt: skip
# After a material's textures. A stage may use only 16 units, but GL has at least 48 to choose from.
LATER_UNITS = {"t2d_masks": 16}

_ELEMENT_FORMATS = {
    rows.POSITIONS: ("t2d_positions", GL.GL_RG32F),
    rows.ROTATIONS: ("t2d_rotations", GL.GL_R32F),
    rows.SCALES: ("t2d_scales", GL.GL_RG32F),
    rows.COLORS: ("t2d_colors", GL.GL_RGBA8),
    rows.FRAMES: ("t2d_frames", GL.GL_R32UI),
}
_FIRST_UNIT = int(GL.GL_TEXTURE0)
_LARGEST_TEXEL_BYTES = 16
_MOST_UPLOADS = 32
_SMALL_BYTES = 1 << 16
_NO_BLOCKS = np.zeros(0, np.uint8)


@functools.cache
def _keeps_stale_texels() -> bool:
    """softpipe's vertex shaders go on reading what they have cached of a buffer, until a flush."""
    return driver().startswith("softpipe")


class BufferTexture:
    def __init__(self, sampler: str, texel_format: int) -> None:
        self._unit, self._format = (UNITS | LATER_UNITS)[sampler], texel_format
        self._buffer, self._texture = create("Buffers"), create("Textures")
        self.rows = 0

    def bind(self) -> None:
        QUICK.glActiveTexture(_FIRST_UNIT + self._unit)
        QUICK.glBindTexture(GL.GL_TEXTURE_BUFFER, self._texture)
        QUICK.glActiveTexture(_FIRST_UNIT)

    def replace(self, table: NDArray[Any]) -> None:
        """With new storage. At `glBufferSubData`, Apple's driver would wait until the last frame is drawn."""
        if len(table) != self.rows:
            self._resize(table)
        else:
            self._fill(table)

    def _fill(self, table: NDArray[Any]) -> None:
        GL.glBindBuffer(GL.GL_TEXTURE_BUFFER, self._buffer)
        GL.glBufferData(GL.GL_TEXTURE_BUFFER, table.nbytes, address(table), GL.GL_DYNAMIC_DRAW)
        if _keeps_stale_texels():
            GL.glFlush()

    def _resize(self, table: NDArray[Any]) -> None:
        most_rows = limit("TEXTURE_BUFFER_SIZE") // max(1, table.strides[0] // _LARGEST_TEXEL_BYTES)
        if len(table) > most_rows:
            raise RendererError(f"the scene is too large for this GPU, whose tables take {most_rows:,} nodes or rows")
        self.rows = len(table)
        self._fill(table)
        GL.glActiveTexture(GL.GL_TEXTURE0 + self._unit)
        GL.glBindTexture(GL.GL_TEXTURE_BUFFER, self._texture)
        GL.glTexBuffer(GL.GL_TEXTURE_BUFFER, self._format, self._buffer)
        GL.glActiveTexture(GL.GL_TEXTURE0)

    def update(self, table: NDArray[Any], in_use: int, changed_blocks: NDArray[np.uint8], staging: int) -> None:
        if not in_use <= self.rows <= len(table):
            self.replace(table[: in_use + in_use // 32])
            return
        table = table[: self.rows]
        stretches = _stretches(changed_blocks)
        if table.nbytes < _SMALL_BYTES or 2 * sum(end - start for start, end in stretches) > self.rows:
            self.replace(table)
        elif stretches:
            # Parts are copied on the GPU. Writing them into a buffer that is in use stalls some drivers,
            # and corrupts the heap of Mesa 22's no-op driver, which the benchmarks run on.
            parts = np.concatenate([table[start:end] for start, end in stretches])
            GL.glBindBuffer(GL.GL_COPY_READ_BUFFER, staging)
            GL.glBufferData(GL.GL_COPY_READ_BUFFER, parts.nbytes, address(parts), GL.GL_STREAM_DRAW)
            GL.glBindBuffer(GL.GL_TEXTURE_BUFFER, self._buffer)
            done = 0
            for start, end in stretches:
                size = table[start:end].nbytes
                GL.glCopyBufferSubData(
                    GL.GL_COPY_READ_BUFFER, GL.GL_TEXTURE_BUFFER, done, start * table.strides[0], size
                )
                done += size
            if _keeps_stale_texels():
                GL.glFlush()

    def close(self) -> None:
        delete("Textures", self._texture)
        delete("Buffers", self._buffer)


def _stretches(flags: NDArray[np.uint8]) -> list[tuple[int, int]]:
    """Ranges of rows that cover the flagged blocks. If there are many, only the widest gaps part them."""
    blocks = flags.view(bool).nonzero()[0]
    if not len(blocks):
        return []
    firsts, lasts = [int(blocks[0])], [int(blocks[-1])]
    if lasts[0] - firsts[0] >= len(blocks):
        gaps = np.diff(blocks)
        widest = np.sort(np.argsort(gaps)[-_MOST_UPLOADS:])
        widest = widest[gaps[widest] > 1]
        firsts, lasts = firsts + blocks[widest + 1].tolist(), blocks[widest].tolist() + lasts
    return [(first << BLOCK_BITS, last + 1 << BLOCK_BITS) for first, last in zip(firsts, lasts, strict=True)]


class Tables:
    def __init__(self, mirror: Mirror, pages: Pages) -> None:
        self._mirror, self._pages, mirror.is_copied = mirror, pages, True
        self._records = BufferTexture("t2d_records", GL.GL_RGBA32UI)
        self._regions = BufferTexture("t2d_regions", GL.GL_RGBA32F)
        self._elements = {name: BufferTexture(*form) for name, form in _ELEMENT_FORMATS.items()}
        self._staging = create("Buffers")
        self._all = [self._records, self._regions, *self._elements.values()]

    def upload(self) -> None:
        mirror = self._mirror
        if mirror.changed_records.any():
            self._records.update(mirror.records, mirror.slots, mirror.changed_records, self._staging)
            mirror.changed_records[:] = 0
        if mirror.catalog.regions_changed:
            self._pages.place_regions()
            self._regions.replace(self._pages.regions)
            mirror.catalog.regions_changed = False
        in_use = max(1, mirror.element_count)
        for name, buffer in self._elements.items():
            if name in mirror.changed_elements or buffer.rows < in_use:
                changed = mirror.changed_elements.pop(name, _NO_BLOCKS)
                buffer.update(mirror.elements[name], in_use, changed, self._staging)

    def bind(self) -> None:
        for buffer in self._all:
            buffer.bind()

    def close(self) -> None:
        delete("Buffers", self._staging)
        for buffer in self._all:
            buffer.close()
