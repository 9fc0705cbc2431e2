"""The terms in which `workloads.py` is written."""

import sys
from dataclasses import dataclass, field
from enum import StrEnum

from benchmarks.libraries import Library
from benchmarks.scenarios.base import Scenario


class Mode(StrEnum):
    ENGINE = "engine cost"
    PIXELS = "with pixels"
    NO_DRAWING = "no drawing"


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

    @property
    def presses_keys(self) -> bool:
        return self.gauge == "input_delay"

    def why_missing(self) -> str | None:
        if self.gauge in ("cpu_time", "memory") and sys.platform != "linux":
            return "another process's CPU time and memory are read on Linux only"
        return self.library.why_missing()

    def mode_in(self, mode: Mode) -> Mode:
        return Mode.PIXELS if self.library.draws_on_cpu else mode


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
