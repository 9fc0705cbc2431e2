"""Cocos property lists, formats 0 to 3."""

from typing import Any

from logic_proc.atlases.sheet import POLYGONS, Frame, Sheet, within
from logic_proc.base import files
from logic_proc.base.geometry import Vec2
from shm.protocol.errors import AssetError

_NO_BRACES = str.maketrans("", "", "{}")


def read_sheets(content: bytes) -> list[Sheet]:
    document = files.property_list(content)
    if not isinstance(document.get("frames"), dict):
        raise AssetError("not a sprite atlas: it lists no frames")
    metadata = document.get("metadata", {})
    version = float(metadata.get("format", 0))
    if version not in (0, 1, 2, 3):
        raise AssetError(f"plist format {version:g} is not supported; formats 0 to 3 are")
    frames = []
    for name, entry in document["frames"].items():
        with within("frame", name):
            frames.append(_frame(name, entry, version))
    image = metadata.get("textureFileName") or metadata.get("realTextureFileName")
    return [Sheet(image, frames, premultiplied=files.truth(metadata.get("premultiplyAlpha", False)))]


def _numbers(entry: dict[str, Any], key: str, count: int = 2) -> list[float]:
    """From "{x, y}" or "{{x, y}, {w, h}}"."""
    parts = str(entry[key]).translate(_NO_BRACES).split(",")
    if len(parts) != count:
        raise ValueError(f"{key} must hold {count} numbers, not {entry[key]!r}")
    return [float(part) for part in parts]


def _frame(name: str, entry: dict[str, Any], version: float) -> Frame:
    if entry.get("triangles"):
        raise ValueError(POLYGONS)
    if version == 0:
        x, y, width, height = (float(entry[key]) for key in ("x", "y", "width", "height"))
        shift = [float(entry.get(key, 0)) for key in ("offsetX", "offsetY")]
        size = [
            abs(float(entry.get("originalWidth", 0))) or width,
            abs(float(entry.get("originalHeight", 0))) or height,
        ]
        turned = False
    elif version == 3:
        x, y, _, _ = _numbers(entry, "textureRect", 4)
        width, height = _numbers(entry, "spriteSize")
        shift, size = _numbers(entry, "spriteOffset"), _numbers(entry, "spriteSourceSize")
        turned = entry.get("textureRotated", False)
    else:
        x, y, width, height = _numbers(entry, "frame", 4)
        shift, size = _numbers(entry, "offset"), _numbers(entry, "sourceSize")
        turned = entry.get("rotated", False)
    trimmed, whole = Vec2(width, height), Vec2(*size)
    offset = (whole - trimmed) / 2 + shift  # the file measures from centre to centre
    anchor = Vec2(*_numbers(entry, "anchor")) if "anchor" in entry else None
    return Frame([name, *entry.get("aliases", ())], Vec2(x, y), trimmed, files.truth(turned), offset, whole, anchor)
