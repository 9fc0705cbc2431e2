"""Textures: rectangles of images. For a file, logic holds its bytes, and the renderer decodes them."""

import operator
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logic_proc.base import arguments, file_versions, files
from logic_proc.base.file_versions import FileVersion
from logic_proc.base.geometry import Point, Vec2
from logic_proc.base.interrupts import uninterrupted
from logic_proc.resources import svg_files
from logic_proc.resources.image import Image
from logic_proc.resources.recipes import Recipe, Unconverted
from logic_proc.resources.svg import Drawing
from logic_proc.store.interfaces import ResourceInterface
from logic_proc.store.process import process
from logic_proc.store.resource import Resource
from logic_proc.store.texture_cache import FileCache
from shm.assets import image_files
from shm.protocol.errors import AssetError

Filter: TypeAlias = Literal["linear", "nearest"]
TextureSource: TypeAlias = "Texture | str | os.PathLike[str]"

MAX_CELLS = 200_000


class Texture(Resource):
    """A picture to draw. Make one with `load` or `from_array`, or cut one from another with `region`."""

    t2d_command = "region"
    _t2d_cut: tuple[Any, Any, NDArray[np.float64]] | None = (
        None  # an image's mask, a rectangle of it, and the pieces of that
    )

    default_filter: ClassVar[Filter] = "linear"
    """The filter of textures made without one."""
    memory_budget: ClassVar[int] = 256 << 20
    """Past this many bytes of loaded files, the oldest that nothing uses are released."""

    def __init__(
        self,
        image: Image,
        filter: Filter | None,
        rect: tuple[int, int, int, int] | None = None,
        *,
        turned: bool = False,
        offset: Point = (0, 0),
        size: Point | None = None,
    ) -> None:
        self.t2d_image, self._t2d_filter = image, resolved_filter(filter)
        self.t2d_rect = rect or (0, 0, *image.size)
        self._t2d_turned, self._t2d_offset = turned, Vec2(*offset)
        self._t2d_stored_size = Vec2(*(self.t2d_rect[:1:-1] if turned else self.t2d_rect[2:]))
        self._t2d_size = self._t2d_stored_size if size is None else Vec2(*size)
        super().__init__()

    def __repr__(self) -> str:
        file = self.t2d_image.file
        return f"<Texture {self._t2d_size.x:g}x{self._t2d_size.y:g} of {file.path if file else 'no file'}>"

    def t2d_fields(self) -> dict[str, Any]:
        return {
            "image": self.t2d_image.t2d_id,
            "rect": self.t2d_rect,
            "turned": self._t2d_turned,
            "nearest": self._t2d_filter == "nearest",
            "offset": self._t2d_offset,
            "size": self._t2d_size,
        }

    @staticmethod
    def load(
        path: str | os.PathLike[str],
        *,
        size: Point | None = None,
        filter: Filter | None = None,
        mipmaps: bool = False,
        convert_colors: bool = True,
    ) -> "Texture":
        """The image file at `path`, decoded in the background. Until it is saved again, it gives the same texture.

        An SVG is drawn to fit `size`. `convert_colors=False` ignores the colour profile of an image that holds data.
        """
        file = read_image_file(os.path.abspath(path))
        recipe: Recipe | None = None if convert_colors else Unconverted()
        if size is not None:
            if not svg_files.is_one(file.content):
                raise ValueError(f"only an SVG takes a size, and {file.path} is none; scale the sprite instead")
            width, height = _pixel_pair(size, "size")
            recipe = Drawing((width, height))
        elif recipe is not None and svg_files.is_one(file.content):
            recipe = None
        return texture_of(file, resolved_filter(filter), bool(mipmaps), recipe)

    @staticmethod
    def from_array(array: ArrayLike, *, filter: Filter | None = None, mipmaps: bool = False) -> "Texture":
        """A copy of (height, width) grey or (height, width, 3 or 4) colour values, 0-255, top row first."""
        pixels = rgba_pixels(array)
        return Texture(Image((pixels.shape[1], pixels.shape[0]), mipmaps, pixels=pixels), filter)

    @staticmethod
    def purge_unused() -> None:
        """Release every loaded file that no node, region or variable refers to."""
        _cache.purge()

    @property
    def size(self) -> tuple[Any, Any]:
        """Width and height in pixels, before any trimming."""
        return self._t2d_size

    @property
    def filter(self) -> Filter:
        return self._t2d_filter

    def region(self, x: int, y: int, w: int, h: int) -> "Texture":
        """A rectangle of this texture, measured from its top left. It shares the pixels."""
        x, y, width, height = (_whole(value) for value in (x, y, w, h))
        if not (0 <= x < x + width <= self._t2d_size.x and 0 <= y < y + height <= self._t2d_size.y):
            raise ValueError(f"the region {(x, y, width, height)} is empty or reaches outside {self!r}")
        return self._t2d_part(x, y, width, height)

    def grid(self, w: int, h: int, *, margin: int | Point = 0, spacing: int | Point = 0) -> list["Texture"]:
        """Its whole cells of `w` by `h`, row by row from the top left.

        `margin` lies before the first cell and `spacing` between cells. Each is one number, or (across, down).
        """
        starts = []
        cell = _whole(w), _whole(h)
        for side, step, first, gap in zip(
            self.size, cell, _pixel_pair(margin, "margin"), _pixel_pair(spacing, "spacing"), strict=True
        ):
            if not 0 < step <= side - first:
                raise ValueError(f"{self!r} holds no cell of {w}x{h} after a margin of {margin}")
            starts.append(range(first, int(side) - step + 1, step + gap))
        if (count := len(starts[0]) * len(starts[1])) > MAX_CELLS:
            raise ValueError(f"{self!r} has {count:,} cells of {w}x{h}; the limit is {MAX_CELLS:,}")
        return [self._t2d_part(x, y, *cell) for y in starts[1] for x in starts[0]]

    def _t2d_part(self, x: int, y: int, width: int, height: int) -> "Texture":
        # Trimming may have cut some of the wanted rectangle away.
        stored_left, stored_top = (
            round(self._t2d_offset.x),
            round(self._t2d_size.y - self._t2d_offset.y - self._t2d_stored_size.y),
        )
        left, top = max(x, stored_left), max(y, stored_top)
        kept_width = max(0, min(x + width, stored_left + int(self._t2d_stored_size.x)) - left)
        kept_height = max(0, min(y + height, stored_top + int(self._t2d_stored_size.y)) - top)
        across, down = left - stored_left, top - stored_top
        if not (kept_width and kept_height):
            rect = (0, 0, 0, 0)
        elif self._t2d_turned:
            right = self.t2d_rect[0] + self.t2d_rect[2] - down
            rect = (right - kept_height, self.t2d_rect[1] + across, kept_height, kept_width)
        else:
            rect = (self.t2d_rect[0] + across, self.t2d_rect[1] + down, kept_width, kept_height)
        offset = (left - x, y + height - top - kept_height)
        return Texture(
            self.t2d_image, self._t2d_filter, rect, turned=self._t2d_turned, offset=offset, size=(width, height)
        )

    def t2d_opaque_pieces(self) -> NDArray[np.float64]:
        """Its opaque pixels as `base.pieces`, from the bottom left of its untrimmed rectangle."""
        from logic_proc.base import pieces

        opaque, (x, y, width, height) = self.t2d_image.opaque(), self.t2d_rect
        if self._t2d_cut is None or self._t2d_cut[0] is not opaque or self._t2d_cut[1] != self.t2d_rect:
            cut = pieces.of_mask(np.rot90(opaque[y : y + height, x : x + width], int(self._t2d_turned))[::-1])
            cut[4:6] += np.array(self._t2d_offset)[:, None]
            self._t2d_cut = opaque, self.t2d_rect, cut
        return self._t2d_cut[2]

    @uninterrupted
    def update(self, array: ArrayLike) -> None:
        """Replace the pixels with an array of the same size, in any form that `from_array` takes."""
        image, (x, y, width, height) = self.t2d_image, self.t2d_rect
        pixels = rgba_pixels(array)
        if self._t2d_size != self._t2d_stored_size:
            raise ValueError(f"{self!r} cannot be updated: it is a trimmed frame")
        if pixels.shape[1::-1] != self._t2d_size:
            wanted = f"{self._t2d_size.y} rows by {self._t2d_size.x}"
            raise ValueError(f"{self!r} takes an array of {wanted}, not {np.shape(array)}")
        if self._t2d_turned:
            pixels = np.rot90(pixels, -1).copy()
        is_whole = (width, height) == image.size
        if image.target is not None or not (is_whole or image.pixels is not None):
            raise ValueError(f"{self!r} cannot be updated: it is a target, or only part of a file")
        if image.file is not None:
            _cache.forget(image.file)
        image.file = None
        image.write(x, y, pixels)


