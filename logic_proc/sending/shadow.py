"""A table as it stood at the last step, and which of its rows the renderer has yet to receive."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shm.rows import ROW_TYPES, grown, opaque
from shm.wire import Rows

_PROBES = 64


def _differing(current: NDArray[Any], previous: NDArray[Any]) -> NDArray[np.bool_]:
    """Compare rows by their bits, so that NaN equals itself."""
    if current.itemsize <= 8:
        return np.asarray(current != previous)
    words = np.ascontiguousarray(current).view(np.uint64) != np.ascontiguousarray(previous).view(np.uint64)
    return np.asarray(words.view(f"u{current.itemsize // 8}") != 0)


class Shadow:
    """Written only while a frame is collected, so a frame that has to wait can keep pointing into it."""

    def __init__(self, table: int) -> None:
        self._table = table
        self.values = np.zeros(0, ROW_TYPES[table])
        self._rows = opaque(self.values)
        self._unsent = np.zeros(0, bool)
        self._low = self._high = 0

    def reserve(self, rows: int) -> None:
        if rows > len(self.values):
            self.values, self._unsent = grown(self.values, rows), grown(self._unsent, rows)
            self._rows = opaque(self.values)

    def absorb(self, first: int, values: NDArray[Any]) -> bool:
        """Take the contiguous `values` as the rows from `first` on. Returns whether any of them is new."""
        current = opaque(values)
        end = first + len(current)
        previous = self._rows[first:end]
        stride = len(current) // _PROBES | 1
        # When most of a sample has changed, comparing the rest costs more than sending it.
        if stride < 32 or np.count_nonzero(_differing(current[::stride], previous[::stride])) < _PROBES // 2:
            differing = _differing(current, previous)
            changes = np.count_nonzero(differing)
            if not changes:
                return False
            if changes < len(current) // 2:
                changed = differing.nonzero()[0]
                previous[changed] = current.take(changed)
                self._unsent[first:end][changed] = True
                self._widen(first + int(changed[0]), first + int(changed[-1]) + 1)
                return True
        previous[:] = current
        self.resend(first, end)
        return True

    def scatter(self, indices: NDArray[np.intp], values: NDArray[Any]) -> None:
        """Write the rows of many small batches at once."""
        if len(indices):
            self._rows[indices] = opaque(values)
            self._unsent[indices] = True
            self._widen(int(indices.min()), int(indices.max()) + 1)

    def resend(self, first: int, end: int) -> None:
        if first < end:
            self._unsent[first:end] = True
            self._widen(first, end)

    def _widen(self, low: int, high: int) -> None:
        self._low = min(self._low, low) if self._high else low
        self._high = max(self._high, high)

    def unsent(self) -> Rows | None:
        if not self._high:
            return None
        low, high = self._low, self._high
        if 2 * np.count_nonzero(self._unsent[low:high]) > high - low:
            return Rows(self._table, low, None, self._rows[low:high])
        indices = self._unsent[low:high].nonzero()[0] + low
        return Rows(self._table, 0, indices.astype(np.uint32), self._rows.take(indices))

    def mark_sent(self) -> None:
        if self._high:
            self._unsent[self._low : self._high] = False
            self._low = self._high = 0
