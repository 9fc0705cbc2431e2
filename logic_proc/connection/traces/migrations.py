"""Turning the frames of older trace versions into today's."""

from collections.abc import Callable
from typing import Any

from shm.protocol import wire
from shm.protocol.wire import Frame

Decoder = Callable[[memoryview], Frame]

# By command: the fields that version 1 lacks, with the values that draw as it did.
_ADDED_SINCE_1: dict[str, dict[str, Any]] = {}


class Version1:
    """Decodes one trace's frames, in order from one that is fresh."""

    def __call__(self, data: memoryview) -> Frame:
        return wire.decode(data, _ADDED_SINCE_1)


# For each version that was ever released, what makes a decoder for one of its traces.
DECODERS: dict[int, Callable[[], Decoder]] = {1: Version1, 2: lambda: wire.decode}
