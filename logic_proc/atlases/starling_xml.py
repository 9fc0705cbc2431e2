"""The XML of Starling and Sparrow, which Kenney's sheets, Adobe Animate and TexturePacker use."""

import string

from logic_proc.atlases.sheet import MAX_FRAMES, Frame, Sheet, within
from logic_proc.base import arguments, files
from logic_proc.base.geometry import Vec2
from shm.protocol.errors import AssetError


def read_sheets(content: bytes) -> list[Sheet]:
    root = files.xml_root(content, MAX_FRAMES + 1000)  # room for the root and comments
    if root.find("sprite") is not None:
        raise AssetError("TexturePacker's generic XML is not supported; export as Sparrow / Starling, or as JSON")
    frames = []
    pivots: dict[str, Vec2] = {}
    for number, entry in enumerate(root.findall("{*}SubTexture"), 1):
        if (name := entry.get("name")) is None:
            raise AssetError(f"SubTexture {number} has no name")
        with within("frame", name):
            # Adobe Animate gives a pivot to only the first of an animation's numbered frames.
            series = name.rstrip(string.digits)
            pivot = pivots.get(series) if series != name else None
            if "pivotX" in entry.attrib and "pivotY" in entry.attrib:
                pivot = _pair(entry.attrib, "pivotX", "pivotY")
                if series != name:
                    pivots[series] = pivot
            frames.append(_frame(name, entry.attrib, pivot))
    scale = arguments.positive(float(root.get("scale") or 1), "scale")
    return [Sheet(root.get("imagePath"), frames, scale=scale, image_may_be_renamed=True)]


def _pair(entry: dict[str, str], first: str, second: str) -> Vec2:
    return Vec2(float(entry[first]), float(entry[second]))


def _frame(name: str, entry: dict[str, str], pivot: Vec2 | None) -> Frame:
    if files.truth(entry.get("flipX", False)) or files.truth(entry.get("flipY", False)):
        raise ValueError("flipped frames are not supported; export without flipping")
    turned, stored = files.truth(entry.get("rotated", False)), _pair(entry, "width", "height")
    trimmed = Vec2(stored.y, stored.x) if turned else stored  # this format lists the rectangle as it is stored
    left, top, width, height = (float(entry.get(f"frame{key}", 0)) for key in ("X", "Y", "Width", "Height"))
    size, offset = trimmed, Vec2(0, 0)
    if width > 0 and height > 0:
        size, offset = Vec2(width, height), Vec2(-left, height + top - trimmed.y)
    anchor = Vec2(pivot.x / size.x, 1 - pivot.y / size.y) if pivot is not None and min(size) > 0 else None
    return Frame([name], _pair(entry, "x", "y"), trimmed, turned, offset, size, anchor)
