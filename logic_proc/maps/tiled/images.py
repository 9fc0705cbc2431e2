"""The images that tilesets, tiles and image layers name or hold."""

import base64
import functools
from pathlib import Path

import numpy as np

from logic_proc.base import files
from logic_proc.base.file_versions import FileVersion
from logic_proc.maps.tiled.elements import Element, Rgba
from logic_proc.resources.texture import Filter, Texture, read_image_file, texture_of
from shm.assets import image_files
from shm.protocol.errors import AssetNotFoundError

MAX_EMBEDDED_PIXELS = image_files.MAX_PIXELS  # in all of a map's files


class ImageFile:
    """Read at once, but sent to the renderer only when some of it is used."""

    def __init__(self, file: FileVersion, key: Rgba | None, filter: Filter, *, is_embedded: bool = False) -> None:
        self._file, self._key, self._filter, self._is_embedded = file, key, filter, is_embedded
        self.size = image_files.read_size(file.content, file.path)

    @functools.cached_property
    def texture(self) -> Texture:
        if self._key is None and not self._is_embedded:
            return texture_of(self._file, self._filter)
        pixels = np.array(image_files.decode(self._file.content, self._file.path))
        if self._key is not None:
            stored = pixels  # which the key refers to
            if image_files.color_conversion(self._file.content, self._file.path):
                stored = image_files.decode(self._file.content, self._file.path, convert_colors=False)
            pixels.view(np.uint32)[stored.view(np.uint32) == np.frombuffer(bytes(self._key), np.uint32)] = 0
        return Texture.from_array(pixels, filter=self._filter)


class MissingImage:
    """It does no harm until something shows it. Its size is what the map states, or else zero."""

    def __init__(self, message: str, size: tuple[int, int]) -> None:
        self.message, self.size = message, size

    @property
    def texture(self) -> Texture:
        raise AssetNotFoundError(self.message)


class Images:
    """A map's images, each opened once."""

    def __init__(self, filter: Filter) -> None:
        self._filter, self._embedded_pixels = filter, 0
        self._opened: dict[tuple[Path, Rgba | None], ImageFile] = {}

    def of(self, owner: Element) -> ImageFile | MissingImage | None:
        if (image := owner.find("image")) is None:
            return None
        source, key = image.text("source", ""), image.color("trans")
        if source.startswith("data:"):
            kind, _, text = source.partition(",")
            return self._embedded(image, kind.rpartition(";")[2], text)
        if not source:
            data = image.find("data")
            return self._embedded(image, data.text("encoding", ""), data.content) if data else None
        path = files.image_beside(image.file, source)
        if (path, key) not in self._opened:
            try:
                self._opened[path, key] = ImageFile(read_image_file(str(path.resolve())), key, self._filter)
            except AssetNotFoundError as error:
                return MissingImage(str(error), (image.integer("width", 0), image.integer("height", 0)))
        return self._opened[path, key]

    def _embedded(self, image: Element, encoding: str, text: str) -> ImageFile:
        if encoding != "base64":
            raise ValueError(f"an embedded image has the encoding {encoding!r:.40}, not base64")
        try:
            file = FileVersion(f"an embedded image of {image.file}", base64.b64decode(text))
        except ValueError as error:
            raise ValueError(f"an embedded image is damaged: {error}") from None
        found = ImageFile(file, image.color("trans"), self._filter, is_embedded=True)
        self._embedded_pixels += found.size[0] * found.size[1]
        if self._embedded_pixels > MAX_EMBEDDED_PIXELS:
            raise ValueError(f"the embedded images are together past the limit of {MAX_EMBEDDED_PIXELS:,} pixels")
        return found
