"""Messages through the ring, announced and freed over the link as frames are."""

import multiprocessing
from functools import cached_property
from importlib import metadata
from multiprocessing.connection import Connection

from benchmarks.scenarios import arrays
from benchmarks.sides.channels import Channel
from shm.transport.link import TO_LOGIC, TO_RENDERER, Link
from shm.transport.ring import Ring, RingSpace, new_name

RING_SIZE = 8 << 20


class Reader:
    """Made in the producer and called in the consumer, so it connects on first use."""

    def __init__(self, name: str, connection: Connection) -> None:
        self.name, self.connection = name, connection
        self.spans_read = 0

    @cached_property
    def ends(self) -> tuple[Ring, Link]:
        return Ring.attach(self.name, RING_SIZE), Link(self.connection, TO_RENDERER)

    def __call__(self) -> bytes:
        ring, link = self.ends
        _, start, size, _ = link.receive()
        message = bytes(ring.span(start, size))
        self.spans_read += 1
        link.send("status", self.spans_read, 0, 0, {})
        return message


class Messages(Channel):
    version = metadata.version("tandem2d")

    def __init__(self, scenario: arrays.Messages) -> None:
        name = new_name()
        ours, theirs = multiprocessing.Pipe()
        self.ring, self.space = Ring.create(name, RING_SIZE), RingSpace(RING_SIZE)
        self.link = Link(ours, TO_LOGIC)
        super().__init__(scenario, self._write, Reader(name, theirs))
        theirs.close()

    def _write(self, message: bytes) -> None:
        while (start := self.space.claim(len(message))) is None:
            self.space.free(self.link.receive()[1])
        self.ring.span(start, len(message))[:] = message
        self.link.send("span", start, len(message), True)

    def close(self) -> None:
        super().close()
        self.ring.close()
