"""The wire format and the link: round trips, and a ProtocolError for whatever is malformed."""

import contextlib
import math
import multiprocessing
import random

import numpy as np
import pytest

from shm.protocol import packing, rows, wire
from shm.protocol.errors import ProtocolError
from shm.protocol.wire import Command, EncodedFrame, Frame, Rows
from shm.transport import link


def random_frame(rng):
    frame = Frame(rng.randrange(1 << 63), rng.randint(2, 99), rng.randint(1, 99), 1, rng.random() < 0.5)
    for _ in range(rng.randrange(4)):
        fields = {"size": [1, 2], "mipmaps": False, "path": rng.choice([None, rng.randbytes(9)]), "target": 0}
        blob = rng.choice([None, np.frombuffer(rng.randbytes(rng.randint(1, 70)), np.uint8)])
        frame.commands.append(Command("image", rng.randrange(1 << 32), fields, blob))
    for _ in range(rng.randrange(6)):
        table = rng.randrange(len(rows.ROW_TYPES))
        limit, row = frame.node_slots if table <= rows.NODES else frame.elements, rows.ROW_TYPES[table]
        count = rng.randint(1, min(limit, 5))
        values = np.frombuffer(rng.randbytes(count * row.itemsize), row)
        indices = np.array(rng.sample(range(limit), count), np.uint32)
        first = rng.randint(0, limit - count)
        frame.rows.append(Rows(table, 0, indices, values) if rng.random() < 0.5 else Rows(table, first, None, values))
    return frame


def plain(frame):
    records = [
        [getattr(item, "tobytes", lambda item=item: item)() for item in record]
        for record in frame.commands + frame.rows
    ]
    return frame.number, frame.node_slots, frame.elements, frame.root, frame.paints, records


def test_frames_survive_a_ring_full_of_old_bytes():
    rng = random.Random(0)
    for _ in range(300):
        frame = random_frame(rng)
        encoded = EncodedFrame(frame)
        space = memoryview(bytearray(rng.randbytes(encoded.size)))
        encoded.write_into(space)
        assert plain(wire.decode(space)) == plain(frame)


def test_a_frame_cut_short_or_run_on_is_refused():
    rng = random.Random(1)
    for _ in range(10):
        data = bytes(EncodedFrame(random_frame(rng)).to_bytes())
        for damaged in [*(data[:end] for end in range(len(data))), data[16:], data + bytes(16), data + data]:
            with pytest.raises(ProtocolError):
                wire.decode(memoryview(damaged))


def test_a_damaged_frame_is_refused_or_stays_within_its_tables():
    rng, refused = random.Random(2), 0
    for _ in range(4000):
        data = EncodedFrame(random_frame(rng)).to_bytes()
        for _ in range(rng.randint(1, 3)):
            data[rng.randrange(len(data))] = rng.choice([0, 1, 0x7F, 0xFF, rng.randrange(256)])
        try:
            frame = wire.decode(data)
        except ProtocolError:
            refused += 1
            continue
        for record in frame.rows:
            last = record.where.stop - 1 if record.indices is None else record.indices.max()
            assert last < (frame.node_slots if record.table <= rows.NODES else frame.elements)
    assert 1000 < refused < 4000


def test_packing_carries_plain_data_and_arrays():
    array = np.arange(6, dtype=np.float32).reshape(2, 3).T
    result = packing.unpack(packing.pack({"array": array, 1: [np.int8(3), "名\udcff", b"x", None]}))
    assert result[1] == [3, "名\udcff", b"x", None]
    assert (result["array"].dtype, result["array"].tolist()) == (array.dtype, array.tolist())
    with pytest.raises(TypeError, match="a set cannot cross"):
        packing.pack({1})
    with pytest.raises(ValueError, match="pickle"):
        packing.pack(np.array([object()]))


@pytest.mark.parametrize(
    ("shape", "good", "bad"),
    [
        (int, 1, True),
        (float, 1, math.nan),
        ((int, str), [1, "a"], [1]),
        ([int], [], [1, "a"]),
        ({"a": int}, {"a": 1}, {"b": 1}),
        ({bytes, type(None)}, None, ""),
    ],
)
def test_shapes(shape, good, bad):
    packing.require(good, shape, "thing")
    with pytest.raises(ProtocolError, match="malformed thing"):
        packing.require(bad, shape, "thing")


@pytest.mark.parametrize(
    "data", [b"", b"\xc1", *map(packing.pack, [7, [], ["dance"], ["span", 0], ["span", "0", 16, True], [["span"]]])]
)
def test_a_malformed_message_is_refused(data):
    ours, theirs = multiprocessing.Pipe()
    with theirs, contextlib.closing(link.Link(ours, link.TO_RENDERER)) as end:
        theirs.send_bytes(data)
        with pytest.raises(ProtocolError, match="malformed"):
            end.receive()
