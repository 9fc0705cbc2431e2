"""A shadow copy: a table as it stood at the last step, and which of its rows the renderer has yet to receive."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shm.protocol.rows import POSES, ROW_TYPES
from shm.protocol.tables import grown, opaque
from shm.protocol.wire import Rows

_PROBES = 64
_LEAST_BORROWED_BYTES = 1 << 20
_MOST_BYTES_SENT_WHOLE = 1 << 12  # of a batch's column: finding which of its rows changed would take longer


def _differing(current: NDArray[Any], previous: NDArray[Any]) -> NDArray[np.bool_]:
    """Compare rows by their bits, so that NaN equals itself."""
    if current.itemsize <= 8:
        return np.asarray(current != previous)
    words = current.ravel().view(np.uint64) != previous.ravel().view(np.uint64)
    return np.asarray(words.view(f"u{current.itemsize // 8}") != 0)


def _mostly_differ(current: NDArray[Any], previous: NDArray[Any]) -> bool:
    """If most of a sample has changed, comparing the rest costs more than sending it."""
    stride = len(current) // _PROBES | 1
    return stride >= 32 and int(np.count_nonzero(_differing(current[::stride], previous[::stride]))) >= _PROBES // 2


class _BorrowedRows(NamedTuple):
    """Rows that a shadow has not copied: they lie in their owner's array until they are sent, then in the ring.

    A large column that changes at every step is then copied once a step and not twice.
    """

    first: int
    rows: NDArray[Any]
    is_sent: bool


class Shadow:
    """Written only while a frame is collected, so a frame that has to wait can keep pointing into it."""

    def __init__(self, table: int) -> None:
        self._table = table
        self.values = np.zeros(0, ROW_TYPES[table])
        self._rows = opaque(self.values)
        self._unsent = np.zeros(0, bool)
        self._low = self._high = 0
        self._borrowed: _BorrowedRows | None = None

    def reserve(self, rows: int) -> None:
        if rows > len(self.values):
            self.values, self._unsent = grown(self.values, rows), grown(self._unsent, rows)
            self._rows = opaque(self.values)

    def absorb(self, first: int, values: NDArray[Any], may_borrow: bool = False) -> bool:
        """Take the contiguous `values` as the rows from `first` on. Returns whether any of them is new.

        With `may_borrow`, they stay as they are until the frame is sent.
        """
        current = opaque(values)
        end = first + len(current)
        previous = self._rows[first:end]
        is_small = self._table != POSES and current.nbytes <= _MOST_BYTES_SENT_WHOLE and self._borrowed is None
        if is_small and current.tobytes() == previous.tobytes():
            return False
        if may_borrow and current.nbytes >= _LEAST_BORROWED_BYTES:
            borrowed = self._borrowed or _BorrowedRows(first, previous, True)
            if (borrowed.first, len(borrowed.rows)) == (first, len(current)) and _mostly_differ(current, borrowed.rows):
                self._borrowed = _BorrowedRows(first, current, False)
                return True
        self.copy_borrowed(first, end)
        if not is_small and not _mostly_differ(current, previous):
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
            low, high = indices.item(indices.argmin()), indices.item(indices.argmax()) + 1  # quicker than min
            self.copy_borrowed(low, high)
            self._rows[indices] = opaque(values)
            self._unsent[indices] = True
            self._widen(low, high)

    def copy_borrowed(self, low: int = 0, high: float = np.inf) -> None:
        """Copy in the borrowed rows, if any lie in this range."""
        if self._borrowed is not None:
            first, rows, is_sent = self._borrowed
            if first < high and low < first + len(rows):
                self._rows[first : first + len(rows)], self._borrowed = rows, None
                if not is_sent:
                    self.resend(first, first + len(rows))

    def borrowed(self) -> Rows | None:
        """Goes last in the frame, as `unsent` may span it. Rows that were not borrowed again are copied in here."""
        if self._borrowed is not None and self._borrowed.is_sent:
            self.copy_borrowed()
        return None if self._borrowed is None else Rows(self._table, self._borrowed.first, None, self._borrowed.rows)

    def resend(self, first: int, end: int) -> None:
        if first < end:
            self._unsent[first:end] = True
            self._widen(first, end)

    def _widen(self, low: int, high: int) -> None:
        if low < self._low or not self._high:
            self._low = low
        if high > self._high:
            self._high = high

    def unsent(self) -> Rows | None:
        if not self._high:
            return None
        low, high = self._low, self._high
        if 2 * np.count_nonzero(self._unsent[low:high]) > high - low:
            return Rows(self._table, low, None, self._rows[low:high])
        indices = self._unsent[low:high].nonzero()[0] + low
        return Rows(self._table, 0, indices.astype(np.uint32), self._rows.take(indices))

    def mark_sent(self, in_ring: Callable[[], list[Rows]] = list) -> None:
        """`in_ring` gives the frame's rows as they lie in the ring, or none if it did not go there whole."""
        if self._borrowed is not None:
            copies = [rows.values for rows in in_ring() if rows.table == self._table]
            self._borrowed = _BorrowedRows(
                self._borrowed.first, opaque(copies[-1]) if copies else self._borrowed.rows, True
            )
            if not copies:
                self.copy_borrowed()
        if self._high:
            self._unsent[self._low : self._high] = False
            self._low = self._high = 0
