"""Which members of two sets overlap."""

from collections.abc import Iterable
from typing import Any, TypeVar, overload

import numpy as np

from logic_proc.nodes.column_batch import ColumnBatch
from logic_proc.nodes.node import Node
from logic_proc.queries.bodies import Bodies, Indices, Nodes, in_pieces, of_nodes, of_rows
from logic_proc.queries.box_tree import overlapping_boxes
from logic_proc.queries.contact import bodies_in_contact

First = TypeVar("First", bound=Node)
Second = TypeVar("Second", bound=Node)


@overload
def overlapping_pairs(first: ColumnBatch, second: Nodes | None = None) -> tuple[Indices, Indices]: ...  # type: ignore[overload-overlap]
@overload
def overlapping_pairs(first: Nodes, second: ColumnBatch) -> tuple[Indices, Indices]: ...  # type: ignore[overload-overlap]
@overload
def overlapping_pairs(first: Iterable[First], second: Iterable[Second]) -> list[tuple[First, Second]]: ...
@overload
def overlapping_pairs(first: Nodes, second: Nodes | None = None) -> list[tuple[Any, Any]]: ...


def overlapping_pairs(first: Any, second: Any = None) -> Any:
    """For nodes, a list of (a, b). If either set is a batch, two arrays of indices into the two sets.

    Pairs come in the order of the first set, then of the second. A set against itself gives each pair once.
    """
    is_one_set = second is None or second is first
    with np.errstate(all="ignore"):
        firsts, first_bodies = _members(first, isinstance(second, ColumnBatch))
        seconds, second_bodies = (firsts, first_bodies) if is_one_set else _members(second, firsts is None)
        left, right = _owners_in_contact(first_bodies, second_bodies, is_one_set)
    if firsts is None or seconds is None:
        return left, right
    pairs = zip(map(firsts.__getitem__, left.tolist()), map(seconds.__getitem__, right.tolist()), strict=True)
    return [pair for pair in pairs if pair[0] is not pair[1]]


def _members(members: Any, needs_indices: bool) -> tuple[list[Node] | None, Bodies]:
    if isinstance(members, ColumnBatch):
        return None, of_rows(members)
    # Indices into a subtree would mean nothing to the caller.
    return of_nodes([members] if needs_indices and isinstance(members, Node) else members)


def _owners_in_contact(first: Bodies, second: Bodies, is_one_set: bool) -> tuple[Indices, Indices]:
    left, right = _in_contact(first, second, is_one_set)
    if is_one_set:
        cut_first = cut_second = in_pieces(first, np.append(left, right))
    else:
        cut_first, cut_second = in_pieces(first, left), in_pieces(second, right)
    if cut_first is not None or cut_second is not None:
        first, second = cut_first or first, cut_second or second
        left, right = _in_contact(first, second, is_one_set)
    pairs = np.sort(first.owners[left].astype(np.int64) << 32 | second.owners[right])
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]  # a node may have several bodies
    return pairs >> 32, pairs & 0xFFFFFFFF


def _in_contact(first: Bodies, second: Bodies, is_one_set: bool) -> tuple[Indices, Indices]:
    lefts, rights = [np.zeros(0, np.intp)], [np.zeros(0, np.intp)]
    for left, right in overlapping_boxes(first.boxes, second.boxes):
        if is_one_set:
            once = first.owners[left] < second.owners[right]
            left, right = left[once], right[once]
        if len(left):
            hits = bodies_in_contact(first, left, second, right)
            lefts.append(left[hits])
            rights.append(right[hits])
    return np.concatenate(lefts), np.concatenate(rights)
