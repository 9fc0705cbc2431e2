"""The terms in which `workloads/` is written."""

import os
import sys
from dataclasses import dataclass, field
from enum import StrEnum

from benchmarks.libraries import Library
from benchmarks.scenarios.base import Scenario

#: The figure that sums up a gauge, where that is not "ms".
MAIN_FIGURES = {
    "cpu_time": "ms_of_CPU",
    "memory": "bytes_a_sprite",
    "frame_gaps": "ms_mean",
    "input_delay": "frames_median",
}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Mode(StrEnum):
    """Every pixel is drawn in all but `ENGINE`."""

    REAL = "in a window"
    HEADLESS = "headless"
    CPU = "CPU, headless"
    GL = "GL, in a window"
    PIXELS = "GL, headless"
    ENGINE = "engine cost"

    @property
    def backend(self) -> str | None:
        """The one that tandem2d is told to use. None leaves it to choose, as it does by default."""
        return {Mode.REAL: None, Mode.HEADLESS: None, Mode.CPU: "cpu"}.get(self, "gl")

    @property
    def in_window(self) -> bool:
        return self in (Mode.REAL, Mode.GL)

    @property
    def with_pixels(self) -> "Mode":
        return Mode.PIXELS if self is Mode.ENGINE else self


@dataclass(frozen=True)
class Entry:
    """One library running one scenario."""

    library: Library
    scenario: Scenario
    label: str
    #: The side's dotted name within the library's module, and its keyword arguments.
    side: str
    options: tuple[tuple[str, object], ...] = ()
    #: The function of `gauges.py` that measures it.
    gauge: str = "frame_time"
    #: Vary the scenario's count, and report the most that holds 60 fps.
    finds_most: bool = False
    #: Confine its processes to this many cores.
    cores: int | None = None

    @property
    def main_figure(self) -> str:
        return "sprites" if self.finds_most else MAIN_FIGURES.get(self.gauge, "ms")

    @property
    def presses_keys(self) -> bool:
        return self.gauge == "input_delay"

    def why_missing(self) -> str | None:
        if self.gauge in ("cpu_time", "memory") and sys.platform != "linux":
            return "another process's CPU time and memory are read on Linux only"
        if self.cores and sys.platform != "linux":
            return "processes are confined to cores on Linux only"
        return self.library.why_missing()

    def mode_in(self, mode: Mode) -> Mode:
        return Mode.HEADLESS if self.library.draws_on_cpu and not mode.in_window else mode


@dataclass(frozen=True)
class Versus:
    """A comparison with a peer. With neither target it is only reported."""

    peer: Entry
    #: The peer's figure must be at least this many times ours.
    better: float | None = None
    #: Our figure must be at most this many times the peer's.
    at_most: float | None = None
    #: "ms", or the name of a counter.
    figure: str = "ms"

    @property
    def least_lead(self) -> float | None:
        return 1 / self.at_most if self.at_most else self.better


@dataclass(frozen=True)
class Row:
    title: str
    mode: Mode
    ours: Entry
    versus: list[Versus]
    #: The most that each of our counters may read. None only reports it.
    limits: dict[str, int | None] = field(default_factory=dict)
    #: Each library times the workload's rows that say so in one process, with a new scene for each.
    shares_process: bool = False

    @property
    def entries(self) -> list[Entry]:
        return list(dict.fromkeys([self.ours, *(versus.peer for versus in self.versus)]))
