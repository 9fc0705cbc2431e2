"""What a trace may make a replay hold. Each figure is checked before the memory is taken.

The renderer has a limit of its own for what only it can foresee: see render_proc.pipeline.memory_limit.
"""

from collections.abc import Hashable

from shm.protocol import wire
from shm.protocol.errors import AssetError
from shm.protocol.rows import INDEX_MASK, MAX_ELEMENTS
from shm.protocol.wire import Frame

DEFAULT_MEGABYTES = 2048

# A frame exists this many times on its way: unpacked, encoded, gathered from the ring, and converted.
FRAME_COPIES = 4
# Upper estimates, in bytes. A byte of msgpack can unpack to an empty dict.
_RECORD, _PACKED_BYTE = 512, 80
_NODE, _ELEMENT, _RESOURCE_INDEX, _SHADER = 640, 96, 160, 2 << 20


class Limits:
    def __init__(self, megabytes: int) -> None:
        self.bytes = megabytes << 20
        self._start_over()

    def _start_over(self) -> None:
        self._held: dict[Hashable, int] = {}
        self._total = 0

    def require(self, size: int, what: str) -> None:
        if size > self.bytes:
            raise AssetError(f"{what} needs more than the limit of {self.bytes >> 20:,} MB; --max-memory raises it")

    def weigh_commands(self, data: memoryview) -> list[int]:
        """What each command of an encoded frame will take once it is unpacked."""
        weights, total = [], 0
        for kind, _, first, count, _ in wire.records(data):
            weight = _RECORD
            if kind == wire.BEGIN and count <= MAX_ELEMENTS:  # a migration may keep tables of its own
                self.require(count * _ELEMENT, "the scene")
            elif kind == wire.COMMAND:
                weight += first * _PACKED_BYTE
                weights.append(weight)
            total += weight
            self.require(total, "a frame")
        return weights

    def admit(self, frame: Frame, weights: list[int]) -> None:
        """Add up what the renderer keeps from this frame and those before."""
        if frame.fresh:
            self._start_over()
        self._grow("nodes", frame.node_slots * _NODE)
        self._grow("elements", frame.elements * _ELEMENT)
        for (name, resource, fields, _), weight in zip(frame.commands, weights, strict=True):
            index = resource & INDEX_MASK
            if name == "release":
                self._total -= self._held.pop(index, 0)
                continue
            self._grow(index, weight)
            self._grow("resources", index * _RESOURCE_INDEX)
            if name == "material":
                names = (tuple(each for each, _ in fields[part]) for part in ("textures", "uniforms"))
                self._grow((hash(fields["source"]), hash(tuple(names))), _SHADER)

    def _grow(self, part: Hashable, size: int) -> None:
        if (more := size - self._held.get(part, 0)) > 0:
            self._held[part], self._total = size, self._total + more
            self.require(self._total, "the scene")
