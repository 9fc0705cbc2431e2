"""The cells of a tile layer or chunk, unpacked by numpy and never to more than their stated size."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.base import files
from logic_proc.maps.tile_layer import tile_numbers


def decode(content: Any, encoding: str, compression: str, width: int, height: int) -> NDArray[np.uint32]:
    if not isinstance(content, str):
        try:
            numbers = tile_numbers(content)
        except TypeError:
            raise ValueError("the tile data lists something other than numbers, such as text or null") from None
    elif encoding == "csv":
        try:
            listed = np.fromstring(content.strip(", \t\r\n"), np.int64, sep=",")
        except ValueError:
            raise ValueError("the tile data is not whole numbers with commas between them") from None
        numbers = tile_numbers(listed)
    elif encoding == "base64":
        data = _unpack(base64.b64decode(content), compression, 4 * width * height)
        numbers = np.frombuffer(data, "<u4", len(data) // 4)
    else:
        raise ValueError(f"the tile data has the unknown encoding {encoding!r}")
    if numbers.size != width * height:
        raise ValueError(f"the tile data has {numbers.size:,} cells where {width}x{height} are stated")
    return numbers.reshape(height, width)


def _unpack(data: bytes, compression: str, size: int) -> bytes:
    if compression in ("zlib", "gzip"):
        return files.inflate(data, size)
    if compression == "zstd":
        import zstandard

        content = zstandard.ZstdDecompressor().stream_reader(data).read(size + 1)
        if len(content) > size:
            raise ValueError(f"compressed data unpacks to more than the limit of {size:,} bytes")
        return content
    if compression:
        raise ValueError(f"the tile data has the unknown compression {compression!r}")
    return data
