"""Arrays that are used as tables of rows: copying them quickly, and growing them."""

import functools
import math
import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

_WORTH_MAPPING = 1 << 18  # bytes


@functools.cache
def _item_of(size: int) -> np.dtype[Any]:
    return np.dtype(f"u{size}" if size <= 8 else f"V{size}")


def opaque(table: NDArray[Any]) -> NDArray[Any]:
    """View a contiguous table as one item a row, which numpy copies and gathers many times faster."""
    if table.ndim == 1:
        return table.view(_item_of(table.itemsize))
    return table.reshape(-1).view(_item_of(table.itemsize * table.shape[1]))


def blank_like(table: NDArray[Any], length: int) -> NDArray[Any]:
    """`length` rows of zeros. Many get pages of their own, resident once written and returned when freed."""
    shape = length, *table.shape[1:]
    if (size := math.prod(shape) * table.itemsize) < _WORTH_MAPPING:
        return np.zeros(shape, table.dtype)
    try:
        return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), table.dtype).reshape(shape)
    except OSError:
        raise MemoryError(f"there is no memory left for a table of {size:,} bytes") from None


def grown(table: NDArray[Any], needed: int, sparse: bool = False) -> NDArray[Any]:
    """The table itself if it has `needed` rows, else a longer copy that ends in zeros.

    Most rows of a `sparse` table are never written, and copying must not write them either.
    """
    if needed <= len(table):
        return table
    longer = blank_like(table, max(needed, 2 * len(table)))
    old = table.reshape(-1).view(np.uint8)
    np.copyto(longer.reshape(-1).view(np.uint8)[: len(old)], old, where=old != 0 if sparse else True)
    return longer
