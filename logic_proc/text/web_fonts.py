"""WOFF and WOFF2 are TrueType or OpenType tables, compressed. HarfBuzz reads only the plain form."""

import io
import struct

from shm.protocol.errors import AssetError

MAX_UNPACKED_BYTES = 64 << 20
MAX_TABLES = 256

# By signature: where the header points to metadata and private data, which end it.
_EXTRAS = {b"wOFF": slice(24, 44), b"wOF2": slice(28, 48)}


def unpacked(data: bytes) -> bytes:
    """Any other file is returned as it is."""
    if (extras := _EXTRAS.get(data[:4])) is None:
        return data
    from fontTools.ttLib import sfnt, woff2

    name, entry_type = ("WOFF", sfnt.WOFFDirectoryEntry) if data[3:4] == b"F" else ("WOFF2", woff2.WOFF2DirectoryEntry)
    if len(data) < extras.stop or len(data) < int.from_bytes(data[8:12]):
        raise AssetError(f"the {name} font is cut short")
    flavor, length, count = struct.unpack_from(">4sIH", data, 4)
    if flavor == b"ttcf":
        raise AssetError(f"{name} collections are not supported; use the .ttc, or a file for each face")
    if count > MAX_TABLES:
        raise AssetError(f"the {name} font has more tables than the limit of {MAX_TABLES}")
    # The extras are of no use here, and so are not unpacked.
    source, plain = io.BytesIO(data[: extras.start] + bytes(20) + data[extras.stop : length]), io.BytesIO()
    try:
        source.seek(extras.stop)
        entries = [entry_type() for _ in range(count)]
        for entry in entries:
            entry.fromFile(source)
        if sum(max(entry.origLength, entry.length) for entry in entries) > MAX_UNPACKED_BYTES:
            raise AssetError(f"the {name} font unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB")
        source.seek(0)
        reader = sfnt.SFNTReader(source)
        writer = sfnt.SFNTWriter(plain, len(reader.tables), reader.sfntVersion)
        for tag in reader.tables:
            writer[tag] = reader[tag]
        writer.close()
    except AssetError:
        raise
    except Exception as error:  # zlib's, brotli's, and failed assertions
        raise AssetError(f"the {name} font is damaged: {str(error) or type(error).__name__}") from error
    return plain.getvalue()
