"""How a trace lies in its file. docs/traces.md describes the format in full.

A trace holds frames in the wire format, so a change to that needs a new VERSION here, and an entry in
`migrations.DECODERS` that turns the frames of each older version into today's.
"""

import struct
import zlib
from typing import NamedTuple

from shm.protocol import packing

VERSION = 2

MAGIC = b"\x89tandem2d\r\n\x1a"
SIGNATURE = struct.Struct("<12sI")  # MAGIC and the version, in every version

# Kinds of record. AGAIN is the whole scene, as it was sent to a renderer that had restarted.
SETTINGS, PIXELS, FRAME, AGAIN = b"SETT", b"PIXL", b"FRAM", b"AGIN"

SETTINGS_FIELDS: dict[str, packing.Shape] = {
    "fps": float,
    "window_size": (int, int),
    "culling": bool,
    "batching": bool,
    "reorder": bool,
}

_FIELDS = struct.Struct("<4sIIHH")
HEADER_SIZE = _FIELDS.size + 4


class Header(NamedTuple):
    kind: bytes
    stored: int  # bytes of zstd that follow
    size: int  # and what they unpack to
    width: int  # of the image, or of the screen
    height: int

    def pack(self) -> bytes:
        fields = _FIELDS.pack(*self)
        return fields + zlib.crc32(fields).to_bytes(4, "little")

    @classmethod
    def unpack(cls, data: bytes) -> "Header | None":
        """None if its checksum is wrong."""
        header = cls(*_FIELDS.unpack_from(data))
        return header if header.pack() == data else None
