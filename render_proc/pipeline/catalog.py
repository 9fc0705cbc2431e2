"""The resources that logic has defined, by the index part of their ids."""

import ctypes
from typing import Any

import numpy as np

from render_proc.kernels.declare import Bytes, FloatRows, Ints, Words, struct
from shm.protocol.errors import ProtocolError
from shm.protocol.rows import INDEX_MASK
from shm.protocol.tables import grown
from shm.protocol.wire import Command

IMAGE, REGION, MATERIAL, GROUP_SETTINGS, CUSTOM_CALL = range(1, 6)
_KINDS = {
    "image": IMAGE,
    "region": REGION,
    "material": MATERIAL,
    "group": GROUP_SETTINGS,
    "custom": CUSTOM_CALL,
}

# A row of `regions`: the rectangle in its image, y up; that image's index, the flags, and two spare columns;
# the picture's offset in its untrimmed size, and that size.
LEFT, BOTTOM, WIDTH, HEIGHT, IMAGE_INDEX, FLAGS = range(6)
OFFSET_X, OFFSET_Y, SIZE_X, SIZE_Y = range(8, 12)
NEAREST, TURNED, LOADED = 1, 2, 4


@struct
class Catalog(ctypes.Structure):
    ids: Words
    kinds: Bytes
    regions: FloatRows
    region_pages: Ints

    def __init__(self) -> None:
        self.ids = np.zeros(1, np.uint32)
        self.kinds = np.zeros(1, np.uint8)
        self.regions = np.zeros((1, 12), np.float32)
        self.region_pages = np.zeros(1, np.int32)  # 0 is no page
        self.regions_changed = True
        self.groups_defined = 0
        self.fields: dict[int, dict[str, Any]] = {}
        self.changed: set[int] = set()  # since the targets were last brought up to date

    def index_of(self, resource_id: int, kind: int | None = None) -> int:
        index = resource_id & INDEX_MASK
        if index not in self.fields or int(self.ids[index]) != resource_id or kind not in (None, self.kinds[index]):
            raise ProtocolError(f"malformed frame: there is no such resource as {resource_id}")
        return index

    def get(self, index: int, kind: int) -> dict[str, Any] | None:
        """A resource's fields; None if a row still names what has been released."""
        return self.fields.get(index) if self.kinds[index] == kind else None

    def define(self, command: Command) -> int:
        name, resource_id, fields, _ = command
        index = resource_id & INDEX_MASK
        if not (index and 0 < resource_id < 1 << 32):
            raise ProtocolError(f"malformed frame: {resource_id} is not a resource id")
        if index in self.fields:
            self.index_of(resource_id, _KINDS[name])
        if name == "region":
            fields["needs"] = [self.index_of(fields["image"], IMAGE)]
        elif name == "material":
            fields["needs"] = [self.index_of(region, REGION) for _, region in fields["textures"]]
        elif name == "group":
            self.groups_defined += 1
            fields["needs"] = [self.index_of(material, MATERIAL) for material in fields["materials"]]
        self.ids, self.kinds = grown(self.ids, index + 1), grown(self.kinds, index + 1)
        self.regions, self.region_pages = grown(self.regions, index + 1), grown(self.region_pages, index + 1)
        self.ids[index], self.kinds[index], self.fields[index] = resource_id, _KINDS[name], fields
        self.changed.add(index)
        return index

    def release(self, index: int) -> None:
        del self.fields[index]
        self.ids[index] = self.kinds[index] = self.regions[index] = self.region_pages[index] = 0

    def passes_of(self, group: dict[str, Any]) -> list[tuple[int, int]]:
        """The passes that a group's materials make in turn, each as a material's index and its `pass_index`."""
        return [
            (index, number)
            for index in group.get("needs", ())
            for number in range((self.get(index, MATERIAL) or {}).get("passes", 0))
        ]

    def with_all_they_need(self, indices: list[int]) -> set[int]:
        found: set[int] = set()
        while indices:
            index = indices.pop()
            if index in self.fields and index not in found:
                found.add(index)
                indices += self.fields[index].get("needs", ())
        return found
