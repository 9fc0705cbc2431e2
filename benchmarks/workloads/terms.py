"""Short ways to write entries and rows. A side is named after its scenario."""

from benchmarks.libraries import MODERNGL, TANDEM2D, Library
from benchmarks.plan import Entry, Mode, Row, Versus
from benchmarks.scenarios.arrays import Bounce
from benchmarks.scenarios.base import Scenario


def ours(scenario: Scenario, label: str = "", side: str = "", gauge: str = "frame_time", **options: object) -> Entry:
    kind = type(scenario)
    side = side or f"{kind.__module__.rpartition('.')[2]}.{kind.__name__}"
    return Entry(TANDEM2D, scenario, f"ours, {label}" if label else "ours", side, tuple(options.items()), gauge)


def peer(library: Library, scenario: Scenario, label: str = "", side: str = "", gauge: str = "frame_time") -> Entry:
    return Entry(library, scenario, label or library.name, side or type(scenario).__name__, gauge=gauge)


def race(title: str, mode: Mode, scenario: Scenario, better: dict[Library, float | None]) -> Row:
    """Ours beside each library on one scenario, and how many times faster it must be."""
    versus = [Versus(peer(library, scenario), times) for library, times in better.items()]
    return Row(title, mode, ours(scenario), versus)


def instancing(scenario: Bounce, at_most: float | None = None) -> Versus:
    return Versus(peer(MODERNGL, scenario, "hand-written GL", "Bounce"), at_most=at_most)


def memory(title: str, mode: Mode, scenario: Scenario, side: str, most: int) -> Row:
    return Row(title, mode, ours(scenario, side=side, gauge="memory"), [], {"bytes_a_sprite": most})
