"""The three spellings of a BMFont file, each read into the same records: a tag and its attributes."""

import codecs
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypeAlias

from logic_proc.base import files
from shm.protocol.errors import AssetError

MAX_BYTES = 32 << 20

_DISTANCE_FIELD = "distance-field fonts are not supported; export a plain bitmap, or use the TTF"

Record: TypeAlias = dict[str, Any]

# Not shlex: tools write letter=""" and backslashes with no escaping.
_ATTRIBUTE = re.compile(r'(?<!\S)(\w+)=(?:"([^"]*)"|(\S*))')

# By block type: the tag, the layout of a record, and its attributes.
_BLOCKS = {
    2: ("common", "<HH6xBBBBB", ("lineHeight", "base", "packed", "alphaChnl", "redChnl", "greenChnl", "blueChnl")),
    4: ("char", "<iHHHHhhhBB", ("id", "x", "y", "width", "height", "xoffset", "yoffset", "xadvance", "page", "chnl")),
    5: ("kerning", "<iih", ("first", "second", "amount")),
}
_INFO, _PAGES, _UNICODE_BIT = 1, 3, 0x40


def records(data: bytes) -> defaultdict[str, list[Record]]:
    if len(data) > MAX_BYTES:
        raise AssetError(f"larger than the limit of {MAX_BYTES >> 20} MB")
    data = data.removeprefix(codecs.BOM_UTF8).lstrip()
    if data.startswith(b"{") and (b'"distanceField"' in data or b'"distanceRange"' in data):
        raise AssetError(_DISTANCE_FIELD)  # msdf-atlas-gen and msdf-bmfont save JSON
    spelling = _binary if data.startswith(b"BMF") else _xml if b"<" in data[:4] else _text
    found = defaultdict(list)
    for tag, record in spelling(data):
        found[tag].append(record)
    if found["distanceField"]:
        raise AssetError(_DISTANCE_FIELD)
    if not found["common"]:
        raise AssetError("not a BMFont file in binary, XML or UTF-8 text: it has no 'common' record")
    return found


def _text(data: bytes) -> Iterator[tuple[str, Record]]:
    for line in data.splitlines():
        text = line.decode("utf-8", "surrogateescape")  # only the unused `face` and `letter` are likely to need that
        if words := text.split(maxsplit=1):
            yield words[0], {name: quoted or bare for name, quoted, bare in _ATTRIBUTE.findall(text)}


def _xml(data: bytes) -> Iterator[tuple[str, Record]]:
    return ((element.tag, element.attrib) for element in files.xml_root(data).iter())


def _binary(data: bytes) -> Iterator[tuple[str, Record]]:
    if data[3:4] != b"\3":
        raise AssetError("only version 3 of the binary format is supported")
    at = 4
    while at < len(data):
        kind, length = data[at], int.from_bytes(data[at + 1 : at + 5], "little")
        block, at = data[at + 5 : at + 5 + length], at + 5 + length
        if at > len(data):
            raise AssetError("the file is cut short")
        if kind == _PAGES:
            names = block.decode("utf-8", "surrogateescape").rstrip("\0").split("\0")
            yield from (("page", {"id": number, "file": name}) for number, name in enumerate(names))
        elif kind == _INFO:
            size, bits, charset = struct.unpack_from("<hBB", block)
            yield "info", {"size": size, "unicode": bits & _UNICODE_BIT, "charset": charset}
        elif kind in _BLOCKS:
            tag, layout, keys = _BLOCKS[kind]
            yield from ((tag, dict(zip(keys, values, strict=True))) for values in struct.iter_unpack(layout, block))
        else:
            raise AssetError(f"there is a block of the unknown type {kind}")
