"""Holds equal arrays of pixels once, however many clients have them. One that is shared is read-only."""

import weakref
from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

_latest: weakref.WeakValueDictionary[Hashable, NDArray[np.uint32]] = weakref.WeakValueDictionary()


def held_once(key: Hashable, words: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """`words`, or another client's array under the same `key` if that is equal."""
    twin = _latest.get(key)
    if twin is None or twin is words or not np.array_equal(twin, words):
        _latest[key] = twin = words
    else:
        twin.flags.writeable = False
    return twin


def writable(words: NDArray[np.uint32]) -> NDArray[np.uint32]:
    return words if words.flags.writeable else words.copy()
