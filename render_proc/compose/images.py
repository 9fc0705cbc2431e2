"""Images and their regions: checking them, and getting their pixels to the back end between frames."""

import os
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render_proc.backends import pixels
from render_proc.backends.interface import Backend, Failures
from render_proc.backends.twins import held_once, writable
from render_proc.compose.decoded_files import DecodedFiles
from render_proc.compose.decoder import Decoder
from render_proc.pipeline import catalog as layout
from render_proc.pipeline.catalog import Catalog
from shm.assets import image_files
from shm.protocol.errors import AssetError, ProtocolError
from shm.protocol.wire import PALETTE_BYTES

# Files are uploaded in strips, for about this long between two frames.
_STRIP_BYTES = 1 << 20
_UPLOAD_SECONDS = 0.003


@dataclass(eq=False)
class Image:
    index: int
    size: tuple[int, int]
    target: int
    mipmaps: bool
    page: int = 0  # 0 while the back end does not hold it
    loaded: bool = False
    awaits_file: bool = False
    is_restored: bool = False  # a target that came with this frame's drawing already on it
    is_primed: bool = False  # a target that has been given pixels to go on painting over
    words: NDArray[np.uint32] | None = None  # an array's pixels: back ends take whole rows, which patches are not
    regions: set[int] = field(default_factory=set)


