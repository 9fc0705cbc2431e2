"""Finding changes: shadows and resource ids, against a model of what the renderer holds."""

import random

import numpy as np
import pytest

from logic_proc.store.registry import Registry
from logic_proc.store.resource import Resource
from logic_proc.store.shadow import Shadow
from shm.protocol import rows
from shm.protocol.tables import grown, opaque


@pytest.mark.parametrize("table", [rows.POSES, *rows.ELEMENT_TABLES])
@pytest.mark.parametrize("length", [1, 300, 6000])
def test_a_shadow_delivers_every_change_however_many_frames_are_dropped(table, length):
    rng = np.random.default_rng([table, length])
    truth, mirror, shadow = (
        np.zeros(length, rows.ROW_TYPES[table]),
        np.zeros(length, rows.ROW_TYPES[table]),
        Shadow(table),
    )
    truth_bytes = truth.view(np.uint8).reshape(length, -1)
    shadow.reserve(length)
    for _ in range(80):
        # Random bits include NaN and negative zero.
        chosen = (rng.random(length) < rng.choice([0, 0.002, 0.3, 0.6, 1])).nonzero()[0]
        truth_bytes[chosen, rng.integers(truth_bytes.shape[1], size=len(chosen))] ^= rng.integers(
            1, 256, dtype=np.uint8
        )
        cut = int(rng.integers(length))
        assert (shadow.absorb(0, truth[:cut]) | shadow.absorb(cut, truth[cut:])) == bool(len(chosen))
        record = shadow.unsent()
        if rng.random() < 0.5:
            if record is not None:
                opaque(mirror)[record.where] = record.values
            shadow.mark_sent()
            assert mirror.tobytes() == truth.tobytes()
            assert shadow.unsent() is None


def test_a_few_changes_send_only_their_rows():
    values, shadow = np.zeros(10_000, np.float32), Shadow(rows.ROTATIONS)
    shadow.reserve(len(values))
    values[[3, 9000]] = np.nan, -0.0
    shadow.absorb(0, values)
    assert shadow.unsent().indices.tolist() == [3, 9000]


@pytest.mark.parametrize("seed", range(5))
def test_resource_ids_are_never_reused_and_no_definition_or_release_is_lost(seed, monkeypatch):
    registry = Registry()
    monkeypatch.setattr("logic_proc.store.resource.registry", registry)

    class Counter(Resource):
        t2d_command, count = "custom", 0

        def __del__(self):
            super().__del__(registry.released.append)

        def t2d_fields(self):
            return {"count": self.count}

    rng, living, ever, renderer = random.Random(seed), [], set(), {}

    def edit():
        for _ in range(rng.randrange(6)):
            if not living or (len(living) < 12 and rng.random() < 0.4):
                living.append(Counter())
                assert living[-1].t2d_id not in ever
                ever.add(living[-1].t2d_id)
            elif rng.random() < 0.5:
                living.pop(rng.randrange(len(living)))
            else:
                at = rng.randrange(len(living))
                living[at].count += 1
                living[at].t2d_changed()

    for _ in range(1000):
        edit()
        if rng.random() < 0.02:
            renderer.clear()
            registry.resend_all()
        commands, expected = registry.collect(), {each.t2d_id: each.count for each in living}
        edit()  # while the frame waits for room
        if rng.random() < 0.6:
            for name, resource, fields, _ in commands:
                if name == "release":
                    del renderer[resource]
                else:
                    renderer[resource] = fields["count"]
                    assert len({key & rows.INDEX_MASK for key in renderer}) == len(renderer)
            registry.mark_sent()
            assert renderer == expected
    assert max(key & rows.INDEX_MASK for key in ever) < 40 < len(ever)


def test_an_index_is_retired_when_its_generations_run_out(monkeypatch):
    registry = Registry()
    monkeypatch.setattr("logic_proc.store.resource.registry", registry)

    class Brief(Resource):
        def __del__(self):
            super().__del__(registry.released.append)

    ids = [Brief().t2d_id for _ in range(10_000)]
    assert len(set(ids)) == len(ids)
    assert max(ids) < 1 << 32


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("length", [3, 100_000])
def test_a_grown_table_keeps_every_bit_and_ends_in_zeros(length, sparse):
    table = np.random.default_rng(0).choice(np.float32([0, -0.0, np.nan, 1.5]), (length, 5))
    longer = grown(table, length + 1, sparse)
    assert longer.tobytes() == table.tobytes() + bytes(table.nbytes)
    assert grown(longer, length + 2) is longer
