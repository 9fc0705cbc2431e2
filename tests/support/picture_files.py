"""Animated images and colour profiles, written byte by byte: Pillow's writers would choose their own disposal."""

import io
import random
import struct
import zlib

import numpy as np
from PIL import Image

from tandem2d import AssetError

CLEAR, RED, GREEN, BLUE = (0, 0, 0, 0), (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)
PALETTE = [RED, GREEN, BLUE, CLEAR]
SRGB_PRIMARIES = (0.43607, 0.22249, 0.01392), (0.38515, 0.71687, 0.09708), (0.14307, 0.06061, 0.71410)
P3_PRIMARIES = (0.51512, 0.24120, -0.00105), (0.29198, 0.69225, 0.04189), (0.15710, 0.06657, 0.78407)


def pixels_of(texture):
    x, y, width, height = texture.t2d_rect
    return texture.t2d_image.decoded()[y : y + height, x : x + width]


def gif(size, frames):
    """Frames one pixel high, of (x, colours, disposal, hundredths of a second). Its background colour is blue."""
    content = b"GIF89a" + struct.pack("<HHBBB", *size, 0x81, 2, 0) + bytes(np.uint8(PALETTE)[:, :3].copy())
    for x, colors, disposal, delay in frames:
        content += b"!\xf9\x04" + struct.pack("<BHBB", disposal << 2 | (CLEAR in colors), delay, 3, 0)
        codes = bytes([128, *map(PALETTE.index, colors), 129])  # with 7 bits of colour, a code is a byte
        content += b"," + struct.pack("<4HBBB", x, 0, len(colors), 1, 0, 7, len(codes)) + codes + b"\0"
    return content + b";"


def apng(size, frames, poster=None):
    """Frames one pixel high, of (x, colours, disposal, blend, milliseconds)."""
    chunks = [(b"IHDR", struct.pack(">II5B", *size, 8, 6, 0, 0, 0)), (b"acTL", struct.pack(">II", len(frames), 0))]
    if poster:
        chunks.append((b"IDAT", zlib.compress(b"\0" + bytes(np.uint8(poster)))))
    numbers = iter(range(1000))
    for index, (x, colors, disposal, blend, delay) in enumerate(frames):
        control = struct.pack(">5I2H2B", next(numbers), len(colors), 1, x, 0, delay, 1000, disposal, blend)
        data = zlib.compress(b"\0" + bytes(np.uint8(colors)))
        chunks += [
            (b"fcTL", control),
            (b"fdAT", next(numbers).to_bytes(4) + data) if index or poster else (b"IDAT", data),
        ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)
        for kind, data in [*chunks, (b"IEND", b"")]
    )


def animation(form, colors, milliseconds, **options):
    first, *rest = [Image.new("RGBA", (4, 4), color) for color in colors]
    first.save(
        file := io.BytesIO(), form, save_all=True, append_images=rest, duration=milliseconds, lossless=True, **options
    )
    return file.getvalue()


def _fixed(*values):
    return struct.pack(f">{len(values)}i", *(round(value * 65536) for value in values))


def _profile(kind, space, connection, tags):
    white = _fixed(0.9642, 1, 0.8249)
    tags = tags | {b"wtpt": b"XYZ \0\0\0\0" + white}
    table, data, start = len(tags).to_bytes(4), b"", 132 + 12 * len(tags)
    for name, tag in tags.items():
        table += name + struct.pack(">II", start + len(data), len(tag))
        data += tag + bytes(-len(tag) % 4)
    header = struct.pack(">I4xI", start + len(data), 0x02400000) + kind + space + connection + bytes(12) + b"acsp"
    return (header.ljust(68, b"\0") + white).ljust(128, b"\0") + table + data


LINEAR = b"curv" + bytes(8)
SRGB_CURVE = b"para\0\0\0\0\0\3\0\0" + _fixed(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)


def rgb_profile(primaries, curve=SRGB_CURVE):
    tags = {}
    for letter, primary in zip((b"r", b"g", b"b"), primaries, strict=True):
        tags |= {letter + b"XYZ": b"XYZ \0\0\0\0" + _fixed(*primary), letter + b"TRC": curve}
    return _profile(b"mntr", b"RGB ", b"XYZ ", tags)


def grey_profile():
    return _profile(b"mntr", b"GRAY", b"XYZ ", {b"kTRC": LINEAR})


def cmyk_profile():
    """Of a press whose coloured inks each print a grey of half lightness."""
    corners = [(0 if index & 1 else 128 if index else 255, 128, 128) for index in range(16)]
    ramp = bytes(range(256))
    table = b"mft1\0\0\0\0\4\3\2\0" + _fixed(*np.eye(3).flat) + ramp * 4 + bytes(np.uint8(corners)) + ramp * 3
    return _profile(b"prtr", b"CMYK", b"Lab ", {b"A2B0": table, b"A2B1": table})


def fuzz(path, content, load, rounds=300):
    """Damaged copies load, or raise an AssetError that names the file. Returns how many raised."""
    chance, refused = random.Random(0), 0
    for number in range(rounds):
        damaged, start = bytearray(content), chance.randrange(len(content))
        insert = chance.choice([b"", b"-1", b"nan", b"1e99", b"99999999999", b"\n\n", b"\xff\xff", chance.randbytes(1)])
        damaged[start : start + chance.choice([0, len(insert), len(insert), 5, len(content)])] = insert
        (file := path.with_stem(f"{path.stem}{number}")).write_bytes(damaged)
        try:
            load(file)
        except AssetError as error:
            assert file.name in str(error)
            refused += 1
    return refused
