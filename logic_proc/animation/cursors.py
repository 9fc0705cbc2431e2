"""Cursors: the playback position of every running tween and timer. One array a column, oldest first."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logic_proc.animation.tracks import LANES, segments

Indices: TypeAlias = NDArray[np.intp]
Selection: TypeAlias = Indices | slice

NEW_CURSOR = np.dtype([(name, float) for name in ("serial", "slot", "segment", "laps", "elapsed", "wait")])


class Cursors:
    def __init__(self) -> None:
        self.count = 0
        self.serial = np.zeros(0, np.int64)  # rises, so a cursor is found by bisection however they have moved
        self.slot, self.segment = np.zeros(0, np.intp), np.zeros(0, np.intp)
        self.laps, self.elapsed, self.duration = np.zeros(0), np.zeros(0), np.zeros(0)
        self.progress = np.zeros(0)  # eased, and as last applied
        self.origin, self.goal = np.zeros((LANES, 0)), np.zeros((LANES, 0))
        self.channel, self.ease = np.zeros(0, np.uint32), np.zeros(0, np.uint8)
        self.alive, self.running = np.zeros(0, bool), np.zeros(0, bool)
        self.fresh = np.zeros(0, bool)  # has yet to apply its segment for the first time

    def _columns(self) -> dict[str, NDArray[Any]]:
        return {name: column for name, column in vars(self).items() if name != "count"}

    def append(self, new: NDArray[Any]) -> slice:
        added = slice(self.count, self.count + len(new))
        if added.stop > len(self.serial):
            self._move(slice(self.count), self.count, 2 * added.stop)
        self.count = added.stop
        for name in ("serial", "slot", "laps", "elapsed"):
            getattr(self, name)[added] = new[name]
        self.alive[added] = True
        self.enter(added, new["segment"].astype(np.intp))
        self.duration[added] += new["wait"]
        return added

    def enter(self, at: Selection, rows: Indices) -> None:
        entered = segments.rows.take(rows)
        self.segment[at], self.progress[at], self.fresh[at] = rows, 0.0, True
        self.duration[at], self.channel[at], self.ease[at] = entered["duration"], entered["channel"], entered["ease"]
        for lane in range(LANES):
            self.origin[lane][at], self.goal[lane][at] = entered["origin"][:, lane], entered["goal"][:, lane]

    def end(self, at: Indices) -> None:
        self.alive[at] = self.running[at] = False

    def end_serials(self, serials: list[int]) -> None:
        known = self.serial[: self.count]
        at = known.searchsorted(serials).clip(max=self.count - 1)
        self.end(at[known[at] == serials])

    def compact(self) -> None:
        """Close the gaps, once they are a fair share."""
        left = int(np.count_nonzero(self.alive[: self.count]))
        if 4 * left < 3 * self.count:
            self._move(self.alive[: self.count].nonzero()[0], left, 2 * left + 16)
            self.count = left

    def _move(self, kept: Selection, count: int, capacity: int) -> None:
        for name, column in self._columns().items():
            moved = np.zeros((*column.shape[:-1], capacity), column.dtype)
            moved[..., :count] = column[..., kept]
            setattr(self, name, moved)


def selection(at: Indices) -> Selection:
    """Rising indices, as a slice if they have no gap: numpy then needs no copies."""
    return slice(at[0], at[-1] + 1) if len(at) and at[-1] - at[0] + 1 == len(at) else at
