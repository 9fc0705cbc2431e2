"""Recipes: how logic makes an image from a file, where the renderer's plain decoding would not do."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.file_versions import FileVersion
from shm.assets import image_files


@dataclass(frozen=True)
class Recipe:
    """Decodes as the renderer does. Equal recipes give equal pixels, so they are keys of the cache."""

    def pixels(self, file: FileVersion) -> NDArray[np.uint8]:
        return image_files.decode(file.content, file.path)

    def suits(self, file: FileVersion) -> bool:
        """Whether this version of the file can take the place of the one that the recipe was made for."""
        return True


@dataclass(frozen=True)
class Unconverted(Recipe):
    def pixels(self, file: FileVersion) -> NDArray[np.uint8]:
        return image_files.decode(file.content, file.path, convert_colors=False)
