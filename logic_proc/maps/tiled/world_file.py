"""A Tiled world: which maps it has, by list or by a pattern of file names, and where each of them lies."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from logic_proc.base import files
from logic_proc.base.geometry import Vec2
from logic_proc.maps.tiled.documents import read_document
from logic_proc.maps.tiled.elements import Element
from logic_proc.maps.tiled.images import Images
from logic_proc.maps.tiled.map_file import MAX_PIXELS, MapFile
from logic_proc.resources.texture import Filter

MAX_MAPS = 4096
MAX_PATTERNS = 64
# Matching cannot be stopped once it has begun, and each repeat or choice multiplies the time that it may take.
MAX_REPEATS, MAX_CHOICES = 4, 6

_LITERAL = re.compile(
    r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?|\{\d\}", re.DOTALL
)  # none of these is searched back through
_NAMED_GROUP = re.compile(r"\(\?<(?=\w)")


class Member(NamedTuple):
    file: Path
    content: MapFile
    corner: Vec2  # its bottom left, y up, from the world's zero in Tiled


def members(world: Element, filter: Filter, show_shapes: bool) -> list[Member]:
    if len(patterns := world.find_all("pattern")) > MAX_PATTERNS:
        raise ValueError(f"the world has more patterns than the limit of {MAX_PATTERNS}")
    listed = ((each.path("fileName"), each.number("x", 0), each.number("y", 0)) for each in world.find_all("member"))
    places = list(islice(chain(listed, *map(_matches, patterns)), MAX_MAPS + 1))
    if not places:
        raise ValueError("the world lists no map, and no file beside it matches a pattern")
    if len(places) > MAX_MAPS:
        raise ValueError(f"the world has more maps than the limit of {MAX_MAPS:,}")
    found, cells, images = [], 0, Images(filter)
    size = _size_with(0, (file for file, _, _ in places))
    for file, x, y in places:
        if max(abs(x), abs(y)) > MAX_PIXELS:
            raise ValueError(f"{file.name} lies past the limit of {MAX_PIXELS:,} pixels from the world's zero")
        with files.loading(file):
            content = MapFile(read_document(file, "map"), images, show_shapes, cells)
        cells, size = cells + content.cells, _size_with(size, content.tileset_files)
        found.append(Member(file, content, Vec2(x, -y) - content.palette.grid.from_tiled(0, 0)))
    return found


def _size_with(size: int, more: Iterable[Path]) -> int:
    size += sum(file.stat().st_size for file in more)
    if size > files.MAX_FILE_BYTES:
        limit = files.MAX_FILE_BYTES >> 20
        raise ValueError(f"the world's maps, each with its tilesets, are together larger than the limit of {limit} MB")
    return size


def _matches(pattern: Element) -> Iterator[tuple[Path, float, float]]:
    expression, folder = _compiled(pattern.text("regexp")), pattern.file.parent
    for name in sorted(os.listdir(folder), key=str.casefold):
        if (match := expression.search(name)) and (folder / name).is_file():
            try:
                x, y = (int(number or 0) for number in match.groups())
            except ValueError:
                raise ValueError(f"a pattern captures {match.groups()} of {name!r}, not two whole numbers") from None
            yield (
                folder / name,
                x * pattern.integer("multiplierX", 1) + pattern.integer("offsetX", 0),
                y * pattern.integer("multiplierY", 1) + pattern.integer("offsetY", 0),
            )


def _compiled(text: str) -> re.Pattern[str]:
    if len(text) > 255:
        raise ValueError("a pattern is longer than the limit of 255 characters")
    bare = _LITERAL.sub("_", text)
    repeats, choices = (sum(map(bare.count, signs)) for signs in ("*+{", "?|"))
    if re.search(r"\)[*+{]|\(\?\w*x", text) or repeats > MAX_REPEATS or choices > MAX_CHOICES:
        raise ValueError(
            f"the pattern {text!r} could take too long to match; the limit is {MAX_REPEATS} repeats, "
            f"none of them of a group, and {MAX_CHOICES} choices"
        )
    try:
        expression = re.compile(_NAMED_GROUP.sub("(?P<", text))
    except re.error as error:
        raise ValueError(f"the pattern {text!r} is no regular expression: {error}") from None
    if expression.groups != 2:
        raise ValueError(f"the pattern {text!r} must capture two numbers, x and y")
    return expression
