"""Finds and loads the image of a sheet."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from logic_proc.atlases.sheet import POLYGONS, Sheet
from logic_proc.base import files
from logic_proc.base.file_versions import FileVersion
from logic_proc.resources.image import Box
from logic_proc.resources.recipes import Recipe
from logic_proc.resources.texture import Filter, Texture, read_image_file, texture_of
from shm.assets import image_files
from shm.protocol.errors import AssetError

_GPU_FORMATS = {".pvr", ".ccz", ".pkm", ".ktx", ".ktx2", ".astc", ".basis"}


@dataclass(frozen=True)
class _Restored(Recipe):
    """A sheet as textures need it: with straight alpha, and its turned frames turned clockwise."""

    premultiplied: bool
    anticlockwise: frozenset[Box]
    upright: frozenset[Box]

    def pixels(self, file: FileVersion) -> NDArray[np.uint8]:
        from PIL import Image

        pixels = image_files.decode(file.content, file.path)
        if self.premultiplied:
            pixels = np.array(Image.frombytes("RGBa", pixels.shape[1::-1], pixels.tobytes()).convert("RGBA"))
        taken = np.zeros(pixels.shape[:2], bool)
        for x, y, width, height in (*self.anticlockwise, *self.upright):
            place = np.s_[y : y + height, x : x + width]
            if taken[place].any():
                raise AssetError(POLYGONS)
            taken[place] = True
            if (x, y, width, height) in self.anticlockwise:
                pixels[place] = pixels[place][::-1, ::-1]
        return pixels


def load_image(file: Path, sheet: Sheet, filter: Filter, mipmaps: bool) -> Texture:
    namesake = file.with_suffix(".png").name
    path = files.image_beside(file, sheet.image or namesake)
    if sheet.image_may_be_renamed and not path.exists() and (other := files.beside(file, namesake)).exists():
        path = other
    if unreadable := _GPU_FORMATS.intersection(suffix.lower() for suffix in path.suffixes):
        raise AssetError(f"{path.name}: {max(unreadable)[1:].upper()} textures are not supported; export a PNG")
    anticlockwise = _boxes(sheet, turned=True) if sheet.turns_anticlockwise else frozenset()
    recipe = None
    if sheet.premultiplied or anticlockwise:
        recipe = _Restored(sheet.premultiplied, anticlockwise, _boxes(sheet, False) if anticlockwise else frozenset())
    return texture_of(read_image_file(os.path.abspath(path)), filter, mipmaps, recipe)


def _boxes(sheet: Sheet, turned: bool) -> frozenset[Box]:
    places = (
        (*each.corner, *each.trimmed_size[:: -1 if turned else 1]) for each in sheet.frames if each.turned == turned
    )
    return frozenset((int(x), int(y), int(width), int(height)) for x, y, width, height in places)
