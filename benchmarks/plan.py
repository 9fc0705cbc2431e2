"""The terms in which `workloads.py` is written."""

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


@dataclass(frozen=True)
class Row:
    title: str
    mode: Mode
    ours: Entry
    versus: list[Versus]
    #: The most that each of our counters may read.
    limits: dict[str, int] = field(default_factory=dict)

    @property
    def entries(self) -> list[Entry]:
        return list(dict.fromkeys([self.ours, *(versus.peer for versus in self.versus)]))
