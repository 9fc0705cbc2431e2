"""A simulation whose arithmetic outweighs its drawing."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmarks.scenarios.arrays import Bounce
from benchmarks.scenarios.base import scatter

ATTRACTORS = 64
#: Bodies. Any number of processes then do the same work on arrays of the same size, which stay in the cache.
AT_ONCE = 10_000


@dataclass(frozen=True)
class Attraction(Bounce):
    """Every body circles every one of some attractors. Positions are all of its state."""

    def mover(self, rows: slice = slice(None)) -> Callable[[np.ndarray], None]:
        attractors = scatter(ATTRACTORS, seed=2).tolist()

        def move(positions: np.ndarray) -> None:
            for first in range(0, len(positions), AT_ONCE):
                x, y = positions[first : first + AT_ONCE].T.copy()
                for centre_x, centre_y in attractors:
                    across, up = x - centre_x, y - centre_y
                    pull = 2000 / (across * across + up * up + 900) ** 1.5
                    x -= up * pull
                    y += across * pull
                positions[first : first + AT_ONCE] = np.column_stack([x, y])

        return move
