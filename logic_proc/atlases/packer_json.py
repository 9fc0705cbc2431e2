"""The JSON that TexturePacker, Aseprite and their like export."""

import json
from collections import Counter
from typing import Any

from logic_proc.atlases.aseprite_tags import read_tags
from logic_proc.atlases.sheet import POLYGONS, SPINE, Animation, Frame, Sheet, counting_order, within
from logic_proc.base import arguments, files
from logic_proc.base.geometry import Vec2
from shm.protocol.errors import AssetError

_LDTK = "LDtk projects are not supported; turn on its export to Tiled, and read that with TileMap.load"
_OTHER_FORMATS = {  # by a key that only they have
    "skeleton": SPINE,
    "bones": SPINE,
    "jsonVersion": _LDTK,
    "layerInstances": _LDTK,
    "armature": "DragonBones skeletons are not supported; export the animations as PNG frames",
    "SubTexture": "DragonBones atlases are not supported; export the atlas as XML",
    "tilesets": "not a sprite atlas, but a Tiled map; TileMap.load reads it",
}


def read_sheets(content: bytes) -> list[Sheet]:
    try:
        document = json.loads(content, object_pairs_hook=_without_repeats)
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise AssetError(f"not valid JSON: {error}") from error
    if isinstance(document, dict) and isinstance(document.get("textures"), list):
        return [_sheet(page, page) for page in document["textures"]]  # Phaser's multi-pack, in one file
    if not (isinstance(document, dict) and isinstance(document.get("frames"), dict | list)):
        keys = document if isinstance(document, dict) else ()
        causes = (cause for key, cause in _OTHER_FORMATS.items() if key in keys)
        raise AssetError(next(causes, "not a sprite atlas: it lists no frames"))
    return [_sheet(document, document.get("meta") or {})]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A parser keeps only the last of two frames of one name, which would shift every tag after it."""
    table = dict(pairs)
    if len(table) < len(pairs):
        raise AssetError(f"the name {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is used twice")
    return table


def _in_order(frames: dict[str, Any]) -> list[tuple[str, Any]]:
    """Tags count frames in the file's order. A formatter that sorts keys puts "hero 10" before "hero 2"."""
    names = list(frames)
    if names == sorted(names) and len({tuple(counting_order(name)[::2]) for name in names}) == 1:
        names.sort(key=counting_order)
    return [(name, frames[name]) for name in names]


def _sheet(document: dict[str, Any], meta: dict[str, Any]) -> Sheet:
    listed = document["frames"]
    entries = _in_order(listed) if isinstance(listed, dict) else [(str(each["filename"]), each) for each in listed]
    frames, seconds = [], []
    for name, entry in entries:
        with within("frame", name):
            frames.append(_frame(name, entry))
            if entry.get("duration") is not None:
                seconds.append(arguments.positive(float(entry["duration"]), "duration") / 1000)
    animations = {name: Animation(list(names), None) for name, names in (document.get("animations") or {}).items()}
    if seconds or meta.get("frameTags"):
        if len(seconds) < len(frames):
            raise AssetError("some frames have no duration")
        animations |= read_tags(meta.get("frameTags") or [], [name for name, _ in entries], seconds)
    scale = arguments.positive(float(meta.get("scale") or 1), "scale")
    return Sheet(
        meta.get("image"),
        frames,
        scale=scale,
        animations=animations,
        related_files=meta.get("related_multi_packs") or [],
    )


def _pair(table: dict[str, Any], keys: str) -> Vec2:
    return Vec2(float(table[keys[0]]), float(table[keys[1]]))


def _frame(name: str, entry: dict[str, Any]) -> Frame:
    if entry.get("triangles"):
        raise ValueError(POLYGONS)
    trimmed = size = _pair(entry["frame"], "wh")
    left = top = 0.0
    if files.truth(entry.get("trimmed", False)) or (entry.get("sourceSize") and entry.get("spriteSourceSize")):
        size, (left, top) = _pair(entry["sourceSize"], "wh"), _pair(entry["spriteSourceSize"], "xy")
    anchor = None
    if pivot := entry.get("anchor") or entry.get("pivot"):
        across, down = _pair(pivot, "xy")
        anchor = Vec2(across, 1 - down)
    offset = Vec2(left, size.y - top - trimmed.y)
    turned = files.truth(entry.get("rotated", False))
    return Frame([name], _pair(entry["frame"], "xy"), trimmed, turned, offset, size, anchor)
