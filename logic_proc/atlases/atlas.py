"""Atlas: the frames of one or more sheets, as textures by name."""

import difflib
import math
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from logic_proc.animation import actions
from logic_proc.atlases import animated_files, formats
from logic_proc.atlases.animated_images import Filmstrip
from logic_proc.atlases.sheet import MAX_FRAMES, Frame, Sheet, Sides, counting_order, within
from logic_proc.atlases.sheet_images import load_image
from logic_proc.base import arguments, files
from logic_proc.base.geometry import Vec2
from logic_proc.resources.texture import Filter, Texture, read_image_file, resolved_filter, texture_of
from shm.assets import image_files
from shm.protocol.errors import AssetError

Value = TypeVar("Value")


class _Named(Mapping[str, Value]):
    """A read-only mapping that answers a misspelt name with the nearest ones."""

    def __init__(self, values: dict[str, Value], kind: str, path: Path) -> None:
        self._values, self._kind, self._path = values, kind, path

    def __getitem__(self, name: str) -> Value:
        if name in self._values:
            return self._values[name]
        nearest = difflib.get_close_matches(str(name), self._values, cutoff=0.5)
        hint = f"; did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""
        raise KeyError(f"{self._path} has no {self._kind} {name!r}{hint}")

    def get(self, name: str, default: Any = None, /) -> Any:
        return self._values.get(name, default)  # without the search for a near name

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"<{len(self)} {self._kind}s of {self._path}>"


class Atlas(_Named[Texture]):
    """Maps the names of frames to textures. Make one with `load`."""

    animations: Mapping[str, actions.Animate]
    """An action for each animation that the file has. It ends; `.forever()` loops it."""
    anchors: Mapping[str, Vec2]
    """Each frame's pivot in the tool, as a sprite's `anchor` takes it."""
    borders: Mapping[str, Sides]
    """Each nine-patch's (left, top, right, bottom), as a `NineSlice` takes its `border`."""
    paddings: Mapping[str, Sides]
    """The room that each nine-patch leaves around its content, in the same order."""
    scale: float
    """How much the tool scaled the pictures. A sprite at `1 / scale` has the size of the original."""

    @staticmethod
    def load(
        path: str | os.PathLike[str], *, filter: Filter | None = None, mipmaps: bool = False, fps: float = 12
    ) -> "Atlas":
        """A Cocos plist, JSON, Starling XML, a libGDX atlas, or an animated GIF, PNG or WebP.

        `fps` times the animations that the file does not.
        """
        arguments.positive(fps, "fps")
        path, filter = Path(os.path.abspath(path)), resolved_filter(filter)
        with files.loading(path):
            sheets = _load_pack(path, filter, mipmaps)
            textures: dict[str, Texture] = {}
            anchors: dict[str, Vec2] = {}
            for file, sheet, image in sheets:
                with files.loading(file):
                    _add_frames(sheet, image, textures, anchors)
            atlas = Atlas(textures, "frame", path)
            atlas.anchors, atlas.scale = _Named(anchors, "frame", path), sheets[0][1].scale
            listed = [frame for _, sheet, _ in sheets for frame in sheet.frames if frame.border]
            atlas.borders = _Named({each.names[0]: each.border for each in listed if each.border}, "nine-patch", path)
            paddings = {each.names[0]: sides for each in listed if (sides := each.padding or each.border)}
            atlas.paddings = _Named(paddings, "nine-patch", path)
            animations = {}
            for name, (names, seconds) in (item for _, sheet, _ in sheets for item in sheet.animations.items()):
                with within("animation", name):
                    frames = [textures[each] for each in names]
                    animations[name] = actions.Animate(frames, durations=seconds or [1 / fps] * len(frames))
            atlas.animations = _Named(animations, "animation", path)
            return atlas

    def sequence(self, prefix: str = "") -> list[Texture]:
        """The frames whose names start with `prefix`, in counting order: "run2" comes before "run10"."""
        names = [name for name in self if name.startswith(prefix)]
        return [self[name] for name in sorted(names, key=counting_order) or [prefix]]


def _load_pack(path: Path, filter: Filter, mipmaps: bool) -> list[tuple[Path, Sheet, Texture]]:
    content = files.read(path)
    if animated_files.is_one(content):
        strip = Filmstrip.of(version := read_image_file(str(path)))
        return [(path, strip.sheet(), texture_of(version, filter, mipmaps, strip))]
    pages, first_images, repeated_pixels = [], dict[object, object](), 0
    for file, sheet in _read_pack(path, content):
        with files.loading(file):
            pages.append((file, sheet, page := load_image(file, sheet, filter, mipmaps)))
        # Pages that turn different frames of one image each hold a copy of it.
        if first_images.setdefault(page.t2d_image.file, page.t2d_image) is not page.t2d_image:
            repeated_pixels += math.prod(page.t2d_image.size)
            if repeated_pixels >= image_files.MAX_PIXELS:
                raise AssetError(f"its pages repeat images up to the limit of {image_files.MAX_PIXELS:,} pixels")
    return pages


def _read_pack(path: Path, content: bytes) -> list[tuple[Path, Sheet]]:
    """The sheets of this file and of all that it leads to, each with its file."""
    sheets: list[tuple[Path, Sheet]] = []
    waiting, seen, frame_count = [path], set(), 0
    for file in waiting:
        with files.loading(file):
            if (identity := (file.stat().st_ino, str(file.resolve()).casefold())) in seen:
                continue
            seen.add(identity)
            for sheet in formats.read_sheets(content if file is path else files.read(file), str(file)):
                sheets.append((file, sheet))
                waiting += [files.beside(file, name) for name in sheet.related_files]
                frame_count += len(sheet.frames)
    if not 0 < frame_count <= MAX_FRAMES:
        raise AssetError(f"{frame_count:,} frames; an atlas has from 1 to {MAX_FRAMES:,}")
    return sheets


def _add_frames(sheet: Sheet, image: Texture, textures: dict[str, Texture], anchors: dict[str, Vec2]) -> None:
    listed: dict[str, Frame] = {}
    for frame in sheet.frames:
        with within("frame", frame.names[0]):
            texture = _cut(image, frame)
            for name in frame.names:
                # Tools may list an alias as a frame too.
                if name in textures and listed.get(name, ())[1:] != frame[1:]:
                    raise ValueError(f"two different frames are named {name!r}")
                listed[name], textures[name], anchors[name] = frame, texture, frame.anchor or Vec2(0.5, 0.5)


def _cut(image: Texture, frame: Frame) -> Texture:
    (x, y), (width, height) = frame.corner, frame.trimmed_size[:: -1 if frame.turned else 1]
    if not (0 <= x <= x + width <= image.size[0] and 0 <= y <= y + height <= image.size[1]):
        raise ValueError(f"{width:g}x{height:g} at ({x:g}, {y:g}) lies outside the image, {image!r}")
    if x % 1 or y % 1 or width % 1 or height % 1:
        raise ValueError(f"{width:g}x{height:g} at ({x:g}, {y:g}) is not in whole pixels")
    if not (min(frame.size) > 0 and all(abs(value) < 1 << 24 for value in (*frame.size, *frame.offset))):
        raise ValueError(f"its size {tuple(frame.size)} or offset {tuple(frame.offset)} is out of range")
    rect = int(x), int(y), int(width), int(height)
    size = [int(side) if side.is_integer() else side for side in frame.size]
    return Texture(image.t2d_image, image.filter, rect, turned=frame.turned, offset=frame.offset, size=size)
