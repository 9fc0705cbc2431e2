"""Animated GIF, PNG and WebP files, as one sheet of whole frames."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from logic_proc.atlases import animated_files
from logic_proc.atlases.animated_files import Clip, Disposal
from logic_proc.atlases.sheet import Animation, Frame, Sheet
from logic_proc.base.file_versions import FileVersion
from logic_proc.base.geometry import Vec2
from logic_proc.resources.recipes import Recipe
from shm.assets import image_files
from shm.protocol.errors import AssetError

# Browsers show a frame of up to 10 ms for 100 ms, and files are made to look right in them.
_TOO_SHORT, _INSTEAD = 0.010, 0.1


@dataclass(frozen=True)
class Filmstrip(Recipe):
    """The frames of a file, in rows."""

    size: tuple[int, int]
    seconds: tuple[float, ...]
    columns: int

    @staticmethod
    def of(file: FileVersion) -> "Filmstrip":
        clip = animated_files.read(file.content)
        (width, height), count = clip.size, len(clip.seconds)
        image_files.check_size(width, height, file.path)
        if not count:
            raise AssetError("it has no frames")
        # The squarest of the grids that fit, since a GPU may limit the sides further.
        grids = [(columns * width, math.ceil(count / columns) * height) for columns in range(1, count + 1)]
        grids = [
            each for each in grids if max(each) <= image_files.MAX_SIDE and math.prod(each) <= image_files.MAX_PIXELS
        ]
        if not grids:
            raise AssetError(
                f"{count:,} frames of {width}x{height} do not fit one image; "
                f"the limit is {image_files.MAX_PIXELS:,} pixels in all"
            )
        seconds = tuple(each if each > _TOO_SHORT else _INSTEAD for each in clip.seconds)
        return Filmstrip(clip.size, seconds, min(grids, key=max)[0] // width)

    def _corner(self, index: int) -> tuple[int, int]:
        return index % self.columns * self.size[0], index // self.columns * self.size[1]

    def sheet(self) -> Sheet:
        size, names = Vec2(*map(float, self.size)), [str(index) for index in range(len(self.seconds))]
        frames = [
            Frame([name], Vec2(*self._corner(index)), size, False, Vec2(0, 0), size, None)
            for index, name in enumerate(names)
        ]
        return Sheet(None, frames, animations={"all": Animation(names, list(self.seconds))})

    def suits(self, file: FileVersion) -> bool:
        return Filmstrip.of(file) == self

    def pixels(self, file: FileVersion) -> NDArray[np.uint8]:
        (width, height), rows = self.size, math.ceil(len(self.seconds) / self.columns)
        sheet = np.zeros((rows * height, self.columns * width, 4), np.uint8)
        clip = animated_files.read(file.content)
        frames = _composed(clip, file) if clip.patches else image_files.decode_frames(file.content, file.path)
        for index, frame in zip(range(len(self.seconds)), frames, strict=True):
            x, y = self._corner(index)
            sheet[y : y + height, x : x + width] = frame
        return sheet


def _composed(clip: Clip, file: FileVersion) -> Iterator[NDArray[np.uint8]]:
    """Not left to Pillow, which clears a GIF to its background colour, and blends an APNG's alpha as a colour."""
    from PIL import Image

    canvas = np.zeros((*clip.size[::-1], 4), np.uint8)
    conversion = image_files.color_conversion(file.content, file.path)
    for index, patch in enumerate(clip.patches):
        x, y, width, height = patch.box
        place = canvas[y : y + height, x : x + width]
        before = place.copy()
        if place.size:
            pixels = image_files.decode(b"".join(patch.file), f"frame {index}")
            pixels = pixels[: place.shape[0], : place.shape[1]]
            if patch.blends:
                pixels = np.asarray(Image.alpha_composite(Image.fromarray(before), Image.fromarray(pixels)))
            place[...] = pixels
        yield canvas if conversion is None else image_files.pixels_of(Image.fromarray(canvas), conversion)
        if patch.disposal is not Disposal.KEEP:
            place[...] = before if patch.disposal is Disposal.RESTORE else 0
