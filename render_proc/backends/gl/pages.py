"""Images on the GPU. Small ones share the layers of a page, so that they batch; the rest get a page each."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from render_proc.backends.gl.api import limit
from render_proc.backends.gl.atlas_packing import ShelfPacker, Spot
from render_proc.backends.gl.surface import Surface
from render_proc.pipeline.catalog import IMAGE_INDEX, Catalog
from render_proc.pipeline.memory_limit import MemoryLimit
from shm.protocol.errors import AssetError
from shm.protocol.tables import grown

PAGE_SIDE = 2048
PAGE_LAYERS = 16
LARGEST_SHARED = 1024


class _Place(NamedTuple):
    page: int
    spot: Spot | None  # on a shared page

    @property
    def corner(self) -> tuple[int, int, int]:
        """Its layer, and its bottom left there."""
        return (0, 0, 0) if self.spot is None else self.spot[:3]


class Pages:
    def __init__(self, catalog: Catalog, memory: MemoryLimit) -> None:
        self._catalog, self._memory = catalog, memory
        self.by_number: dict[int, Surface] = {}
        self._packers: dict[int, ShelfPacker] = {}
        self._places: dict[int, _Place] = {}
        self._numbers = itertools.count(1)
        self._placements = np.zeros((1, 8), np.float32)  # by image: what its regions' rows gain on their page
        self.regions = catalog.regions
        self.blank = Surface((1, 1), memory)  # for a sampler with nothing to read: Apple's driver complains otherwise

    def page_of(self, image: int) -> Surface:
        return self.by_number[self._places[image].page]

    def add(self, image: int, size: tuple[int, int], mipmaps: bool, is_target: bool) -> int:
        if max(size) > (largest := limit("TEXTURE_SIZE")):
            raise AssetError(f"too large for this GPU, which takes {largest} a side")
        if mipmaps or is_target or max(size) > LARGEST_SHARED:
            place = _Place(self._add_page(Surface(size, self._memory, mipmaps=mipmaps)), None)
        else:
            place = self._pack(size)
        self._places[image] = place
        (layer, x, y), (width, height) = place.corner, self.page_of(image).size
        self._placements = grown(self._placements, image + 1)
        self._placements[image] = x, y, 0, 0, layer - image, 0, 1 / width, 1 / height
        return place.page

    def _add_page(self, page: Surface) -> int:
        self.by_number[number := next(self._numbers)] = page
        return number

    def _pack(self, size: tuple[int, int]) -> _Place:
        for number, packer in self._packers.items():  # noqa: B007
            if spot := packer.take(*size):
                break
        else:
            number = self._add_page(Surface((PAGE_SIDE, PAGE_SIDE), self._memory))
            self._packers[number] = ShelfPacker(PAGE_SIDE, PAGE_LAYERS)
            spot = self._packers[number].take(*size)
        place, page = _Place(number, spot), self.by_number[number]
        if place.corner[0] >= page.layers:
            self.by_number[number] = Surface(page.size, self._memory, 2 * page.layers)
            self.by_number[number].copy_from(page, (0, 0, *page.size))
            page.close()
        return place

    def write(self, image: int, first_row: int, words: NDArray[np.uint32]) -> None:
        layer, x, y = self._places[image].corner
        self.page_of(image).write(layer, x, y + first_row, words)

    def release(self, image: int) -> None:
        number, spot = self._places.pop(image)
        if spot is not None:
            self._packers[number].give_back(spot)
            if not self._packers[number].is_empty or len(self._packers) == 1:
                return
            del self._packers[number]
        self.by_number.pop(number).close()

    def place_regions(self) -> None:
        """Bring `regions` up to date: the catalog's, with a rectangle on its page, its layer and a texel's size."""
        self.regions = self._catalog.regions.copy()
        self.regions[:, :8] += self._placements.take(self.regions[:, IMAGE_INDEX].astype(np.intp), 0, mode="clip")

    def close(self) -> None:
        for page in (self.blank, *self.by_number.values()):
            page.close()
