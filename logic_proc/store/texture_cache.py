"""Finds the loaded image files that still live, and keeps the most recent alive within a memory budget."""

import gc
import weakref
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeAlias, TypeVar

from logic_proc.base.file_versions import FileVersion

Key: TypeAlias = tuple[FileVersion, str, bool, Hashable]  # with the filter, mipmaps, and the recipe
PathKey: TypeAlias = tuple[str, str, bool, Hashable]
TextureT = TypeVar("TextureT")
ImageT = TypeVar("ImageT")


class FileCache(Generic[TextureT, ImageT]):
    def __init__(self) -> None:
        self.textures: weakref.WeakValueDictionary[Key, TextureT] = weakref.WeakValueDictionary()
        self.images: weakref.WeakValueDictionary[tuple[FileVersion, bool, Hashable], ImageT] = (
            weakref.WeakValueDictionary()
        )
        self._kept: OrderedDict[PathKey, tuple[TextureT, int]] = OrderedDict()  # oldest first, with their bytes
        self._kept_bytes = 0

    def keep(self, key: Key, texture: TextureT, size: int, budget: int) -> None:
        """Mark one of `textures` as just used. It takes the place of its file's earlier versions."""
        place = key[0].path, *key[1:]
        self._drop(place)
        self._kept[place] = texture, size
        self._kept_bytes += size
        while self._kept and self._kept_bytes > budget:
            self._drop(next(iter(self._kept)))

    def _drop(self, key: PathKey) -> None:
        if key in self._kept:
            self._kept_bytes -= self._kept.pop(key)[1]

    def forget(self, file: FileVersion) -> None:
        """Make the next load of this file give a new image."""
        for key in [key for key in self.textures if key[0] is file]:
            self._drop((file.path, *key[1:]))
            self.textures.pop(key, None)
        for image_key in [key for key in self.images if key[0] is file]:
            self.images.pop(image_key, None)

    def purge(self) -> None:
        self._kept.clear()
        self._kept_bytes = 0
        gc.collect()  # parents and children refer to each other, so a dropped subtree still holds textures
