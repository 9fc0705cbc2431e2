"""Sending the store's changes as one joint frame, for all the Directors whose own frames would be just parts of it.

What it costs for each Director is then a few assignments. The others send their shares as usual.
"""

import weakref
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.interrupts import Uninterrupted
from logic_proc.connection.host import Host
from logic_proc.connection.stream import Stream
from logic_proc.store.ledger import ledger
from logic_proc.store.share import Extents
from shm.protocol import joint, rows
from shm.protocol.wire import EncodedFrame, Frame, Rows


class _Routes(NamedTuple):
    """Ranges of a table, and the place of the member that holds each."""

    bounds: NDArray[np.int64]  # a first row and an end
    members: NDArray[np.int64]

    @classmethod
    def of(cls, bounds: list[NDArray[np.int64]]) -> "_Routes":
        return cls(np.concatenate(bounds), np.repeat(np.arange(len(bounds)), list(map(len, bounds))))

    def runs(self, place: int, record: Rows) -> NDArray[np.int64]:
        runs = np.empty((len(self.members), 4), np.int64)
        runs[:, joint.RECORD], runs[:, joint.MEMBER] = place, self.members
        if record.indices is None:
            runs[:, joint.START :] = np.minimum(np.maximum(self.bounds - record.first, 0), len(record.values))
        else:
            runs[:, joint.START :] = record.indices.searchsorted(self.bounds)
        return runs[runs[:, joint.START] < runs[:, joint.END]]


_latest: weakref.WeakKeyDictionary[Host, tuple[list[Extents], _Routes, _Routes]] = weakref.WeakKeyDictionary()


def _routes(host: Host, extents: list[Extents]) -> tuple[_Routes, _Routes]:
    """Of slots and of elements."""
    if (latest := _latest.get(host)) is None or latest[0] != extents:
        slots, elements = _Routes.of([each.slots for each in extents]), _Routes.of([each.elements for each in extents])
        latest = _latest[host] = extents, slots, elements
    return latest[1:]


def take_in_changes(streams: Sequence[Stream], may_send: bool) -> set[Stream]:
    """As each one's own would. Returns those whose step has gone in a joint frame, and so needs no `collect`."""
    if streams[0].is_alone:
        return set()
    by_host = defaultdict(list)
    with Uninterrupted():
        for stream in streams if may_send else ():
            stream.catch_up()
            by_host[stream.remote.host].append(stream)
        frame = ledger.update([stream.director for stream in streams])
        return set().union(*(_send(host, frame, group) for host, group in by_host.items()))


def _send(host: Host, frame: Frame, streams: Sequence[Stream]) -> set[Stream]:
    """Right after the ledger has taken in `frame`. Returns those whose step it has sent."""
    found = {stream: extents for stream in streams if (extents := stream.joint_extents()) is not None}
    if len(found) < 2 or host.is_closed:
        return set()
    streams, (slots, elements) = list(found), _routes(host, list(found.values()))
    # A row that names something else may need a resource or longer tables.
    naming = [elements.runs(0, record) for record in frame.rows if record.table == rows.FRAMES]
    if len(ledger.rebound):
        naming.append(slots.runs(0, Rows(rows.NODES, 0, ledger.rebound, ledger.rebound)))
    if left_out := {streams[place] for runs in naming for place in runs[:, joint.MEMBER].tolist()}:
        return _send(host, frame, [stream for stream in streams if stream not in left_out])
    records: list[Rows] = []
    runs = []
    for record in frame.rows:
        if len(own := (slots if record.table <= rows.NODES else elements).runs(len(records), record)):
            records.append(record)
            runs.append(own)
    encoded = EncodedFrame(Frame(0, frame.node_slots, frame.elements, frame.root, rows=records))
    size = joint.size_of(encoded.size, len(streams), sum(map(len, runs)))
    if size > host.ring.size or (start := host.claim(size)) is None:
        return set()
    span = host.ring.span(start, size)
    encoded.write_into(span)
    member_table, run_table = joint.tables_in(span, encoded.size, len(streams))
    member_table[:, 0] = [stream.remote.number for stream in streams]
    member_table[:, 1] = [stream.frame_collected + 1 for stream in streams]
    if runs:
        np.concatenate(runs, out=run_table)
    host.send_if_open("joint", start, size, encoded.size, len(streams))
    span_number, bytes_each = host.space.claimed, size // len(streams)
    for stream in streams:
        stream.mark_sent_jointly(span_number, bytes_each)
    return set(streams)
