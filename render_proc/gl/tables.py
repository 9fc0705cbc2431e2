"""Upload: the mirror's arrays as buffer textures, from which the vertex shader fetches each quad.

Rows stay on the GPU from frame to frame, and only the blocks that changed are sent again.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from render_proc.gl.api import GL, address, create, delete
from render_proc.pipeline.mirror import BLOCK_BITS, Mirror
from shm import rows

# Texture units. The page is on unit 0, and a material's textures follow these.
UNITS = {name: unit for unit, name in enumerate(
    ["t2d_page", "t2d_entries", "t2d_records", "t2d_regions", "t2d_positions", "t2d_rotations", "t2d_scales",
     "t2d_colors", "t2d_frames"]
)}  # fmt: skip

_ELEMENT_FORMATS = {
    rows.POSITIONS: ("t2d_positions", GL.GL_RG32F),
    rows.ROTATIONS: ("t2d_rotations", GL.GL_R32F),
    rows.SCALES: ("t2d_scales", GL.GL_RG32F),
    rows.COLORS: ("t2d_colors", GL.GL_RGBA8),
    rows.FRAMES: ("t2d_frames", GL.GL_R32UI),
}
_MOST_UPLOADS = 32
_NO_BLOCKS = np.zeros(0, np.uint8)


class BufferTexture:
    def __init__(self, sampler: str, texel_format: int) -> None:
        self._unit, self._format = UNITS[sampler], texel_format
        self._buffer, self._texture = create("Buffers"), create("Textures")
        self._size = self.rows = 0

    def bind(self) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0 + self._unit)
        GL.glBindTexture(GL.GL_TEXTURE_BUFFER, self._texture)
        GL.glActiveTexture(GL.GL_TEXTURE0)

    def update(self, table: NDArray[Any], changed_blocks: NDArray[np.uint8] | None) -> None:
        """Upload the flagged blocks of rows, or with None the whole table."""
        GL.glBindBuffer(GL.GL_TEXTURE_BUFFER, self._buffer)
        if table.nbytes > self._size:
            self._size, changed_blocks = max(table.nbytes, self._size * 3 // 2), None
            GL.glBufferData(GL.GL_TEXTURE_BUFFER, self._size, None, GL.GL_DYNAMIC_DRAW)
            GL.glActiveTexture(GL.GL_TEXTURE0 + self._unit)
            GL.glBindTexture(GL.GL_TEXTURE_BUFFER, self._texture)
            GL.glTexBuffer(GL.GL_TEXTURE_BUFFER, self._format, self._buffer)
            GL.glActiveTexture(GL.GL_TEXTURE0)
        # New rows are zero in the mirror without having been sent, but anything at all in the buffer.
        stretches = (
            [(0, len(table))] if changed_blocks is None else [*_stretches(changed_blocks), (self.rows, len(table))]
        )
        for start, end in stretches:
            if len(part := table[start:end]):
                GL.glBufferSubData(GL.GL_TEXTURE_BUFFER, start * table.strides[0], part.nbytes, address(part))
        self.rows = len(table)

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
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._records = BufferTexture("t2d_records", GL.GL_RGBA32UI)
        self._regions = BufferTexture("t2d_regions", GL.GL_RGBA32F)
        self._elements = {name: BufferTexture(*form) for name, form in _ELEMENT_FORMATS.items()}
        self._all = [self._records, self._regions, *self._elements.values()]

    def upload(self) -> None:
        mirror = self._mirror
        if mirror.changed_records.any():
            self._records.update(mirror.records[: mirror.slots], mirror.changed_records)
            mirror.changed_records[:] = 0
        if mirror.catalog.regions_changed:
            self._regions.update(mirror.catalog.regions, None)
            mirror.catalog.regions_changed = False
        in_use = max(1, mirror.element_count)
        for name, buffer in self._elements.items():
            if name in mirror.changed_elements or buffer.rows < in_use:
                buffer.update(mirror.elements[name][:in_use], mirror.changed_elements.pop(name, _NO_BLOCKS))

    def bind(self) -> None:
        for buffer in self._all:
            buffer.bind()

    def close(self) -> None:
        for buffer in self._all:
            buffer.close()
