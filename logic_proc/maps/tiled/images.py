"""The images that tilesets, tiles and image layers name or hold."""

import base64
import functools
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from logic_proc.base import files
from logic_proc.base.file_versions import FileVersion
from logic_proc.maps.tiled.elements import Element, Rgba
from logic_proc.resources import svg_files
from logic_proc.resources.recipes import Recipe
from logic_proc.resources.svg import Drawing
from logic_proc.resources.texture import Filter, Texture, read_image_file, texture_of
from shm.assets import image_files
from shm.protocol.errors import AssetNotFoundError

# In all the files of a map or a world. An image counts too for each colour key after its first, which copies it.
MAX_EMBEDDED_PIXELS = image_files.MAX_PIXELS
_LEAST_SVG_PIXELS = 1 << 20  # each takes a process to draw


@dataclass(frozen=True)
class _Keyed(Recipe):
    """The pixels of one colour are clear."""

    key: Rgba
    plain: Recipe

    def pixels(self, file: FileVersion) -> NDArray[np.uint8]:
        stored = pixels = np.array(self.plain.pixels(file))  # the key refers to the stored colours
        if not isinstance(self.plain, Drawing) and image_files.color_conversion(file.content, file.path):
            stored = image_files.decode(file.content, file.path, convert_colors=False)
        pixels.view(np.uint32)[stored.view(np.uint32) == np.frombuffer(bytes(self.key), np.uint32)] = 0
        return pixels


class ImageFile:
    """Read at once, but sent to the renderer only when some of it is used."""

    def __init__(self, file: FileVersion, element: Element, filter: Filter, *, is_embedded: bool = False) -> None:
        self._file, self._filter, self._is_embedded = file, filter, is_embedded
        self._recipe: Recipe | None = None
        size: tuple[int, int] | None
        if svg_files.is_one(file.content):
            # Programs differ on the pixels to an inch, so for other units the size that Tiled found counts.
            stated = element.integer("width", 0), element.integer("height", 0)
            with files.loading(Path(file.path)):
                own = svg_files.pixel_size(svg_files.root_of(file.content))
            size = own or (stated if all(stated) else None)
            self._recipe = Drawing(None if own else size)
        else:
            size = image_files.read_size(file.content, file.path)
        if (key := element.color("trans")) is not None:
            self._recipe = _Keyed(key, self._recipe or Recipe())
        self.size: tuple[int, int] = size or self.texture.t2d_image.size

    @functools.cached_property
    def texture(self) -> Texture:
        if self._is_embedded:
            return Texture.from_array((self._recipe or Recipe()).pixels(self._file), filter=self._filter)
        return texture_of(self._file, self._filter, False, self._recipe)


class MissingImage:
    """It does no harm until something shows it. Its size is what the map states, or else zero."""

    def __init__(self, message: str, size: tuple[int, int]) -> None:
        self.message, self.size = message, size

    @property
    def texture(self) -> Texture:
        raise AssetNotFoundError(self.message)


class Images:
    """The images of a map or a world, each opened once."""

    def __init__(self, filter: Filter) -> None:
        self._filter, self._embedded_pixels = filter, 0
        self._opened: dict[tuple[Path | str, Rgba | None], ImageFile] = {}  # by path, or by embedded text
        self._keys: dict[str, Rgba] = {}  # the first of each file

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
                file = read_image_file(str(path.resolve()))
            except AssetNotFoundError as error:
                return MissingImage(str(error), (image.integer("width", 0), image.integer("height", 0)))
            found = self._opened[path, key] = ImageFile(file, image, self._filter)
            if key is not None and self._keys.setdefault(file.path, key) != key:
                self._spend(math.prod(found.size))
        return self._opened[path, key]

    def _embedded(self, image: Element, encoding: str, text: str) -> ImageFile:
        if encoding != "base64":
            raise ValueError(f"an embedded image has the encoding {encoding!r:.40}, not base64")
        if (identity := (text, image.color("trans"))) in self._opened:
            return self._opened[identity]
        try:
            file = FileVersion(f"{image.file}, an embedded image", base64.b64decode(text))
        except ValueError as error:
            raise ValueError(f"an embedded image is damaged: {error}") from None
        found = self._opened[identity] = ImageFile(file, image, self._filter, is_embedded=True)
        self._spend(max(math.prod(found.size), _LEAST_SVG_PIXELS * svg_files.is_one(file.content)))
        return found

    def _spend(self, pixels: int) -> None:
        self._embedded_pixels += pixels
        if self._embedded_pixels > MAX_EMBEDDED_PIXELS:
            raise ValueError(
                "the images that are embedded, or have several colour keys, "
                f"are together past the limit of {MAX_EMBEDDED_PIXELS:,} pixels"
            )
