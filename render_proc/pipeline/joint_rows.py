"""Apply, for a joint frame: each run of rows is checked and stored in its member's mirror."""

from collections.abc import Sequence

import numpy as np

from render_proc.kernels.declare import LongRows, Words, kernel
from render_proc.pipeline.catalog import Catalog
from render_proc.pipeline.checks import Nodes, first_bad_node
from render_proc.pipeline.mirror import Mirror, slots_of, store_nodes, store_poses, words_of
from shm.protocol.errors import ProtocolError
from shm.protocol.joint import END, MEMBER, RECORD, START, JointFrame
from shm.protocol.rows import NODES, POSES

_MIRROR, _CATALOG, _SLOTS, _ELEMENTS = range(4)  # as in `Mirror.outline`
_LISTED = -1


@kernel
def _runs_fit(runs: LongRows, members: LongRows, limit: int, count: int, first: int, indices: Words) -> bool:
    """Whether each lies in a record of `count` rows, and those in a table whose length is in the column `limit`."""
    for at in range(len(runs)):
        member, start, end = runs[at, MEMBER], runs[at, START], runs[at, END]
        if not (0 <= member < len(members) and 0 <= start < end <= count):
            return False
        last = first + end - 1
        for row in range(start, end if first == _LISTED else start):
            last = max(last, indices[row]) if row > start else np.int64(indices[row])
        if last >= members[member, limit]:
            return False
    return True


@kernel
def _store_pose_runs(runs: LongRows, members: LongRows, slots: Words, words: LongRows) -> None:
    for at in range(len(runs)):
        start, end = runs[at, START], runs[at, END]
        store_poses(members[runs[at, MEMBER], _MIRROR], slots[start:end], words[start:end])


@kernel
def _are_sound(catalog: Catalog, nodes: Nodes, slots: int, elements: int) -> bool:
    return first_bad_node(nodes, slots, elements, catalog.ids, catalog.kinds) < 0


@kernel
def _store_node_runs(runs: LongRows, members: LongRows, slots: Words, nodes: Nodes, words: LongRows) -> bool:
    for at in range(len(runs)):
        member, start, end = members[runs[at, MEMBER]], runs[at, START], runs[at, END]
        if not _are_sound(member[_CATALOG], nodes[start:end], member[_SLOTS], member[_ELEMENTS]):
            return False
        store_nodes(member[_MIRROR], slots[start:end], nodes[start:end], words[start:end])
    return True


def store_joint_rows(frame: JointFrame, mirrors: Sequence[Mirror]) -> None:
    """Each mirror then needs `note_any_change`, unless a steady scene takes up the changes."""
    members, unlisted = np.array([mirror.outline for mirror in mirrors], np.int64), np.zeros(0, np.uint32)
    starts = frame.runs[:, RECORD].searchsorted(np.arange(len(frame.rows) + 1)).tolist()
    for record, low, high in zip(frame.rows, starts, starts[1:], strict=False):
        (table, first, indices, values), runs = record, frame.runs[low:high]
        where = (first, unlisted) if indices is None else (_LISTED, indices)
        if not _runs_fit(runs, members, _SLOTS if table <= NODES else _ELEMENTS, len(values), *where):
            raise ProtocolError("malformed joint frame: a run lies outside its record or its table")
        if table == POSES:
            _store_pose_runs(runs, members, slots_of(record), words_of(values))
        elif table != NODES:
            for _, member, start, end in runs.tolist():
                part = slice(first + start, first + end) if indices is None else indices[start:end]
                mirrors[member].apply_elements(table, part, values[start:end])
        elif not _store_node_runs(runs, members, slots_of(record), values, words_of(values)):
            raise ProtocolError("malformed joint frame: a node names what does not exist")
