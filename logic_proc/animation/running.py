"""Which nodes are running: those whose parents lead to the root, with no paused node on the way."""

import numpy as np
from numpy.typing import NDArray

from logic_proc.store.process import table
from shm.protocol.rows import PAUSED

_FEW = 32
_LEVELS = 16  # that numpy may climb without the nodes thinning out. A long chain is quicker one by one


class RunningNodes:
    """Each Director has its own. Answers are cached until the tree changes."""

    def __init__(self, root: int) -> None:
        self.root = root
        self._known: dict[int, bool] = {}
        self._known_at = -1

    def has(self, slot: int) -> bool:
        if self._known_at != table.tree_version:
            self._known_at, self._known = table.tree_version, {self.root: True, 0: False}
        known = self._known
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
        return np.asarray(answers[parents] & (table.rows["flags"][slots] & PAUSED == 0) | (slots == self.root))

    def _one_by_one(self, slots: NDArray[np.intp]) -> NDArray[np.bool_]:
        return np.fromiter(map(self.has, slots.tolist()), bool, len(slots))
