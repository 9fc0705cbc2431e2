"""The living particles: a contiguous column for each quantity, with no gaps and in no order."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shm.protocol.tables import grown

Columns: TypeAlias = dict[str, NDArray[Any]]


class ParticleTable:
    """A column exists only once some particle has needed it, so an effect pays for what it uses."""

    def __init__(self, columns: Columns | None = None) -> None:
        self._columns: Columns = columns if columns and len(columns.get("age", ())) else {}
        self.count = len(self._columns.get("age", ()))
        self._jumps = np.zeros(self.count, np.uint8)

    def columns(self) -> Columns:
        return {name: self[name] for name in self._columns}

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name][: self.count]

    @property
    def jumps(self) -> NDArray[np.uint8]:
        """Changes for a row when another particle takes it, so that the renderer does not blend the two."""
        return self._jumps[: self.count]

    def clear(self) -> None:
        self.count, self._columns = 0, {}

    def replace(self, dead: NDArray[np.intp], born: Columns) -> None:
        """The newborn take the places of the `dead` (in rising order), and the last rows fill any that are left.

        So the work follows the number of births and deaths, not of particles. What `born` lacks is zero.
        """
        births = len(born["age"]) if born else 0
        count = self.count + births - len(dead)
        if not count:
            self._columns = {}
        elif not self.count:
            self._columns, self._jumps = dict(born), grown(self._jumps, count)
            self._jumps[:count] += 1
        elif births:
            places = np.concatenate([dead[:births], np.arange(self.count, count)])
            self._jumps = grown(self._jumps, count)
            self._jumps[places] += 1
            for name in born.keys() - self._columns.keys():
                self._columns[name] = np.zeros(self.count, born[name].dtype)
            for name, column in self._columns.items():
                column = self._columns[name] = grown(column, count)
                column[places] = born.get(name, 0)
        if 0 < count < self.count:
            gaps = dead[births:]
            inner = gaps.searchsorted(count)
            lives = np.ones(self.count - count, bool)
            lives[gaps[inner:] - count] = False
            movers = lives.nonzero()[0] + count
            self._jumps[gaps[:inner]] += 1
            for column in self._columns.values():
                column[gaps[:inner]] = column.take(movers)
        self.count = count
