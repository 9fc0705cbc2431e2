"""The containers of GIF, APNG and WebP: what frames they hold, and for how long. Nothing is decompressed here."""

import enum
import struct
import zlib
from dataclasses import dataclass, field
from typing import NamedTuple

from logic_proc.resources.image import Box
from shm.assets import image_files
from shm.protocol.errors import AssetError

MAX_FRAMES = 10_000
_MAX_BLOCKS = 1_000_000
_GIF, _PNG = (b"GIF87a", b"GIF89a"), b"\x89PNG\r\n\x1a\n"


class Disposal(enum.Enum):
    """What becomes of a frame's rectangle before the next frame. The values are APNG's."""

    KEEP = 0
    CLEAR = 1
    RESTORE = 2


class Patch(NamedTuple):
    box: Box
    blends: bool
    disposal: Disposal
    file: list[bytes]  # the parts of a still image that holds just this rectangle


@dataclass
class Clip:
    size: tuple[int, int]
    seconds: list[float] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)  # none where the decoder gives whole frames

    def add(self, seconds: float) -> None:
        if len(self.seconds) == MAX_FRAMES:
            raise AssetError(f"more than the limit of {MAX_FRAMES:,} frames")
        self.seconds.append(seconds)


class _Reader:
    def __init__(self, content: bytes, place: int) -> None:
        self.content, self.place, self._blocks = content, place, 0

    def take(self, count: int) -> bytes:
        self.place += count
        if self.place > len(self.content):
            raise AssetError("the file is cut short")
        return self.content[self.place - count : self.place]

    def has_block(self) -> bool:
        self._blocks += 1
        if self._blocks > _MAX_BLOCKS:
            raise AssetError(f"more than the limit of {_MAX_BLOCKS:,} blocks")
        return self.place < len(self.content)

    def gif_palette(self, flags: int) -> bytes:
        return self.take(6 << (flags & 7)) if flags & 0x80 else b""

    def gif_data(self) -> bytes:
        start = self.place
        while self.has_block() and (length := self.content[self.place]):
            self.place += 1 + length
        self.take(1)
        return self.content[start : self.place]


def is_one(content: bytes) -> bool:
    return content.startswith((*_GIF, _PNG)) or (content[:4], content[8:12]) == (b"RIFF", b"WEBP")


def read(content: bytes) -> Clip:
    """A still image is a clip of one frame."""
    if not is_one(content):
        return _still(content)
    clip = (_gif if content.startswith(_GIF) else _png if content.startswith(_PNG) else _webp)(content)
    if sum(patch.box[2] * patch.box[3] for patch in clip.patches) > image_files.MAX_PIXELS:
        raise AssetError(f"its frames pass the limit of {image_files.MAX_PIXELS:,} pixels in all")
    return clip


def _still(content: bytes) -> Clip:
    return Clip(image_files.read_size(content, "the image"), [0])


def _gif(content: bytes) -> Clip:
    reader = _Reader(content, 6)
    screen = reader.take(7)
    clip, palette, control = Clip(struct.unpack("<HH", screen[:4])), reader.gif_palette(screen[4]), bytes(4)
    while reader.has_block() and (kind := reader.take(1)) != b";":
        if kind == b"!":
            label, data = reader.take(1), reader.gif_data()
            if label == b"\xf9" and data[0] >= 4:
                control = data[1:5]
        elif kind == b",":
            x, y, width, height, flags = struct.unpack("<4HB", reader.take(9))
            if not clip.patches:  # browsers widen a screen that is too small for the first frame
                clip.size = max(clip.size[0], x + width), max(clip.size[1], y + height)
            file = [_GIF[1], struct.pack("<HH", width, height), screen[4:], palette]
            file += [b"!\xf9\x04", bytes([control[0] & 1]), control[1:], b"\0"]
            file += [b",", struct.pack("<4HB", 0, 0, width, height, flags), reader.gif_palette(flags)]
            file += [reader.take(1), reader.gif_data(), b";"]
            # Some encoders write 4 for 3.
            disposal = {2: Disposal.CLEAR, 3: Disposal.RESTORE, 4: Disposal.RESTORE}.get(control[0] >> 2 & 7)
            clip.add(int.from_bytes(control[1:3], "little") / 100)
            clip.patches.append(Patch((x, y, width, height), True, disposal or Disposal.KEEP, file))
            control = bytes(4)
        elif kind != b"\0":
            raise AssetError(f"the GIF is damaged at byte {reader.place - 1}")
    return clip


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I4s", len(data), kind) + data + struct.pack(">I", zlib.crc32(kind + data))


def _png(content: bytes) -> Clip:
    reader, clip, promised = _Reader(content, len(_PNG)), Clip((0, 0)), None
    header, shared = b"", dict[bytes, bytes]()
    while reader.has_block():
        length, kind = struct.unpack(">I4s", reader.take(8))
        data = reader.take(length)
        if reader.take(4) != struct.pack(">I", zlib.crc32(kind + data)) and kind in (b"fcTL", b"fdAT", b"IDAT"):
            raise AssetError(f"a {kind.decode()} chunk is damaged")
        if kind == b"IHDR":
            header, clip.size = data[8:], struct.unpack(">II", data[:8])
        elif kind in (b"PLTE", b"tRNS") and length <= 3 * 256:
            shared[kind] = _chunk(kind, data)
        elif kind == b"acTL":
            promised = int.from_bytes(data[:4])
        elif kind == b"IDAT" and promised is None:
            return _still(content)
        elif kind == b"fcTL":
            width, height, x, y, delay, per_second, disposal, blend = struct.unpack(">4x4I2H2B", data)
            if x + width > clip.size[0] or y + height > clip.size[1]:
                raise AssetError(f"frame {len(clip.patches)} lies outside the image")
            clip.add(delay / (per_second or 100))
            file = [_PNG, _chunk(b"IHDR", data[4:12] + header)]
            clip.patches.append(Patch((x, y, width, height), bool(blend), Disposal(disposal), file))
        elif kind in (b"IDAT", b"fdAT") and clip.patches:  # before any frame, it is the picture for old viewers
            clip.patches[-1].file.append(_chunk(b"IDAT", data[4:] if kind == b"fdAT" else data))
        elif kind == b"IEND":
            break
    if len(clip.patches) != (promised or 0):
        raise AssetError(f"it has {len(clip.patches):,} of its {promised or 0:,} frames")
    for patch in clip.patches:
        patch.file[2:2] = shared.values()
        patch.file.append(_chunk(b"IEND", b""))
    return clip


def _webp(content: bytes) -> Clip:
    reader, clip = _Reader(content[: 8 + int.from_bytes(content[4:8], "little")], 12), Clip((0, 0))
    while reader.has_block():
        kind, length = struct.unpack("<4sI", reader.take(8))
        data = reader.take(length)
        reader.place += length % 2
        if kind == b"VP8X":
            clip.size = 1 + int.from_bytes(data[4:7], "little"), 1 + int.from_bytes(data[7:10], "little")
        elif kind == b"ANMF":
            clip.add(int.from_bytes(data[12:15], "little") / 1000)
    return clip if clip.seconds else _still(content)