def as_texture(source: TextureSource) -> Texture:
    if isinstance(source, Texture):
        return source
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"expected a Texture or a path, not {type(source).__name__}")
    return Texture.load(source)


def resolved_filter(filter: Filter | None) -> Filter:
    filter = filter or Texture.default_filter
    arguments.choice(filter, "filter", ("linear", "nearest"))
    return filter


def _whole(value: Any) -> int:
    return int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)


def _pixel_pair(value: int | Point, name: str) -> list[int]:
    sides = np.ravel(value)
    if sides.dtype.kind not in "iuf" or len(sides) not in (1, 2) or not all(0 <= side == side // 1 for side in sides):
        raise ValueError(f"{name} takes whole pixels: one number, or (across, down); not {value!r}")
    return [int(sides[0]), int(sides[-1])]


def rgba_pixels(array: ArrayLike) -> NDArray[np.uint8]:
    # As an array, a Pillow image would be its palette's indices, or its CMYK inks.
    if (pillow := sys.modules.get("PIL.Image")) and isinstance(array, pillow.Image):
        image_files.check_size(array.width, array.height, "the image")
        if array.mode == "F":
            return rgba_pixels(np.asarray(array))
        return image_files.pixels_of(array)
    shape = np.shape(array)
    if not (len(shape) == 2 or (len(shape) == 3 and shape[2] in (1, 3, 4))):
        raise ValueError(f"pixels must have shape (height, width) or (height, width, 3 or 4), not {shape}")
    image_files.check_size(shape[1], shape[0], "the array")
    given = arguments.channel_array(array, "a texture")
    if shape[2:] == (4,):
        return np.array(given, order="C")
    # numpy is slow over an inner loop of three, so these work on whole pixels or whole channels.
    words = np.empty(shape[0] * shape[1], np.uint32)
    pixels = words.view(np.uint8).reshape(*shape[:2], 4)
    if shape[2:] != (3,):
        np.multiply(given.reshape(-1), np.uint32(0x010101), out=words)
    elif given.flags.c_contiguous:
        # Overlapping words: each takes in the next pixel's red, which alpha then covers.
        words[:-1], pixels[-1, -1, :3] = np.ndarray(len(words) - 1, np.uint32, given, strides=3), given[-1, -1]
    else:
        for channel in range(3):
            pixels[..., channel] = given[..., channel]
    words |= 0xFF000000
    return pixels


_cache: FileCache[Texture, Image] = process.texture_cache

# Each is given an image's path just before it is read.
on_file_read: list[Callable[[str], None]] = []


def read_image_file(path: str) -> FileVersion:
    before = file_versions.last_read(path)
    for notify in on_file_read if before is None else ():
        notify(path)
    file = file_versions.current(path, image_files.MAX_FILE_BYTES)
    if on_file_read and before is not None and file is not before:
        try:  # a watched file is saved while the game runs, and so may be half written
            if svg_files.is_one(file.content):
                svg_files.root_of(file.content)
            else:
                image_files.decode(file.content, path)
        except AssetError:
            file_versions.revert_to(before)
            return before
    return file


def texture_of(file: FileVersion, filter: Filter, mipmaps: bool = False, recipe: Recipe | None = None) -> Texture:
    key = file, filter, mipmaps, recipe
    texture = _cache.textures.get(key)
    if texture is None:
        image = _cache.images.get((file, mipmaps, recipe))
        if image is None:
            image = _cache.images[file, mipmaps, recipe] = _image_of(file, mipmaps, recipe)
        texture = _cache.textures[key] = Texture(image, filter)
    _cache.keep(key, texture, 4 * texture.size[0] * texture.size[1], Texture.memory_budget)
    return texture


def _image_of(file: FileVersion, mipmaps: bool, recipe: Recipe | None) -> Image:
    arguments.warn_if_unit_range(image_files.brightest_float(file.content, file.path))
    if recipe is None and svg_files.is_one(file.content):
        recipe = Drawing(None)
    if recipe is None:
        return Image(image_files.read_size(file.content, file.path), mipmaps, file=file)
    with files.loading(Path(file.path)):
        pixels = recipe.pixels(file)
    return Image((pixels.shape[1], pixels.shape[0]), mipmaps, file=file, pixels=pixels, recipe=recipe)


def images_of(path: str) -> list[Image]:
    """Of every version of the file. A thread other than the game's may call this."""
    images = (reference() for reference in _cache.images.valuerefs())
    return [image for image in images if image and (file := image.file) and file.path == path]


def forget_file(image: ResourceInterface | None) -> None:
    """The renderer could not decode this image; loading its file again should say so again."""
    if isinstance(image, Image) and image.file is not None:
        _cache.forget(image.file)
