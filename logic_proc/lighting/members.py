"""Some nodes of a Lighting's world: whether any has changed, and how each now looks from the Lighting."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.geometry import Affine
from logic_proc.lighting.edges import Indices, inverse
from logic_proc.nodes.node import Node
from logic_proc.queries.placing import world_frames
from logic_proc.store.process import table
from shm.protocol import rows
from shm.protocol.tables import opaque

# Moving all that is lit together leaves only rounding errors between its parts.
_STILL = 1e-6


def lineage_slots(nodes: Iterable[Node]) -> Indices:
    """Of the nodes and all their ancestors."""
    found: set[int] = set()
    for node in nodes:
        each: Node | None = node
        while each is not None and each.t2d_slot not in found:
            found.add(each.t2d_slot)
            each = each.t2d_parent
    return np.fromiter(found, np.intp, len(found))


def earlier_places(before: Sequence[Node], now: Sequence[Node]) -> Indices:
    """Where each node was in the old list, or -1."""
    places = {id(node): at for at, node in enumerate(before)}
    return np.array([places.get(id(node), -1) for node in now], np.intp)


def carried(values: NDArray[np.float64], places: Indices) -> NDArray[np.float64]:
    """The columns at `earlier_places`, with NaN for those that are new."""
    return np.column_stack([values, np.full(len(values), np.nan)])[:, places]


def differing(now: NDArray[np.float64], before: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which columns differ. NaN equals only itself."""
    return np.asarray(((abs(now - before) > _STILL) | (np.isnan(now) != np.isnan(before))).any(axis=0))


class Looks(NamedTuple):
    frames: NDArray[np.float64]  # (6, n): an Affine into the Lighting's space; NaN for what is hidden or flat
    colors: NDArray[np.float64]  # (n, 4): RGBA from 0 to 1
    has_jumped: NDArray[np.bool_]


class Members:
    """Ancestors that a node shares with the Lighting act on both, and so are left out of its looks."""

    def __init__(self, lighting: Node, nodes: Sequence[Node], hidden_by: Sequence[Node] | None = None) -> None:
        """`hidden_by` gives for each the node, itself or an ancestor, from which upwards `visible` counts."""
        self.nodes, self.slots = nodes, np.array([node.t2d_slot for node in nodes], np.intp)
        self._watched, self._last_seen = lineage_slots([lighting, *nodes]), b""
        shared = {node.t2d_slot for node in lighting.t2d_lineage()}
        chains = [
            [top.t2d_slot, *(each.t2d_slot for each in itertools.islice(top.t2d_lineage(), 1, None))]
            for top in hidden_by or nodes
        ]
        chains = [[first, *(slot for slot in above if slot not in shared)] for first, *above in chains]
        self._chains = np.fromiter(itertools.chain.from_iterable(chains), np.intp)
        lengths = np.fromiter(map(len, chains), np.intp, len(chains))
        self._starts = lengths.cumsum() - lengths

    def have_changed(self) -> bool:
        """Since this was last asked. What keeps its size on the screen changes with the camera too."""
        node_rows = opaque(table.rows).take(self._watched)
        before, self._last_seen = self._last_seen, node_rows.tobytes() + table.poses.take(self._watched).tobytes()
        return before != self._last_seen or bool((node_rows.view(rows.NODE)["blend"] & rows.KEEPS_SIZE).any())

    def looks(self, lighting: Node) -> Looks:
        if not self.nodes:
            return Looks(np.zeros((6, 0)), np.zeros((0, 4)), np.zeros(0, bool))
        placed = world_frames(self.nodes, self.slots, table.rows.take(self.slots))
        if (own := lighting.t2d_world_transform()) != Affine():
            placed = inverse(own) @ placed
        frames, chain_rows = np.array(placed), table.rows.take(self._chains)
        is_hidden = np.bitwise_or.reduceat(chain_rows["flags"], self._starts) & rows.HIDDEN != 0
        is_real = np.isfinite(frames).all(axis=0) & (placed.a * placed.d != placed.b * placed.c)
        frames[:, is_hidden | ~is_real] = np.nan
        colors = np.ascontiguousarray(chain_rows["color"]).view(np.uint8).reshape(-1, 4) / 255
        colors[:, 3] *= np.fmin(np.fmax(chain_rows["opacity"], 0), 255) / 255
        has_jumped = np.logical_or.reduceat(table.jumped_slots[self._chains], self._starts)
        return Looks(frames, np.multiply.reduceat(colors, self._starts), has_jumped)
