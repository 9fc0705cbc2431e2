"""Runs of unequal length, laid end to end in one array."""

import numpy as np
from numpy.typing import NDArray


def spread(counts: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each member of runs of these lengths: which run it is in, and its place in that run."""
    runs = np.repeat(np.arange(len(counts)), counts)
    return runs, np.arange(len(runs)) - (counts.cumsum() - counts)[runs]


def least_of_each(runs: NDArray[np.intp], values: NDArray[np.float64]) -> NDArray[np.intp]:
    """The index of the least value in each run that occurs. Of equals, the first."""
    order = np.lexsort([values, runs])
    return order[np.diff(runs[order], prepend=-1) > 0]
