"""Finds the loaded image files that still live, and keeps the most recent alive within a memory budget."""

import gc
import weakref
from collections import OrderedDict
from typing import Generic, TypeAlias, TypeVar

Key: TypeAlias = tuple[str, str, bool]  # path, filter, mipmaps
TextureT = TypeVar("TextureT")
ImageT = TypeVar("ImageT")


class FileCache(Generic[TextureT, ImageT]):
    def __init__(self) -> None:
        self.textures: weakref.WeakValueDictionary[Key, TextureT] = weakref.WeakValueDictionary()
        self.images: weakref.WeakValueDictionary[tuple[str, bool], ImageT] = weakref.WeakValueDictionary()
        self.unchecked: dict[str, tuple[int, int]] = {}  # the sizes that an earlier Director knew
        self._kept: OrderedDict[Key, tuple[TextureT, int]] = OrderedDict()  # oldest first, with their bytes
        self._kept_bytes = 0

    def keep(self, key: Key, size: int, budget: int) -> None:
        """Mark one of `textures` as just used."""
        self._drop(key)
        self._kept[key] = self.textures[key], size
        self._kept_bytes += size
        while self._kept and self._kept_bytes > budget:
            self._drop(next(iter(self._kept)))

    def _drop(self, key: Key) -> None:
        if key in self._kept:
            self._kept_bytes -= self._kept.pop(key)[1]

    def forget(self, path: str) -> None:
        """Make the next load of this path read the file again."""
        for key in [key for key in self.textures if key[0] == path]:
            self._drop(key)
            self.textures.pop(key, None)
        for mipmaps in (False, True):
            self.images.pop((path, mipmaps), None)

    def purge(self) -> None:
        self._kept.clear()
        self._kept_bytes = 0
        gc.collect()  # parents and children refer to each other, so a dropped subtree still holds textures
