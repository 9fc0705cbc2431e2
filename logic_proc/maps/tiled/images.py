"""The images that tilesets, tiles and image layers name."""

import functools
from pathlib import Path

import numpy as np

from logic_proc.base import files
from logic_proc.maps.tiled.elements import Element, Rgba
from logic_proc.resources.texture import Filter, Texture, read_image_file, texture_of
from shm.assets import image_files


class ImageFile:
    """Read at once, but sent to the renderer only when some of it is used."""

    def __init__(self, path: Path, key: Rgba | None, filter: Filter) -> None:
        self._file, self._key, self._filter = read_image_file(str(path.resolve())), key, filter
        self.size = image_files.read_size(self._file.content, self._file.path)

    @functools.cached_property
    def texture(self) -> Texture:
        if self._key is None:
            return texture_of(self._file, self._filter)
        pixels = np.array(image_files.decode(self._file.content, self._file.path))
        stored = pixels  # which the key refers to
        if image_files.color_conversion(self._file.content, self._file.path):
            stored = image_files.decode(self._file.content, self._file.path, convert_colors=False)
        pixels.view(np.uint32)[stored.view(np.uint32) == np.frombuffer(bytes(self._key), np.uint32)] = 0
        return Texture.from_array(pixels, filter=self._filter)


class Images:
    """A map's images, each opened once."""

    def __init__(self, filter: Filter) -> None:
        self._open = functools.cache(functools.partial(ImageFile, filter=filter))

    def of(self, owner: Element) -> ImageFile | None:
        if (image := owner.find("image")) is None:
            return None
        if image.find("data"):
            raise ValueError("images that are embedded in the file are not supported")
        source = image.text("source", "")
        return self._open(files.image_beside(image.file, source), image.color("trans")) if source else None
