"""Decodes image files on a thread of its own, so that a large one holds up no frame."""

import functools
import queue
import threading
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from render_proc.backends import pixels
from render_proc.compose.decoded_files import DecodedFiles
from shm.assets import image_files
from shm.protocol.errors import AssetError

Decoded: TypeAlias = tuple[Any, NDArray[np.uint32] | AssetError]


def _decode(name: str, file: bytes) -> NDArray[np.uint32]:
    return pixels.inward(image_files.decode(file, name))


class Decoder:
    def __init__(self, files: DecodedFiles) -> None:
        self._files = files
        self._requests: queue.SimpleQueue[tuple[Any, str, bytes, tuple[int, int]] | None] = queue.SimpleQueue()
        self._results: queue.Queue[Decoded] = queue.Queue(16)  # bounds the pixels that wait for upload
        self._closed = self._has_started = False

    def request(self, token: Any, path: str, file: bytes, size: tuple[int, int]) -> None:
        if not self._has_started:
            self._has_started = True
            threading.Thread(target=self._work, name="decoder", daemon=True).start()
        self._requests.put((token, path, file, size))

    def result(self, wait: bool) -> Decoded | None:
        """Every request has one, in order."""
        return self._results.get() if wait or not self._results.empty() else None

    def close(self) -> None:
        self._closed = True
        self._requests.put(None)
        while self.result(wait=False):
            pass

    def _work(self) -> None:
        while (request := self._requests.get()) and not self._closed:
            self._results.put((request[0], self._decoded(*request[1:])))
            del request  # or the file would be held until the next

    def _decoded(self, path: str, file: bytes, size: tuple[int, int]) -> NDArray[np.uint32] | AssetError:
        try:
            decoded = self._files.get(file, functools.partial(_decode, path))
        except AssetError as error:
            return error
        except Exception as error:  # such as MemoryError. Without its result, `sync` would wait for good
            return AssetError(f"{path}: cannot decode it: {error!r}")
        if decoded.shape[1::-1] != size:
            return AssetError(f"{path}: its pixels are not of the size that its header gives")
        return decoded
