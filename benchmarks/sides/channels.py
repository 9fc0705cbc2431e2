"""Messages to another process, through the standard library's channels."""

import multiprocessing
import platform
import zlib
from collections.abc import Callable
from multiprocessing.connection import Connection

from benchmarks.scenarios import arrays
from benchmarks.sides.base import Side

#: Far shorter than any message. It asks the consumer what it has received.
REPORT = b"?"


def consume(receive: Callable[[], bytes], replies: Connection) -> None:
    received, last = 0, b""
    while True:
        message = receive()
        if len(message) == len(REPORT):
            replies.send({"received": received, "checksum": zlib.crc32(last)})
        else:
            received, last = received + 1, message


class Channel(Side):
    """A frame is one message. `receive` is pickled, and called in the consumer."""

    version = platform.python_version()

    def __init__(
        self, scenario: arrays.Messages, send: Callable[[bytes], object], receive: Callable[[], bytes]
    ) -> None:
        self.message, self.send = scenario.message(), send
        self.replies, theirs = multiprocessing.Pipe(duplex=False)
        self.consumer = multiprocessing.Process(target=consume, args=(receive, theirs), daemon=True)
        self.consumer.start()
        theirs.close()

    def frame(self, index: int) -> None:
        self.send(self.message)

    def finish(self) -> None:
        self.send(REPORT)
        self.report = self.replies.recv()

    def counters(self) -> dict[str, float]:
        return self.report

    def close(self) -> None:
        self.consumer.terminate()
        self.consumer.join()


class Pipe(Channel):
    def __init__(self, scenario: arrays.Messages) -> None:
        # Duplex is a socket pair, which is faster than the one-way pipe and its smaller buffer.
        ours, theirs = multiprocessing.Pipe()
        super().__init__(scenario, ours.send_bytes, theirs.recv_bytes)


class Queue(Channel):
    def __init__(self, scenario: arrays.Messages) -> None:
        queue = multiprocessing.Queue(maxsize=8)
        super().__init__(scenario, queue.put, queue.get)