class Images:
    def __init__(self, catalog: Catalog, backend: Backend, failures: Failures, files: DecodedFiles) -> None:
        self._catalog, self._backend, self._failures = catalog, backend, failures
        self.by_index: dict[int, Image] = {}
        self.targets: dict[int, Image] = {}
        self._decoder = Decoder(files)
        self._arrays: dict[Image, NDArray[np.uint32]] = {}  # only the last of several updates is uploaded
        self._patched_rows: dict[Image, NDArray[np.bool_]] = {}
        self._uploading: tuple[Image, NDArray[np.uint32], int] | None = None
        self.files_loading = 0

    def define(self, index: int, fields: dict[str, Any], blob: NDArray[np.uint8] | None) -> None:
        width, height = size = fields["size"][0], fields["size"][1]
        path, image = fields["path"], self.by_index.get(index)
        is_raw = path is None and (blob is not None or not fields["target"])
        is_indexed = blob is not None and len(blob) == PALETTE_BYTES + 2 * width * height < 4 * width * height
        is_indexed &= not fields["target"]
        if (
            not (0 < min(size) <= max(size) <= image_files.MAX_SIDE and width * height <= image_files.MAX_PIXELS)
            or (is_raw and (blob is None or len(blob) != 4 * width * height) and not is_indexed)
            or (path is not None and (blob is None or fields["target"]))
            or (image is not None and (image.size, image.target) != (size, fields["target"]))
        ):
            raise ProtocolError(f"malformed frame: an image's size does not fit its pixels: {fields}")
        if image is None:
            image = self.by_index[index] = Image(index, size, fields["target"], fields["mipmaps"])
            self._add_to_backend(image)
        image.awaits_file = bool(image.page) and path is not None
        if not image.page:
            return
        if image.target:
            self.targets[index], image.loaded, image.is_restored = image, True, blob is not None
            if blob is not None:
                self._arrays[image] = pixels.inward(blob.reshape(height, width, 4))
        elif blob is not None and path is not None:
            self.files_loading, image.words = self.files_loading + 1, None
            self._decoder.request(image, os.fsdecode(path), blob.tobytes(), size)
        elif blob is not None:
            self._failures.pop(index, None)
            words = pixels.from_palette(blob, size) if is_indexed else pixels.inward(blob.reshape(height, width, 4))
            self._arrays[image] = image.words = words  # frees the last ones
            self._arrays[image] = image.words = held_once(("array", index), image.words)

    def patch(self, index: int, rect: list[int], blob: NDArray[np.uint8] | None) -> None:
        image, (x, y, width, height) = self.by_index[index], rect
        if not image.page:
            return
        is_inside = 0 <= x < x + width <= image.size[0] and 0 <= y < y + height <= image.size[1]
        if image.target and blob is not None and (*rect, len(blob)) == (0, 0, *image.size, 4 * width * height):
            self._arrays[image], image.is_primed = pixels.inward(blob.reshape(height, width, 4)), True
            return
        if image.words is None or blob is None or not is_inside or len(blob) != 4 * width * height:
            raise ProtocolError(f"malformed frame: a patch does not fit its image: {rect}")
        bottom, image.words = image.size[1] - y - height, writable(image.words)
        image.words[bottom : bottom + height, x : x + width] = pixels.inward(blob.reshape(height, width, 4))
        self._patched_rows.setdefault(image, np.zeros(image.size[1], bool))[bottom : bottom + height] = True

    def _add_to_backend(self, image: Image) -> None:
        try:
            image.page = self._backend.add_image(image.index, image.size, image.mipmaps, bool(image.target))
        except AssetError as error:
            name = os.fsdecode(self._catalog.fields[image.index]["path"] or "an image")
            image.page, self._failures[image.index] = 0, AssetError(f"{name}: {error}")

    def define_region(self, index: int, fields: dict[str, Any]) -> None:
        image, (x, y, width, height) = self.by_index[fields["needs"][0]], fields["rect"]
        if not (0 <= x <= x + width <= image.size[0] and 0 <= y <= y + height <= image.size[1]):
            raise ProtocolError(f"malformed frame: a region lies outside its image: {fields}")
        image.regions.add(index)
        flags = layout.NEAREST * fields["nearest"] | layout.TURNED * fields["turned"] | layout.LOADED * image.loaded
        self._catalog.regions[index] = (
            *(x, image.size[1] - y - height, width, height),
            *(image.index, flags, 0, 0),
            *fields["offset"],
            *fields["size"],
        )
        self._catalog.region_pages[index] = image.page
        self._catalog.regions_changed = True

    def release_region(self, index: int, fields: dict[str, Any]) -> None:
        if image := self.by_index.get(fields["needs"][0]):
            image.regions.discard(index)

    def move_to(self, backend: Backend) -> None:
        """Hand every image, as it is now, to another back end."""
        self.upload_files(wait=True)
        self.upload_arrays()
        old, self._backend = self._backend, backend
        for image in self.by_index.values():
            self._add_to_backend(image)
            self._catalog.region_pages[list(image.regions)] = image.page
            if not image.page:
                self.targets.pop(image.index, None)
            elif image.loaded:
                content = np.empty((*image.size[::-1], 4), np.uint8)
                old.target_surface(image.index).read(content.reshape(-1))
                backend.write_image(image.index, 0, pixels.inward(content))
                backend.finish_image(image.index)
            old.release_image(image.index)
        self._catalog.regions_changed = True

    def release(self, index: int) -> None:
        image = self.by_index.pop(index)
        # A damaged frame may leave a region that outlives its image.
        self._catalog.regions[list(image.regions), layout.FLAGS] = 0
        image.awaits_file = False
        self.targets.pop(index, None)
        self._arrays.pop(image, None)
        self._patched_rows.pop(image, None)
        if image.page:
            self._backend.release_image(index)

    def upload_arrays(self) -> None:
        while self._arrays:
            image, content = self._arrays.popitem()
            self._backend.write_image(image.index, 0, content)
            self._finish(image)
        while self._patched_rows:
            image, rows = self._patched_rows.popitem()
            if image.words is not None:
                for start, end in np.flatnonzero(np.diff(rows, prepend=False, append=False)).reshape(-1, 2).tolist():
                    self._backend.write_image(image.index, start, image.words[start:end])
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

    def _upload_strip(self, image: Image, content: NDArray[np.uint32], start: int) -> None:
        end = start + max(1, _STRIP_BYTES // content[0].nbytes)
        self._uploading = image, content, end
        if image.awaits_file:  # else it has been released or replaced meanwhile
            self._backend.write_image(image.index, start, content[start:end])
            if end < len(content):
                return
            self._finish(image)
        self._uploading = None
        self.files_loading -= 1

    def _finish(self, image: Image) -> None:
        self._backend.finish_image(image.index)
        self._catalog.changed.add(image.index)
        if not image.loaded:
            image.loaded = self._catalog.regions_changed = True
            self._catalog.regions[list(image.regions), layout.FLAGS] += layout.LOADED

    def close(self) -> None:
        self._decoder.close()
