"""Two processes, each with half of a batch's rows. Logic sets both going, and waits for them."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import Any

import numpy as np

from benchmarks.scenarios import arrays
from benchmarks.sides.ours.arrays import Bounce as Alone

_mover = cache(lambda scenario, start, stop: scenario.mover(slice(start, stop)))


def _halves(count: int) -> list[tuple[int, int]]:
    return [(0, count // 2), (count // 2, count)]


def _move_shared(scenario: arrays.Bounce, handle: Any) -> None:
    with handle as rows:
        _mover(scenario, handle.start, handle.stop)(rows.positions)


def _move_and_return(scenario: arrays.Bounce, half: tuple[int, int], positions: np.ndarray) -> np.ndarray:
    _mover(scenario, *half)(positions)
    return positions


def _move_when_told(scenario: arrays.Bounce, handle: Any, pipe: Any) -> None:
    move = scenario.mover(slice(handle.start, handle.stop))
    while pipe.recv():
        with handle as rows:
            move(rows.positions)
        pipe.send(True)


class Piped(Alone):
    """Without what an executor's threads and pickling cost each frame."""

    def __init__(self, scenario: arrays.Bounce) -> None:
        super().__init__(scenario)
        context, self.pipes = multiprocessing.get_context("spawn"), []
        for half in _halves(scenario.count):
            ours, theirs = context.Pipe()
            context.Process(
                target=_move_when_told, args=(scenario, self.batch.share(*half), theirs), daemon=True
            ).start()
            self.pipes.append(ours)

    def update(self, index: int) -> None:
        for pipe in self.pipes:
            pipe.send(True)
        for pipe in self.pipes:
            pipe.recv()

    def close(self) -> None:
        for pipe in self.pipes:
            pipe.send(False)


class Pooled(Alone):
    def __init__(self, scenario: arrays.Bounce) -> None:
        super().__init__(scenario)
        self.scenario, self.halves = scenario, _halves(scenario.count)
        # A pool for each half, as a process keeps its own rows' velocities.
        self.pools = [ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) for _ in self.halves]

    def run(self, function: Any, *arguments: Any) -> list[Any]:
        tasks = zip(self.pools, *arguments, strict=True)
        return [task.result() for task in [pool.submit(function, self.scenario, *each) for pool, *each in tasks]]

    def close(self) -> None:
        for pool in self.pools:
            pool.shutdown()


class Shared(Pooled):
    def __init__(self, scenario: arrays.Bounce) -> None:
        super().__init__(scenario)
        self.handles = [self.batch.share(*half) for half in self.halves]

    def update(self, index: int) -> None:
        self.run(_move_shared, self.handles)


class Returned(Pooled):
    def update(self, index: int) -> None:
        parts = [self.batch.positions[start:stop] for start, stop in self.halves]
        for part, moved in zip(parts, self.run(_move_and_return, self.halves, parts), strict=True):
            part[:] = moved
