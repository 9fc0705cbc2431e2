"""The elements of a path or a fill, with as much precision as its points need."""

import numpy as np
from numpy.typing import ArrayLike

from logic_proc.base.outlines import Points
from shm.protocol import rows

# Within this many times a length of the origin, float32 is right to 1/4096 of that length.
FLOAT32_RANGE = 4096


def path_elements(points: Points, width: float, in_pixels: bool = False) -> dict[int, ArrayLike]:
    """A width `in_pixels` tells nothing of how fine the points are, so they keep all their precision."""
    return _split(points, None, 0 if in_pixels else width)


def fill_elements(starts: Points, ends: Points) -> dict[int, ArrayLike]:
    return _split(starts, ends, np.abs(ends - starts).sum(axis=1).min(initial=1))


def _split(starts: Points, ends: Points | None, finest_detail: float) -> dict[int, ArrayLike]:
    columns: dict[int, ArrayLike] = {rows.POSITIONS: starts} | ({} if ends is None else {rows.SCALES: ends})
    if np.fmax.reduce(np.abs(starts), axis=None, initial=0) > FLOAT32_RANGE * min(finest_detail, 1):
        exact = np.hstack([starts, np.zeros_like(starts) if ends is None else ends])
        with np.errstate(over="ignore", invalid="ignore"):
            rounded = exact.astype(np.float32)
            columns = {name: rounded[:, 2 * at : 2 * at + 2] for at, name in enumerate(columns)}
            columns[rows.RESIDUES] = exact - rounded
    return columns
