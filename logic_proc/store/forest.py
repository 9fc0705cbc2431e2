"""Which Director each node belongs to.

The node table holds many trees, and a render target counts as the top of one. A Director has its screen's tree, its
covered scenes', and those of its targets and of its views' worlds.
"""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from logic_proc.store.interfaces import DirectorState, TargetInterface
from logic_proc.store.process import process, table
from shm.protocol.rows import HIDDEN, MAX_NODES


class Forest:
    def __init__(self) -> None:
        self.version = -1
        self._tops = np.zeros(0, np.intp)  # by slot
        self._owners: dict[int, DirectorState] = {}  # by the slot at the top
        self._views: list[list[int]] = []  # for each, the top of its own tree and of its world's

    def refresh(self, stepping: DirectorState) -> None:
        """`stepping` adopts the targets that belong to nobody."""
        if self.version == table.tree_version:
            return
        self.version, targets = table.tree_version, dict(process.targets)
        parents = table.rows["parent"][: table.slots_sent]
        tops = np.where(parents, parents, np.arange(len(parents)))
        tops[list(targets)] = list(targets)
        for _ in range(MAX_NODES.bit_length()):  # each round doubles how far a node has climbed
            tops, lower = tops.take(tops, mode="clip"), tops
            if np.array_equal(tops, lower):
                break
        self._tops = tops
        self._owners = {top: state for state in process.director_states for top in (state.root, *state.covered)}
        for slot, target in targets.items():
            outermost = slot
            while outermost in targets and parents[outermost]:
                outermost = int(tops[parents[outermost]])
            earlier = target.t2d_owner if target.t2d_owner in process.director_states else stepping
            target.t2d_owner = self._owners.get(outermost, earlier)
        self._owners |= {slot: target.t2d_owner or stepping for slot, target in targets.items()}
        self._views = [tops[[slot, view.world.t2d_slot]].tolist() for slot, view in list(process.views.items())]
        rooted = set(self._owners)
        while adopted := {world: home for home, world in self._views if self._adopts(home, world)}:
            self._owners |= {world: self._owners[home] for world, home in adopted.items()}
        owner = self._owners.get
        for world in {world for home, world in self._views if owner(home) not in (None, owner(world))} - rooted:
            del self._owners[world]  # several Directors show it, so the step of each brings it up to date

    def _adopts(self, home: int, world: int) -> bool:
        return home in self._owners and world not in self._owners

    def owner_of(self, slot: int) -> DirectorState | None:
        return self._owners.get(self._tops.item(slot)) if slot < len(self._tops) else None

    def members(self, tops: Collection[int]) -> NDArray[np.intp]:
        """The rising slots of all the nodes in these trees, and in those that their views show."""
        is_wanted = np.zeros(len(self._tops), bool)
        is_wanted[list(tops)] = True
        while worlds := [world for home, world in self._views if is_wanted[home] and not is_wanted[world]]:
            is_wanted[worlds] = True
        return is_wanted[self._tops].nonzero()[0]


def unhidden(slots: NDArray[np.intp]) -> NDArray[np.intp]:
    """Less those that are hidden, or below one that is. Targets stay, as do views' worlds and what lies above them."""
    nodes, worlds = table.rows[: table.slots_sent], [view.world.t2d_slot for view in process.views.values()]
    is_hidden, above, kept = nodes["flags"] & HIDDEN != 0, nodes["parent"].astype(np.intp), list(process.targets)
    above[kept + worlds] = 0
    for _ in range(MAX_NODES.bit_length()):
        is_hidden |= is_hidden.take(above, mode="clip")
        if not (above := above.take(above, mode="clip")).any():
            break
    for slot in worlds:
        while slot:
            kept.append(slot)
            slot = table.columns.parent[slot]
    is_hidden[kept] = False
    return slots.compress(~is_hidden[slots])


def targets_of(director: DirectorState) -> list[TargetInterface]:
    return [target for target in process.targets.values() if target.t2d_owner is director]


forest = Forest()
