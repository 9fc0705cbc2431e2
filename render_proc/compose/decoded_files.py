"""The latest files decoded, up to a budget of bytes. A renderer keeps them if it has other clients, or may get some."""

import hashlib
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray


class DecodedFiles:
    def __init__(self, budget: int = 0) -> None:
        self.budget, self._bytes = budget, 0
        self._kept: OrderedDict[bytes, NDArray[np.uint32]] = OrderedDict()  # by the file's digest, oldest first
        self._lock = threading.Lock()  # the last client's decoder may still be at work
        self._turns: weakref.WeakValueDictionary[bytes, threading.Lock] = weakref.WeakValueDictionary()  # by digest

    def get(self, file: bytes, decode: Callable[[bytes], NDArray[np.uint32]]) -> NDArray[np.uint32]:
        if not self.budget:
            return decode(file)
        digest = hashlib.sha256(file).digest()
        with self._lock:
            turn = self._turns.setdefault(digest, threading.Lock())
        with turn:  # clients that step together ask for a file at once
            with self._lock:
                kept = self._kept.get(digest)
            content = decode(file) if kept is None else kept
            if content.nbytes <= self.budget:
                self._keep(digest, content)
        return content

    def _keep(self, digest: bytes, content: NDArray[np.uint32]) -> None:
        with self._lock:
            self._bytes += 0 if self._kept.pop(digest, None) is not None else content.nbytes
            self._kept[digest] = content
            while self._bytes > self.budget:
                self._bytes -= self._kept.popitem(last=False)[1].nbytes
