"""Tells the formats of atlases apart by their content, since tools share suffixes such as .xml, .txt and .atlas."""

import json
import re

from logic_proc.atlases import cocos_plist, libgdx_atlas, packer_json, starling_xml
from logic_proc.atlases.sheet import SPINE, Sheet
from shm.assets import image_files, unsupported
from shm.protocol.errors import AssetError

_HEAD_BYTES = 1 << 16
_OTHER_XML = {
    "map": "a Tiled map; TileMap.load reads it",
    "tileset": "a Tiled tileset; TileMap.load reads a map that uses it",
    "font": "a BMFont; give it as a label's font",
    "svg": "an SVG image; Texture.load reads it",
    "spriter_data": "a Spriter project, which is not supported; export its animations as PNG frames",
}


def read_sheets(content: bytes, name: str) -> list[Sheet]:
    unsupported.refuse_known(content, name)
    head = content[:_HEAD_BYTES].decode(json.detect_encoding(content), "replace").lstrip()
    if content.startswith(b"bplist"):
        return cocos_plist.read_sheets(content)
    if head.startswith(("{", "[")):
        return packer_json.read_sheets(content)
    if head.startswith("<"):
        first = re.search(r"<(?:\w+:)?(\w+)", re.sub(r"(?s)<!--.*?(?:-->|$)", "", head))
        root = first[1] if first else ""
        if root == "plist":
            return cocos_plist.read_sheets(content)
        if root == "TextureAtlas":
            return starling_xml.read_sheets(content)
        raise AssetError(f"not a sprite atlas, but {_OTHER_XML.get(root, f'XML whose root is <{root}>')}")
    if re.search(r"(?im)^[ \t]*(size|format|filter|xy|bounds)[ \t]*:", head.replace("\r", "\n")) and "\0" not in head:
        return libgdx_atlas.read_sheets(content)
    if head.startswith(("info face=", "BMF\x03")):
        raise AssetError(f"not a sprite atlas, but {_OTHER_XML['font']}")
    if re.match(rb"(?s).{8,29}[\x06-\x08][34]\.\d\.\d", content):  # a hash, then the editor's version
        raise AssetError(SPINE)
    try:
        image_files.read_size(content, name)
    except AssetError:
        raise AssetError(
            "not a sprite atlas: it is none of JSON, a plist, Starling XML, libGDX text, GIF, PNG and WebP"
        ) from None
    raise AssetError("not a sprite atlas, but a plain image; Texture.load reads it, and `grid` cuts it")
