"""Image: the pixels behind textures, and which of them the renderer lacks."""

import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.file_versions import FileVersion
from logic_proc.resources.recipes import Recipe
from logic_proc.store.resource import Resource
from shm.assets import image_files
from shm.protocol.wire import Command

Box: TypeAlias = tuple[int, int, int, int]  # x, y, width and height, from the top left

_PATCH_OVERHEAD = 1024  # a patch takes about as long to send as this many more pixels would


class Image(Resource):
    """Its pixels come from a file, an array, or a node that draws into them.

    A target has `pixels` only on its way to a new renderer: what the last one had painted on it.
    """

    t2d_command = "image"

    def __init__(
        self,
        size: tuple[int, int],
        mipmaps: bool,
        *,
        file: FileVersion | None = None,
        pixels: NDArray[np.uint8] | None = None,
        target: Any = None,
        recipe: Recipe | None = None,
    ) -> None:
        self.size, self.mipmaps = size, bool(mipmaps)
        self.file, self.pixels, self.target = file, pixels, target
        self.recipe = recipe or Recipe()
        self._edits = self._edits_collected = self._patch_cost = 0
        self._unsent: dict[Box, int] = {}  # with the number of the last edit to each
        self._is_in_frame = self._is_shared = False  # either way, someone else may still read `pixels`
        self._opaque: NDArray[np.bool_] | None = None
        super().__init__()

    def t2d_fields(self) -> dict[str, Any]:
        return {
            "size": self.size,
            "mipmaps": self.mipmaps,
            "path": os.fsencode(self.file.path) if self.file and self.pixels is None else None,
            "target": 0 if self.target is None else self.target.t2d_slot,
        }

    def _definition(self) -> Command:
        blob = np.frombuffer(self.file.content, np.uint8) if self.file and self.pixels is None else self.pixels
        return Command("image", self.t2d_id, self.t2d_fields(), blob)

    def t2d_definition(self) -> Command:
        self._is_shared = True
        return self._definition()

    def t2d_commands(self, is_defined: bool) -> list[Command]:
        self._edits_collected = self._edits
        if not is_defined or self._whole in self._unsent or self.pixels is None:
            self._is_in_frame = True
            return [self._definition()]
        return [
            Command("patch", self.t2d_id, {"rect": (x, y, w, h)}, self.pixels[y : y + h, x : x + w].copy())
            for x, y, w, h in self._unsent
        ]

    def t2d_sent(self) -> None:
        self._is_in_frame = False
        self._unsent = {box: edit for box, edit in self._unsent.items() if edit > self._edits_collected}
        self._patch_cost = 0
        if self.target is not None:
            self.pixels = None

    @property
    def _whole(self) -> Box:
        return 0, 0, *self.size

    def decoded(self) -> NDArray[np.uint8]:
        if self.pixels is not None:
            return self.pixels
        assert self.file is not None
        return image_files.decode(self.file.content, self.file.path)

    def opaque(self) -> NDArray[np.bool_]:
        """Which pixels are at least half opaque: the same array until one is written. Logic never sees a target's."""
        if self._opaque is None:
            is_known = self.target is None
            self._opaque = self.decoded()[..., 3] >= 128 if is_known else np.broadcast_to(True, self.size[::-1])
        return self._opaque

    def write(self, x: int, y: int, pixels: NDArray[np.uint8]) -> None:
        """Takes `pixels` for its own. Only an image that has an array can have a part of it written."""
        height, width, _ = pixels.shape
        box = x, y, width, height
        if box == self._whole:
            self.pixels = pixels
        else:
            assert self.pixels is not None
            if self._is_in_frame or self._is_shared:
                self.pixels = self.pixels.copy()
            self.pixels[y : y + height, x : x + width] = pixels
        self._note_written(box)

    def _note_written(self, box: Box) -> None:
        _, _, width, height = box
        self._is_in_frame = self._is_shared = False
        self._edits += 1
        self._opaque = None
        self._patch_cost += 0 if box in self._unsent else width * height + _PATCH_OVERHEAD
        if self._patch_cost >= self.size[0] * self.size[1]:
            self._unsent, box = {}, self._whole
        self._unsent[box] = self._edits
        self.t2d_changed()

    def reload(self, pixels: NDArray[np.uint8]) -> None:
        """Its file has changed, and now holds these."""
        if self.file is not None:  # else `Texture.update` has replaced it meanwhile
            self.write(0, 0, pixels)
            self._is_shared = True  # with the file's other images
