"""What an atlas file says, whichever tool wrote it."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from logic_proc.base.geometry import Vec2
from shm.protocol.errors import AssetError

Sides: TypeAlias = tuple[int, int, int, int]  # left, top, right and bottom

MAX_FRAMES = 200_000
SPINE = "Spine skeletons are not supported; export the animations as PNG frames packed in an atlas, or as an APNG"
POLYGONS = "polygon packing is not supported, as its rectangles overlap; export with rectangular trimming"


class Frame(NamedTuple):
    names: list[str]  # its own, then its aliases
    corner: Vec2  # top left in the image
    trimmed_size: Vec2  # upright, also when it is stored turned
    turned: bool
    offset: Vec2  # of the trimmed picture, from the bottom left of the whole one
    size: Vec2
    anchor: Vec2 | None
    border: Sides | None = None  # of a nine-patch
    padding: Sides | None = None


class Animation(NamedTuple):
    names: list[str]
    seconds: list[float] | None


@dataclass
class Sheet:
    """One image and its frames."""

    image: str | None
    frames: list[Frame]
    premultiplied: bool = False
    turns_anticlockwise: bool = False
    image_may_be_renamed: bool = False  # Starling itself ignores the name, so published sheets have stale ones
    scale: float = 1.0
    animations: dict[str, Animation] = field(default_factory=dict)
    related_files: list[str] = field(default_factory=list)


def counting_order(name: str) -> list[str | int]:
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name))]


@contextlib.contextmanager
def within(kind: str, name: str) -> Iterator[None]:
    """Say which entry of the file an error is about."""
    try:
        yield
    except KeyError as error:
        raise AssetError(f"{kind} {name!r} has no {error}") from error
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise AssetError(f"{kind} {name!r}: {error}") from error
