"""Working space for kernels, kept from frame to frame."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shm.protocol.tables import blank_like


class Scratch:
    def __init__(self, dtype: Any, *row_shape: int) -> None:
        self._space = np.empty((0, *row_shape), dtype)

    def __call__(self, rows: int) -> NDArray[Any]:
        """At least `rows` rows of anything, valid until the next call."""
        if rows > len(self._space):
            self._space = blank_like(self._space, 2 * rows)
        return self._space
