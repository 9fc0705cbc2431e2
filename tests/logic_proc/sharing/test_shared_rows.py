"""Rows that other processes write."""

import contextlib
import copy
import errno
import gc
import itertools
import multiprocessing
import os
import pickle
import signal
import textwrap
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from logic_proc.connection.traces.player import Player
from logic_proc.connection.traces.reader import Trace
from tandem2d import CircleBatch, LineBatch, SharingError, SpriteBatch, Texture, overlapping_pairs, rows_at
from tests.support import processes, programs, row_workers
from tests.support.interrupting import CtrlC

RED, WHITE = [255, 0, 0], [255, 255, 255]
ENDED = "no longer shared.*resized, dropped or unshared"


@contextlib.contextmanager
def forked(target, *arguments):
    worker = multiprocessing.get_context("fork").Process(target=target, args=arguments)
    worker.start()
    try:
        yield worker
    finally:
        worker.kill()
        worker.join()


def test_pools_of_every_kind_write_rows_and_see_logics(tmp_path):
    """In a program of its own, as spawn and forkserver start helpers that last as long as it does."""
    (tmp_path / "pools.py").write_text(
        textwrap.dedent("""
        import multiprocessing, pickle
        from tests.support.row_workers import shift

        if __name__ == "__main__":
            from tandem2d import CircleBatch
            for method in multiprocessing.get_all_start_methods():
                with multiprocessing.get_context(method).Pool(1) as pool:
                    batch = CircleBatch(100_000)
                    handles = [batch.share(0, 10), batch.share(10, 99_999)]
                    assert len(pickle.dumps(handles[1])) < 600
                    batch.positions[:, 0] = 5
                    for _ in range(3):
                        imported = pool.map(shift, handles)
                    assert method == "fork" or imported == [[], []], imported
                    assert (batch.positions[:-1] == (5, 24)).all() and batch.positions[-1].tolist() == [5, 0]
                    batch.count += 1
                    pool.apply_async(shift, handles[:1], error_callback=print).wait()
        """)
    )
    lines = programs.output_of(programs.run(tmp_path / "pools.py")).splitlines()
    assert [line.split(":")[0] for line in lines] == ["rows 0 to 10 are no longer shared"] * len(
        multiprocessing.get_all_start_methods()
    )


@pytest.mark.posix
@pytest.mark.pictures
def test_frames_queries_traces_and_a_new_renderer_see_what_was_published(open_director, tmp_path):
    director = open_director(own_process=True, trace=tmp_path / "rows.trace")
    batch = director.scene.add(CircleBatch(3, 3, positions=[(10, 10), (30, 10), (50, 10)]))
    handles = [batch.share(0, 1), batch.share(1, 2)]
    director.step()
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        list(pool.map(row_workers.shift, handles))
        assert rows_at(batch, (30, 18)).tolist() == [1]
        pool.submit(row_workers.shift, handles[1]).result()
        assert overlapping_pairs(batch, CircleBatch(1, positions=(30, 26)))[0].tolist() == [1]
        pool.submit(row_workers.shift, handles[1]).result()
        assert batch.world_bounds.top == 37
        pool.submit(row_workers.shift, handles[0]).result()
    director.step()
    picture = director.screenshot()
    assert picture[[64 - 26, 64 - 34, 64 - 10, 64 - 10], [10, 30, 50, 30], :3].tolist() == [RED, RED, WHITE, [0] * 3]
    os.kill(director.render_pid, signal.SIGKILL)
    assert processes.eventually(lambda: not processes.is_alive(director.render_pid))
    assert np.array_equal(director.screenshot(), picture)
    director.close()
    with contextlib.closing(Trace(tmp_path / "rows.trace")) as trace, contextlib.closing(Player(trace, True)) as player:
        player.seek(len(trace))
        assert np.array_equal(player.screenshot(), picture)


@pytest.mark.linux
def test_a_free_running_worker_is_never_seen_halfway_even_when_stopped_or_killed(director):
    batch = director.scene.add(CircleBatch(20_000, 0, colors=(0, 0, 0)))
    handle, positions, colors, seen = batch.share(), batch.positions, batch.colors, {0}

    def step_and_check():
        director.step()
        count = positions[0, 1]
        assert (positions[:, 1] == count).all()
        assert (colors[:, 0] == count % 2 * 255).all()
        assert count >= max(seen)
        seen.add(count)

    for _ in range(3):  # each takes over from one that was killed
        with forked(row_workers.count_up, handle) as worker:
            enough = len(seen) + 15
            while len(seen) < enough:
                step_and_check()
                with processes.stopped(worker.pid) if len(seen) % 5 == 0 else contextlib.nullcontext():
                    step_and_check()
        step_and_check()
    with forked(row_workers.count_up, handle) as worker:
        batch.unshare()
        worker.join(20)
        assert worker.exitcode == 0


@pytest.mark.posix
def test_a_worker_stuck_in_a_block_holds_up_neither_logic_nor_other_shares(director):
    batch = director.scene.add(CircleBatch(4, positions=(1, 2)))
    stuck, other = batch.share(0, 2), batch.share(2)
    ours, theirs = multiprocessing.Pipe()
    with forked(row_workers.hang_in_a_block, stuck, theirs):
        assert ours.recv() == "inside"
        row_workers.shift(other)
        director.step()
        assert batch.positions[:, 1].tolist() == [2, 2, 10, 10]
        with pytest.raises(SharingError, match="rows 0 to 2 are in another process's"):
            row_workers.shift(stuck)
    row_workers.shift(stuck)
    assert batch.positions.tolist() == [[1, 10]] * 4


