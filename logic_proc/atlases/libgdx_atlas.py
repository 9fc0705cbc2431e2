"""libGDX's .atlas text, in the layouts from before and after version 1.9.13."""

import io
import json
from collections.abc import Iterator
from typing import TypeAlias

from logic_proc.atlases.sheet import MAX_FRAMES, POLYGONS, Animation, Frame, Sheet, Sides, within
from logic_proc.base import arguments, files
from logic_proc.base.geometry import Vec2
from shm.protocol.errors import AssetError

Fields: TypeAlias = dict[str, str]

MAX_PAGES = 1024
MAX_LINES = 10 * MAX_FRAMES


def read_sheets(content: bytes) -> list[Sheet]:
    if max(content.count(b"\n"), content.count(b"\r")) > MAX_LINES:
        raise AssetError(f"more than the limit of {MAX_LINES:,} lines")
    sheets: list[Sheet] = []
    series: dict[str, dict[int, str]] = {}
    for count, (is_page, name, fields) in enumerate(_entries(content.decode(json.detect_encoding(content))), 1):
        if count - len(sheets) > MAX_FRAMES or len(sheets) + is_page > MAX_PAGES:
            raise AssetError(f"more than the limit of {MAX_FRAMES:,} frames or {MAX_PAGES:,} pages")
        with within("page" if is_page else "frame", name):
            if is_page:
                if "bounds" in fields or "xy" in fields:
                    raise ValueError("an empty line starts a page, but this is a frame")
                sheet = Sheet(name, [], premultiplied=files.truth(fields.get("pma", False)), turns_anticlockwise=True)
                sheet.scale = arguments.positive(float(fields.get("scale", 1)), "scale")
                sheets.append(sheet)
                continue
            # The packer takes the index from the end of a file's name, as in "run_2.png".
            if (index := int(fields.get("index", -1))) != -1:
                series.setdefault(name, {})[index] = f"{name}_{index}"
                name = series[name][index]
            sheets[-1].frames.append(_frame(name, fields))
    for name, frames in series.items():
        sheets[0].animations[name] = Animation([frames[index] for index in sorted(frames)], None)
    return sheets


def _entries(text: str) -> Iterator[tuple[bool, str, Fields]]:
    """A name and the "key: value" lines under it. The first name, and each after an empty line, is a page's."""
    entry: tuple[bool, str, Fields] | None = None
    is_page = True
    for line in map(str.strip, io.StringIO(text, newline=None)):
        key, colon, value = line.partition(":")
        if not line:
            is_page = True
        elif colon and not (is_page and value.startswith(("\\", "/"))):  # which is a drive's letter
            if entry is not None:
                entry[2][key.strip().lower()] = value.strip()
                is_page = False
        else:
            if entry is not None:
                yield entry
            entry, is_page = (is_page, line, {}), False
    if entry is not None:
        yield entry


def _numbers(fields: Fields, key: str, count: int) -> list[int]:
    parts = fields[key].split(",")
    if len(parts) != count:
        raise ValueError(f"{key} must hold {count} numbers, not {fields[key]!r}")
    return [int(part) for part in parts]


def _sides(fields: Fields, key: str, unmarked: Sides | None = None) -> Sides | None:
    """-1 is a side with no mark, which takes that of `unmarked`, or 0."""
    if key not in fields:
        return None
    left, right, top, bottom = _numbers(fields, key, 4)
    pairs = zip((left, top, right, bottom), unmarked or (0, 0, 0, 0), strict=True)
    left, top, right, bottom = (other if side < 0 else side for side, other in pairs)
    return left, top, right, bottom


def _frame(name: str, fields: Fields) -> Frame:
    if "xy" in fields:
        x, y, width, height = _numbers(fields, "xy", 2) + _numbers(fields, "size", 2)
    else:
        x, y, width, height = _numbers(fields, "bounds", 4)
    if "offsets" in fields:
        left, bottom, *size = _numbers(fields, "offsets", 4)
    else:
        left, bottom = _numbers(fields, "offset", 2) if "offset" in fields else (0, 0)
        size = _numbers(fields, "orig", 2) if "orig" in fields else []
    rotate = fields.get("rotate", "false")
    if rotate in ("180", "270"):
        raise ValueError(POLYGONS)
    turned, trimmed = rotate == "90" or files.truth(rotate), Vec2(float(width), float(height))
    whole = Vec2(*map(float, size)) if any(size) else trimmed
    corner, offset = Vec2(float(x), float(y)), Vec2(float(left), float(bottom))
    border = _sides(fields, "split")
    return Frame([name], corner, trimmed, turned, offset, whole, None, border, _sides(fields, "pad", border))
