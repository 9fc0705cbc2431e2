"""The pool gives back the rows that batches have vacated."""

import numpy as np

from logic_proc.store.process import pool
from tandem2d import CircleBatch


def test_growing_batches_waste_little_and_leave_nothing(director):
    director.step()
    before = pool.top
    batches = [director.scene.add(CircleBatch(0, 1, visible=False)) for _ in range(20)]
    director.step()
    for count in range(2000, 30_001, 2000):
        for batch in batches:
            batch.count = count
        director.step()
        if count == 10_000:
            director.scene.add(CircleBatch(3, 5, positions=[(9, 9), (30, 40), (50, 20)]))
            director.step()
            director.step()
            picture = director.screenshot()
        assert pool.top - before <= 1.7 * 20 * count + 90_000
    while batches:
        batches.pop().detach()
    del batch
    director.step()
    assert pool.top - before < 100
    assert all(len(shadow.values) <= 2 * pool.top for shadow in pool.tables.values())
    director.step()
    assert picture[..., :3].any()
    assert np.array_equal(director.screenshot(), picture)
    # New rows are zero in both processes, whatever lay there before.
    director.scene.add(CircleBatch(5000, 0))
    director.step()
    assert np.array_equal(director.screenshot(), picture)
