"""The ring's bookkeeping, and a real ring between two processes."""

import random
import subprocess
import sys
import zlib
from collections import deque

import pytest

from logic_proc.connection.launch import start_linked
from shm.protocol.errors import ProtocolError
from shm.transport import ring
from shm.transport.link import TO_LOGIC, Link
from tests.support import processes

READER = """
import random, sys, time, zlib
from shm.transport import link, ring

end = link.Link(link.inherited(int(sys.argv[1])), link.TO_RENDERER)
memory, rng, read, checksum = ring.Ring.attach(sys.argv[2], int(sys.argv[3])), random.Random(0), 0, 0
while (message := end.receive())[0] == "span":
    time.sleep(0.001 * (rng.random() < 0.02))
    read, checksum = read + 1, zlib.crc32(memory.span(*message[1:3]), checksum)
    end.send("status", read, checksum, 0, {})
memory.close()
"""


@pytest.mark.parametrize("size", [1 << 10, 5008, 8 << 20])
@pytest.mark.parametrize("seed", range(3))
def test_spans_never_overlap_and_an_empty_ring_takes_any_that_fits(size, seed):
    rng, space, held, freed = random.Random(seed), ring.RingSpace(size), deque(), 0
    for _ in range(5000):
        length = rng.randint(1, rng.choice([16, size // 20, size // 3, size]))
        start = space.claim(length)
        if start is not None:
            assert start % 16 == 0
            assert 0 <= start <= size - length
            assert all(start + length <= low or high <= start for low, high in held)
            held.append((start, start + length))
        assert 0 < len(held) == space.in_flight <= ring.CREDIT
        if rng.random() < 0.2:
            for _ in range(rng.randint(0, len(held))):
                held.popleft()
                freed += 1
            space.free(freed)


def test_credit_bounds_the_messages_in_flight():
    space = ring.RingSpace(1 << 20)
    assert [space.claim(16) is not None for _ in range(ring.CREDIT + 1)] == [True] * ring.CREDIT + [False]


@pytest.mark.parametrize("spans_read", [0, 3])
def test_a_status_that_goes_back_or_runs_ahead_is_refused(spans_read):
    space = ring.RingSpace(1024)
    space.claim(1), space.claim(1)
    space.free(1)
    with pytest.raises(ProtocolError):
        space.free(spans_read)


def test_every_byte_reaches_another_process_in_order(capfd):
    name, size, rng = ring.new_name(), 8192, random.Random(1)
    memory, space = ring.Ring.create(name, size), ring.RingSpace(size)
    ours, reader = start_linked([sys.executable, "-c", READER], [name, str(size)], is_renderer=True)
    link, checksums = Link(ours, TO_LOGIC), [0]

    def hear():
        _, read, checksum, *_ = link.receive()
        assert checksum == checksums[read]
        space.free(read)

    with ours:
        for _ in range(3000):
            data = rng.randbytes(rng.randint(1, rng.choice([40, 900, size])))
            while (start := space.claim(len(data))) is None:
                hear()
            memory.span(start, len(data))[:] = data
            checksums.append(zlib.crc32(data, checksums[-1]))
            link.send("span", start, len(data), True)
        while space.in_flight:
            hear()
        assert name not in processes.segments()
        link.send("quit")
    memory.close()
    assert (reader.wait(), capfd.readouterr().err) == (0, "")


@pytest.mark.linux
def test_a_new_ring_removes_those_of_dead_creators_and_no_others():
    dead, living, new = (ring.new_name() for _ in range(3))
    held = ring.Ring.create(living, 4096)
    code = f"import os; from shm.transport import ring; held = ring.Ring.create({dead!r}, 4096); os._exit(0)"
    subprocess.run([sys.executable, "-c", code], check=True)
    latest = ring.Ring.create(new, 4096)
    left = processes.segments()
    for name, memory in (living, held), (new, latest):
        ring.discard(name)
        memory.close()
    assert left & {dead, living, new} == {living, new}
