"""The CPU time that each process spends on a frame with one operation in it."""

import time
from collections.abc import Iterable, Iterator
from statistics import median
from typing import NamedTuple

from benchmarks.operations.base import Fixture
from benchmarks.scenarios.base import DT, SIZE
from tandem2d import Director

ENOUGH_MS, TOO_LONG_MS = 80, 1000
# Another process's clock is exact only while it sleeps. After so long a wait, the renderer does not poll either.
_UNTIL_ASLEEP = 0.001


class Cost(NamedTuple):
    """Of one frame."""

    items: int
    logic_ms: float
    render_ms: float


def costs(kind: type[Fixture], count: int, names: Iterable[str]) -> Iterator[tuple[str, Cost]]:
    with Director(SIZE, headless=True, fps=None, vsync=False, skip_frames=False) as director:
        fixture = kind(director, count)
        try:
            _draw(director)
            for name in names:
                yield name, _typical(fixture, name)
        finally:
            fixture._close()


def _typical(fixture: Fixture, name: str) -> Cost:
    """The median frame. The first grows tables and loads kernels, so it counts only if it fills the time alone."""
    samples: list[tuple[float, float]] = []
    spent_ms = 0.0
    if fixture.builds_first:
        _frame(fixture, name, 0)
    while spent_ms < ENOUGH_MS or (len(samples) < 4 and spent_ms < TOO_LONG_MS):
        samples.append(_frame(fixture, name, len(samples) + 1))
        spent_ms += sum(samples[-1])
    logic, render = zip(*samples[1:] or samples, strict=True)
    return Cost(fixture.count, median(logic), median(render))


def _frame(fixture: Fixture, name: str, frame: int) -> tuple[float, float]:
    # Linux's id for the CPU clock of another process, which Python has no call for.
    render_clock = ~fixture.director.render_pid << 3 | 2
    render, logic = time.clock_gettime(render_clock), time.process_time()
    undo = getattr(fixture, name)(frame)
    fixture.director.step(DT)
    logic = time.process_time() - logic  # before the wait, in which it polls
    fixture.director.sync()
    time.sleep(_UNTIL_ASLEEP)
    spent = logic * 1e3, (time.clock_gettime(render_clock) - render) * 1e3
    if undo is not None:
        undo()
        del undo  # it may hold the last reference to a node
        _draw(fixture.director)
    return spent


def _draw(director: Director) -> None:
    director.step(DT)
    director.sync()
    time.sleep(_UNTIL_ASLEEP)
