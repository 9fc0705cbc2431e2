"""The world transforms of many nodes at once, read from the node table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.geometry import Affine, placement
from logic_proc.nodes.node import Node
from logic_proc.nodes.screen_size import screen_pixel
from logic_proc.store.process import process, table
from shm.protocol.rows import KEEPS_SIZE


def pick(frames: Affine, which: Any) -> Affine:
    return Affine(*(column[which] for column in frames))


def classes_of(values: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """An index of each distinct value, and each value's number among those. Neighbours are mostly alike."""
    is_first = np.ones(len(values), bool)
    is_first[1:] = values[1:] != values[:-1]
    starts = is_first.nonzero()[0]
    _, firsts, numbers = np.unique(values[starts], return_index=True, return_inverse=True)
    return starts[firsts], numbers.repeat(np.diff(starts, append=len(values)))


def world_frames(nodes: Sequence[Node], slots: NDArray[np.intp], node_rows: NDArray[Any]) -> Affine:
    """As `Node.to_world`. Python visits each distinct ancestor once, and no other node."""
    one_child_each, family = classes_of(node_rows["parent"])
    ancestors: list[Node] = []
    numbers: dict[int, int] = {}

    def number_of(node: Node | None) -> int:
        """From 1; 0 is the world."""
        if node is None or node.t2d_is_own_world:
            return 0
        if node.t2d_slot not in numbers:
            ancestors.append(node)
            numbers[node.t2d_slot] = len(ancestors)
        return numbers[node.t2d_slot]

    parents = np.array([number_of(nodes[child].t2d_parent) for child in one_child_each.tolist()], np.intp)
    above = np.array([0, *(number_of(ancestor.t2d_parent) for ancestor in ancestors)])  # the list grows on the way
    ancestor_slots = np.array([0, *numbers])
    frames = _local_frames(ancestor_slots, table.rows.take(ancestor_slots))
    for number in (table.rows["blend"][ancestor_slots] & KEEPS_SIZE).nonzero()[0].tolist():
        for column, value in zip(frames, ancestors[number - 1].t2d_local_transform(), strict=True):
            column[number] = value
    for column, identity in zip(frames, Affine(), strict=True):
        column[0] = identity
    while above.any():  # each pass doubles the length of the chains that are multiplied out
        frames, above = pick(frames, above) @ frames, above[above]
    outer, local = pick(frames, parents[family]), _local_frames(slots, node_rows)
    placed = outer @ local
    if not (process.has_screen_sizes and (keeps := node_rows["blend"] & KEEPS_SIZE != 0).any()):
        return placed
    pixels = Affine(*np.array([screen_pixel(nodes[child]) for child in one_child_each.tolist()]).T)
    keeps &= outer.a * outer.d != outer.b * outer.c
    a, b, c, d = np.where(keeps, (pick(pixels, family) @ local)[:4], placed[:4])
    return Affine(a, b, c, d, placed.tx, placed.ty)


def _local_frames(slots: NDArray[np.intp], node_rows: NDArray[Any]) -> Affine:
    poses = table.poses.take(slots)
    skews = [node_rows[name].astype(float) if node_rows[name].any() else 0.0 for name in ("skew_x", "skew_y")]
    return placement(poses["x"], poses["y"], poses["rotation"], node_rows["scale_x"], node_rows["scale_y"], *skews)
