"""Images on the GPU. Small ones share the layers of a page, so that they batch; the rest get a page each."""

import itertools
import os
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render_proc.backends import pixels
from render_proc.backends.gl.api import limit
from render_proc.backends.gl.surface import Surface
from render_proc.compose.atlas_packing import Shelves, Spot
from render_proc.compose.decoder import Decoder
from render_proc.pipeline import catalog as layout
from render_proc.pipeline.catalog import Catalog
from shm.assets import image_files
from shm.protocol.errors import AssetError, ProtocolError, Tandem2dError

PAGE_SIDE = 2048
PAGE_LAYERS = 16
LARGEST_SHARED = 1024

# Files are uploaded in strips, for about this long between two frames.
_STRIP_BYTES = 1 << 20
_UPLOAD_SECONDS = 0.003


@dataclass(eq=False)
class Image:
    index: int
    size: tuple[int, int]
    target: int
    page: int = 0
    spot: Spot | None = None
    loaded: bool = False
    awaits_file: bool = False
    regions: set[int] = field(default_factory=set)

    @property
    def corner(self) -> tuple[int, int, int]:
        """Its layer, and its bottom left there."""
        return (0, 0, 0) if self.spot is None else self.spot[:3]


class Images:
    def __init__(self, catalog: Catalog, failures: dict[int, Tandem2dError]) -> None:
        self._catalog, self._failures = catalog, failures
        self.by_index: dict[int, Image] = {}
        self.targets: dict[int, Image] = {}
        self.pages: dict[int, Surface] = {}
        self._shelves: dict[int, Shelves] = {}
        self._page_numbers = itertools.count(1)
        self.blank = Surface((1, 1))  # for a sampler with nothing to read: Apple's driver complains of an empty unit
        self._decoder = Decoder()
        self._arrays: dict[Image, NDArray[np.uint8]] = {}  # only the last of several updates is uploaded
        self._uploading: tuple[Image, NDArray[np.uint8], int] | None = None
        self.files_loading = 0

    def define(self, index: int, fields: dict[str, Any], blob: NDArray[np.uint8] | None) -> None:
        width, height = size = fields["size"][0], fields["size"][1]
        path, image = fields["path"], self.by_index.get(index)
        needs_blob = path is None and not fields["target"]
        if (
            not (0 < min(size) <= max(size) <= image_files.MAX_SIDE and width * height <= image_files.MAX_PIXELS)
            or (0 if blob is None else len(blob)) != 4 * width * height * needs_blob
            or (image is not None and (image.size, image.target) != (size, fields["target"]))
        ):
            raise ProtocolError(f"malformed frame: an image's size does not fit its pixels: {fields}")
        if image is None:
            image = self.by_index[index] = Image(index, size, fields["target"])
            if max(size) > (largest := limit("TEXTURE_SIZE")):
                name = "an image" if path is None else os.fsdecode(path)
                self._failures[index] = AssetError(f"{name}: too large for this GPU, which takes {largest} a side")
            else:
                self._place(image, fields["mipmaps"])
        image.awaits_file = bool(image.page) and path is not None
        if image.awaits_file:
            self.files_loading += 1
            self._decoder.request(image, os.fsdecode(path), size)
        elif image.page and blob is not None:
            self._failures.pop(index, None)
            self._arrays[image] = pixels.inward(blob.reshape(height, width, 4))
        elif image.page:
            self.targets[index], image.loaded = image, True

    def define_region(self, index: int, fields: dict[str, Any]) -> None:
        image, (x, y, width, height) = self.by_index[fields["needs"][0]], fields["rect"]
        if not (0 <= x <= x + width <= image.size[0] and 0 <= y <= y + height <= image.size[1]):
            raise ProtocolError(f"malformed frame: a region lies outside its image: {fields}")
        image.regions.add(index)
        layer, left, bottom = image.corner
        page_width, page_height = self.pages[image.page].size if image.page else image.size
        flags = layout.NEAREST * fields["nearest"] | layout.TURNED * fields["turned"] | layout.LOADED * image.loaded
        self._catalog.regions[index] = (
            *(left + x, bottom + image.size[1] - y - height, width, height),
            *(layer, flags, 1 / page_width, 1 / page_height),
            *fields["offset"],
            *fields["size"],
        )
        self._catalog.region_pages[index] = image.page
        self._catalog.regions_changed = True

    def release_region(self, index: int, fields: dict[str, Any]) -> None:
        if image := self.by_index.get(fields["needs"][0]):
            image.regions.discard(index)

    def release(self, index: int) -> None:
        image = self.by_index.pop(index)
        image.awaits_file = False
        self.targets.pop(index, None)
        self._arrays.pop(image, None)
        if image.spot is not None:
            self._shelves[image.page].give_back(image.spot)
            if not self._shelves[image.page].is_empty or len(self._shelves) == 1:
                return
            del self._shelves[image.page]
        if image.page:
            self.pages.pop(image.page).close()

    def _place(self, image: Image, mipmaps: bool) -> None:
        if mipmaps or image.target or max(image.size) > LARGEST_SHARED:
            image.page = next(self._page_numbers)
            self.pages[image.page] = Surface(image.size, mipmaps=mipmaps)
            return
        for image.page, shelves in self._shelves.items():
            if spot := shelves.take(*image.size):
                break
        else:
            image.page = next(self._page_numbers)
            self.pages[image.page] = Surface((PAGE_SIDE, PAGE_SIDE))
            self._shelves[image.page] = Shelves(PAGE_SIDE, PAGE_LAYERS)
            spot = self._shelves[image.page].take(*image.size)
        image.spot, page = spot, self.pages[image.page]
        if image.corner[0] >= page.layers:
            self.pages[image.page] = Surface(page.size, 2 * page.layers)
            self.pages[image.page].copy_from(page, (0, 0, *page.size))
            page.close()

    def upload_arrays(self) -> None:
        while self._arrays:
            image, content = self._arrays.popitem()
            self.pages[image.page].write(*image.corner, content)
            self._finish(image)

    def upload_files(self, wait: bool) -> bool:
        """Upload for a moment what has been decoded, or with `wait` everything. Returns whether any finished."""
        before, deadline = self.files_loading, perf_counter() + _UPLOAD_SECONDS
        while self.files_loading and (wait or perf_counter() < deadline):
            if self._uploading is not None:
                self._upload_strip(*self._uploading)
            elif (result := self._decoder.result(wait)) is None:
                break
            elif isinstance(result[1], AssetError):
                self.files_loading -= 1
                if result[0].awaits_file:
                    self._failures[result[0].index] = result[1]
            else:
                self._uploading = result[0], result[1], 0
        return self.files_loading < before

    def _upload_strip(self, image: Image, content: NDArray[np.uint8], start: int) -> None:
        end = start + max(1, _STRIP_BYTES // content[0].nbytes)
        self._uploading = image, content, end
        if image.awaits_file:  # else it has been released or replaced meanwhile
            layer, x, y = image.corner
            self.pages[image.page].write(layer, x, y + start, content[start:end])
            if end < len(content):
                return
            self._finish(image)
        self._uploading = None
        self.files_loading -= 1

    def _finish(self, image: Image) -> None:
        self.pages[image.page].refresh_mipmaps()
        self._catalog.changed.add(image.index)
        if not image.loaded:
            image.loaded = self._catalog.regions_changed = True
            self._catalog.regions[list(image.regions), layout.FLAGS] += layout.LOADED

    def close(self) -> None:
        self._decoder.close()
        for page in (self.blank, *self.pages.values()):
            page.close()
