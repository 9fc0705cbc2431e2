"""Which nodes are running: those whose parents lead to the root, with no paused node on the way.

The world of a running view runs too, unless it is paused or lies below a node that is.
"""

import numpy as np
from numpy.typing import NDArray

from logic_proc.store.process import process, table
from shm.protocol.rows import PAUSED

_FEW = 32
_LEVELS = 16  # that numpy may climb without the nodes thinning out. A long chain is quicker one by one


def _is_held(slot: int) -> bool:
    while slot and not table.columns.flags[slot] & PAUSED:
        slot = table.columns.parent[slot]
    return bool(slot)


class RunningNodes:
    """Each Director has its own. Answers are cached until the tree changes."""

    def __init__(self, root: int) -> None:
        self.root = root
        self._known: dict[int, bool] = {}
        self._known_at = -1
        self._tops = [root]  # and the worlds that run by their views alone

    def has(self, slot: int) -> bool:
        if self._known_at != table.tree_version:
            self._start_over()
        return self._known[slot] if slot in self._known else self._look_up(slot, self._known)

    def _start_over(self) -> None:
        tops, waiting = [self.root], dict(process.views.items()) if process.views else {}
        known = {self.root: True, 0: False}
        while running := [slot for slot in waiting if self._look_up(slot, known)]:
            for world in [waiting.pop(slot).world for slot in running]:
                if not self._look_up(world.t2d_slot, known) and not _is_held(world.t2d_slot):
                    tops.append(world.t2d_slot)
                    known = {**dict.fromkeys(tops, True), 0: False}
        self._tops, self._known, self._known_at = tops, known, table.tree_version

    @staticmethod
    def _look_up(slot: int, known: dict[int, bool]) -> bool:
        if slot not in known:
            flags, parents = table.columns.flags, table.columns.parent
            path, above = [slot], 0 if flags[slot] & PAUSED else parents[slot]
            while above not in known:
                path.append(above)
                above = 0 if flags[above] & PAUSED else parents[above]
            for each in path:
                known[each] = known[above]
        return known[slot]

    def among(self, slots: NDArray[np.intp], levels: int = _LEVELS) -> NDArray[np.bool_]:
        """`has` for many. Siblings share their parent's answer, so each level asks about fewer nodes."""
        if len(slots) <= _FEW or not levels:
            return self._one_by_one(slots)
        parents = table.rows["parent"][slots].astype(np.intp)
        answers = np.zeros(len(table.rows), bool)
        answers[parents] = True
        distinct = answers.nonzero()[0]
        answers[distinct] = self.among(distinct, levels - (2 * len(distinct) > len(slots)))
        is_top = slots == self.root if len(self._tops) == 1 else np.isin(slots, self._tops)
        return np.asarray(answers[parents] & (table.rows["flags"][slots] & PAUSED == 0) | is_top)

    def _one_by_one(self, slots: NDArray[np.intp]) -> NDArray[np.bool_]:
        return np.fromiter(map(self.has, slots.tolist()), bool, len(slots))
