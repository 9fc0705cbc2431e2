"""Writes a trace's records. Each goes to the system whole, so a killed process loses none that is finished."""

import hashlib
import io
import os
from collections import OrderedDict
from typing import Any, NamedTuple

import numpy as np
import zstandard
from numpy.typing import NDArray

from logic_proc.connection.traces import layout
from shm.assets import image_files
from shm.protocol import packing
from shm.protocol.errors import AssetError

# Pictures that are recognised when they come again. Only a texture that is updated all the time gets past it.
_MOST_REMEMBERED = 1 << 18


class Picture(NamedTuple):
    """Pixels as the wire holds them, or the bytes of an image file."""

    size: tuple[int, int]
    content: NDArray[np.uint8] | bytes


class Writer:
    def __init__(self, path: str | os.PathLike[str], settings: dict[str, Any]) -> None:
        self._compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
        self._numbers: OrderedDict[tuple[tuple[int, int], bytes], int] = OrderedDict()
        self._pictures = 0
        self._file = io.FileIO(os.fspath(path), "w")
        try:
            self._put(layout.SIGNATURE.pack(layout.MAGIC, layout.VERSION))
            self.write(layout.SETTINGS, (0, 0), packing.pack({name: settings[name] for name in layout.SETTINGS_FIELDS}))
        except BaseException:
            self.close()
            raise

    def write_frame(self, kind: bytes, size: tuple[int, int], frame: memoryview, pictures: list[Picture]) -> None:
        numbers = np.array([len(pictures), *map(self._number_of, pictures)], "<u4")
        self.write(kind, size, numbers.tobytes(), frame)

    def _number_of(self, picture: Picture) -> int:
        """Embeds it if it is new. 0 is a file that the game could not show either."""
        size, content = picture
        if isinstance(content, bytes):
            # Decoded here, so that a replay needs no image decoder, and none of the file's metadata is passed on.
            try:
                content = image_files.decode(content, "an image")
            except AssetError:
                return 0
            if content.shape[1::-1] != size:
                return 0
        pixels = content.reshape(-1).data
        key = size, hashlib.sha256(pixels).digest()
        if key not in self._numbers:
            self.write(layout.PIXELS, size, pixels)
            self._numbers[key] = self._pictures = self._pictures + 1
            if len(self._numbers) > _MOST_REMEMBERED:
                self._numbers.popitem(last=False)
        return self._numbers[key]

    def write(self, kind: bytes, size: tuple[int, int], *parts: bytes | memoryview) -> None:
        content = b"".join(parts) if len(parts) > 1 else parts[0]
        stored = self._compressor.compress(content)
        self._put(layout.Header(kind, len(stored), len(content), *size).pack() + stored)

    def _put(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[self._file.write(rest) :]

    def close(self) -> None:
        self._file.close()
