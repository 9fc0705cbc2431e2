"""Narrows many pictures down to those whose upright boxes hold a point, while handlers move them about."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.geometry import Vec2
from logic_proc.nodes.node import Node
from logic_proc.store.process import table

# Past this many pictures, one vectorised query to narrow them down is quicker than asking each.
_FEW = 24


def subtrees(tops: list[Node]) -> list[Node]:
    """These nodes and all below them, each once."""
    waiting = [node for node in tops if node.t2d_first_child is not None]
    if not waiting:
        return tops
    found = {id(node): node for node in tops}
    while waiting:
        for child in waiting.pop().children:
            if id(child) not in found:
                found[id(child)] = child
                if child.t2d_first_child is not None:
                    waiting.append(child)
    return list(found.values())


class Shortlist:
    """Good for as long as no node changes its parent."""

    def __init__(self, nodes: list[Node]) -> None:
        self._nodes = nodes
        if len(nodes) > _FEW:
            self._slots = np.array([node.t2d_slot for node in nodes], np.intp)
            self._boxes = _boxes(nodes, self._slots)
            _, one_child_each = np.unique(table.rows["parent"][self._slots], return_index=True)
            ancestors = {id(node): node for at in one_child_each.tolist() for node in nodes[at].t2d_lineage()}
            self._watched = [*nodes, *ancestors.values()]
            self._watched_slots = np.append(self._slots, [node.t2d_slot for node in ancestors.values()])
            self._placing = self._read_placing()

    def refresh(self) -> None:
        """Measures again the nodes that have been moved or resized."""
        if len(self._nodes) <= _FEW or (placing := self._read_placing()) == self._placing:
            return
        changed = set()
        for old, new in zip(self._placing, placing, strict=True):
            differing = np.flatnonzero(np.frombuffer(old, np.uint8) != np.frombuffer(new, np.uint8))
            changed.update((differing // (len(old) // len(self._watched))).tolist())
        moved = [node.t2d_slot for node in subtrees([self._watched[at] for at in changed])]
        which = np.flatnonzero(np.isin(self._slots, moved))
        if len(which):
            self._boxes[:, which] = _boxes([self._nodes[at] for at in which.tolist()], self._slots[which])
        self._placing = placing

    def near(self, point: Vec2) -> list[Node]:
        if len(self._nodes) <= _FEW:
            return self._nodes
        (left, bottom, right, top), (x, y) = self._boxes, point
        return [self._nodes[at] for at in ((left <= x) & (x <= right) & (bottom <= y) & (y <= top)).nonzero()[0]]

    def _read_placing(self) -> tuple[bytes, bytes]:
        node_rows = table.rows.take(self._watched_slots)
        node_rows["color"] = node_rows["channels"] = node_rows["opacity"] = 0  # a highlight moves nothing
        return node_rows.tobytes(), table.poses.take(self._watched_slots).tobytes()


def _boxes(nodes: list[Node], slots: NDArray[Any]) -> NDArray[np.float64]:
    from logic_proc.queries.bodies import loose_boxes  # on first use, to keep start-up short

    return loose_boxes(nodes, slots)
