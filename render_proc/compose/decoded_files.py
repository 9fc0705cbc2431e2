"""The latest files decoded, up to a budget of bytes. A listening renderer keeps them for its next client."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from shm.assets.file_stamps import Stamp, stamp_of

# File times are coarse, so a file that is younger than this could be saved again under the same stamp.
_SETTLED_NANOSECONDS = 2 * 10**9


class DecodedFiles:
    def __init__(self, budget: int = 0) -> None:
        self.budget, self._bytes = budget, 0
        self._kept: OrderedDict[str, tuple[Stamp, NDArray[np.uint32]]] = OrderedDict()  # oldest first
        self._lock = threading.Lock()  # the last client's decoder may still be at work

    def get(self, path: str, decode: Callable[[str], NDArray[np.uint32]]) -> NDArray[np.uint32]:
        stamp, now = stamp_of(path), time.time_ns()
        with self._lock:
            kept = self._kept.get(path)
        content = kept[1] if kept and kept[0] == stamp else decode(path)
        if stamp and now - stamp[0] > _SETTLED_NANOSECONDS and content.nbytes <= self.budget:
            self._keep(path, stamp, content)
        return content

    def _keep(self, path: str, stamp: Stamp, content: NDArray[np.uint32]) -> None:
        with self._lock:
            if replaced := self._kept.pop(path, None):
                self._bytes -= replaced[1].nbytes
            self._kept[path] = stamp, content
            self._bytes += content.nbytes
            while self._bytes > self.budget:
                self._bytes -= self._kept.popitem(last=False)[1][1].nbytes
