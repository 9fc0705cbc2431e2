"""Formats that are known and not read. Each is refused by its name, with the way to one that is."""

import contextlib
import re
import zlib

from shm.protocol.errors import AssetError

HEAD_BYTES = 1024
GZIP = b"\x1f\x8b"
_PNG = "export a PNG"
_SIGNATURES = (
    (rb"PVR\x03|\x03RVP|.{44}PVR!|CCZ[!p]", "PVR textures", _PNG),
    (rb"\xabKTX [12]", "KTX textures", _PNG),
    (rb"PKM [12]0", "PKM (ETC) textures", _PNG),
    (rb"\x13\xab\xa1\x5c", "ASTC textures", _PNG),
    (rb"sB.\x00\x4d\x00", "Basis Universal textures", _PNG),
    (rb".{4}\xe0\xa5.{126}\xfa\xf1", "Aseprite's own files", "use File > Export Sprite Sheet, with JSON data"),
    (rb"gimp xcf ", "GIMP's XCF files", _PNG),
    (rb"PK\x03\x04.{26}mimetype.{0,32}(x-krita|openraster)", "Krita and OpenRaster files", _PNG),
    (rb".{4}ftyphei[cx]", "HEIC images", _PNG),
    (rb"\xff\x0a|\x00\x00\x00\x0cJXL ", "JPEG XL images", _PNG),
    (rb"\x76\x2f\x31\x01", "OpenEXR images", _PNG),
    (rb"%PDF-", "PDF and Illustrator files", "export an SVG or a PNG"),
)


def head_of(content: bytes) -> bytes:
    """What a file starts with; or what it holds, if it is gzipped as .svgz and .pvr.gz are."""
    if content.startswith(GZIP):
        with contextlib.suppress(zlib.error):
            return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(content[:HEAD_BYTES], HEAD_BYTES)
    return content[:HEAD_BYTES]


def refuse_known(content: bytes, name: str) -> None:
    """Only the first `HEAD_BYTES` count."""
    head = head_of(content)
    for signature, what, way_out in _SIGNATURES:
        if re.match(signature, head, re.DOTALL):
            raise AssetError(f"{name}: {what} are not supported; {way_out}")