def test_blocks_and_logics_own_writes_in_any_order_agree_with_plain_arrays(director):
    random, names = np.random.default_rng(0), ["starts", "ends", "widths"]
    batch = director.scene.add(LineBatch(9))
    held = batch.widths
    handle, truth = batch.share(2, 7), {name: getattr(batch, name).copy() for name in names}

    def write_in_logic(name):
        if random.random() < 0.5:
            setattr(batch, name, value := random.integers(99))
            truth[name][:] = value
        else:
            getattr(batch, name)[4] = truth[name][4] = random.integers(99, 999) + truth[name][4]

    for _ in range(400):
        used, fails = random.permutation(names)[: random.integers(3)].tolist(), random.random() < 0.3
        with contextlib.suppress(ZeroDivisionError), handle as rows:
            for name in used:
                assert np.array_equal(getattr(rows, name), truth[name][2:7])
                getattr(rows, name)[1:] += 1
            if random.random() < 0.2:  # which outranks the block
                write_in_logic(name := random.choice(names).item())
                used = [each for each in used if each != name]
            1 / (not fails)
            for name in used:
                truth[name][3:7] += 1
        if random.random() < 0.3:
            write_in_logic(random.choice(names).item())
        if random.random() < 0.3:
            director.step()
            assert np.array_equal(held, truth["widths"])
            assert all(np.array_equal(getattr(batch, name), truth[name]) for name in names)


def test_misuse_raises_clearly_and_loses_nothing():
    batch = SpriteBatch(Texture.from_array(np.eye(2) * 255), 10)
    handle = batch.share(2, 6)
    for start, stop, cause in (5, 8, "overlap rows 2 to 6"), (8, 11, "no range"), (-1, 1, "no range"):
        with pytest.raises(ValueError, match=cause):
            batch.share(start, stop)
    with batch.share(6, 6) as rows:
        assert rows.positions.shape == (0, 2)
    with pickle.loads(pickle.dumps(handle)) as rows:
        rows.scales, kept = [1, 2, 3, 4], rows.positions
        rows.teleport_rows([1])
        with pytest.raises(AttributeError, match="no column 'position'"):
            rows.position = 1, 2
    with pytest.raises(ValueError, match="read-only"):
        kept[:] = 1
    with pytest.raises(SharingError, match="has ended"):
        rows.rotations = 1
    with pytest.raises(SharingError, match="entered again"), handle:
        row_workers.shift(handle)
    for clone in copy.copy(batch), copy.deepcopy(batch):
        assert clone.positions[2, 1] == 8
        clone.share().__enter__().positions[:] = 5
        clone.unshare()
    row_workers.shift(handle)
    with pytest.raises(SharingError, match=ENDED), handle as rows:
        rows.rotations, batch.count = 45, 20
    assert (batch.scales[3, 1], batch.positions[3, 1], batch.rotations[3]) == (2, 16, 0)
    handle = batch.share()
    del batch
    gc.collect()
    with pytest.raises(SharingError, match=ENDED):
        row_workers.shift(handle)


@pytest.mark.linux
def test_a_full_dev_shm_raises_and_shares_nothing(monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    batch, descriptors = CircleBatch(1000), set(os.listdir("/proc/self/fd"))
    with monkeypatch.context() as patch, pytest.raises(SharingError, match=r"/dev/shm.*No space left"):
        patch.setattr(os, "posix_fallocate", refuse)
        batch.share()
    assert set(os.listdir("/proc/self/fd")) <= descriptors
    row_workers.shift(batch.share())


@pytest.mark.linux
def test_the_memory_has_no_name_and_workers_end_when_logic_is_killed():
    program = programs.start(
        "-c",
        "import multiprocessing, tandem2d; from tests.support.row_workers import count_up\n"
        "batch = tandem2d.CircleBatch(9)\n"
        "worker = multiprocessing.get_context('fork').Process(target=count_up, args=(batch.share(),)); worker.start()\n"
        "while not batch.positions.any(): pass\n"
        "print(worker.pid, flush=True); input()",
    )
    worker = int(program.stdout.readline())
    files = [each for each in Path(f"/proc/{worker}/fd").iterdir() if str(each.readlink()).startswith("/dev/shm")]
    assert {each.stat().st_nlink for each in files} == {0}
    program.kill()
    assert programs.finish(program).stderr == ""  # which waits for the worker too


def test_ctrl_c_at_any_moment_leaves_blocks_whole_and_the_rows_usable():
    batch = CircleBatch(4, 0)
    for moment in itertools.count(1, 61):
        with CtrlC(moment) as ctrl_c:
            batch.unshare()
            with batch.share() as rows:
                rows.positions += 1
                rows.radii += 1
            batch.colors = 0, 0, 0
        assert ctrl_c.was_raised == ctrl_c.was_sent
        assert (batch.radii == batch.positions.T).all()
        if not ctrl_c.was_sent:
            break
    batch.unshare()
    handle = batch.share()
    for moment in itertools.count(1, 11):
        with CtrlC(moment) as ctrl_c, handle as rows:
            rows.positions += 1
            rows.radii += 1
        assert (batch.radii == batch.positions.T).all()
        if not ctrl_c.was_sent:
            break
