"""An image that is sent as indices into a palette, which halves its bytes and leaves the look-up to the renderer."""

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.colormaps import colors_at
from logic_proc.resources.image import Image
from shm.protocol.wire import PALETTE_BYTES, Command


class IndexedImage(Image):
    """Logic works out its pixels only if it comes to need them."""

    _pixels: NDArray[np.uint8] | None = None
    _blob: NDArray[np.uint8] | None = None  # the palette, then the indices

    def new_blob(self, palette: NDArray[np.uint32]) -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
        """For `write_blob`, and its indices to fill in. A frame may still hold the last one."""
        blob = np.empty(PALETTE_BYTES + 2 * self.size[0] * self.size[1], np.uint8)
        blob[:PALETTE_BYTES] = palette.view(np.uint8)
        return blob, blob[PALETTE_BYTES:].view(np.uint16)

    def write_blob(self, blob: NDArray[np.uint8]) -> None:
        self._blob, self._pixels = blob, None
        self._note_written(self._whole)

    @property
    def pixels(self) -> NDArray[np.uint8] | None:
        if self._pixels is None and self._blob is not None:
            palette, indices = self._blob[:PALETTE_BYTES].view(np.uint32), self._blob[PALETTE_BYTES:].view(np.uint16)
            self._pixels = colors_at(indices.reshape(self.size[::-1]), palette)
        return self._pixels

    @pixels.setter
    def pixels(self, value: NDArray[np.uint8] | None) -> None:
        self._pixels, self._blob = value, None

    def write(self, x: int, y: int, pixels: NDArray[np.uint8]) -> None:
        self.pixels = self.pixels
        super().write(x, y, pixels)

    def _definition(self) -> Command:
        if self._blob is None or len(self._blob) >= 4 * self.size[0] * self.size[1]:
            return super()._definition()
        return Command("image", self.t2d_id, self.t2d_fields(), self._blob)
