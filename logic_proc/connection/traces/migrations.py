"""Turning the frames of older trace versions into today's."""

import hashlib
from collections.abc import Callable
from typing import Any

from logic_proc.connection.traces.triangle_fills import TriangleFills
from shm.protocol import wire
from shm.protocol.wire import Frame

Decoder = Callable[[memoryview], Frame]

# By command: the fields that version 1 lacks, with the values that draw as it did.
_ADDED_SINCE_1: dict[str, dict[str, Any]] = {"group": {"view": None, "drift": None}, "material": {"effect": ""}}
# Version 1 holds Blur and ColorMatrix as GLSL. They are known by its SHA-256, and their number of passes.
_EFFECTS_IN_1 = {
    ("e144a8fb24c572da881fd6f2b88d9b7a3b29b93a18c8c8d650d43cdeb0035f4b", 2): "blur",
    ("e66204566e236e1f8fb5ece6373be0a8b44519218307f4123e91bb2b6c6b78a4", 1): "color_matrix",
}


def _name_effect(material: dict[str, Any]) -> None:
    digest = hashlib.sha256(material["source"].encode(errors="replace")).hexdigest()
    if effect := _EFFECTS_IN_1.get((digest, material["passes"])):
        material.update(effect=effect, source="", passes=1)


class Version1:
    """Decodes one trace's frames, in order from one that is fresh."""

    def __init__(self) -> None:
        self._fills = TriangleFills()

    def __call__(self, data: memoryview) -> Frame:
        frame = wire.decode(data, _ADDED_SINCE_1)
        for command in frame.commands:
            if command.name == "material":
                _name_effect(command.fields)
        self._fills.convert(frame)
        return frame


# For each version that was ever released, what makes a decoder for one of its traces.
DECODERS: dict[int, Callable[[], Decoder]] = {1: Version1, 2: lambda: wire.decode}
