"""Takes a trace apart and puts it together again, from the format's description alone."""

import struct
import zlib

import zstandard


def records_of(path):
    """Each is a kind, a width and height, and its content."""
    data, at, records = path.read_bytes(), 16, []
    while at < len(data):
        kind, stored, _, *size = struct.unpack_from("<4sIIHH", data, at)
        at += 20 + stored
        records.append((kind, tuple(size), zstandard.decompress(data[at - stored : at])))
    return records


def contents_of(path):
    return b"".join(content for _, _, content in records_of(path))


def packed_record(kind, size, content, claimed=None):
    stored = zstandard.compress(content, 1)
    header = struct.pack("<4sIIHH", kind, len(stored), len(content) if claimed is None else claimed, *size)
    return header + struct.pack("<I", zlib.crc32(header)) + stored


def save(path, records, version=2):
    path.write_bytes(
        b"\x89tandem2d\r\n\x1a" + struct.pack("<I", version) + b"".join(packed_record(*r) for r in records)
    )
    return path
