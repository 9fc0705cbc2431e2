"""Real frames: default settings, every pixel drawn, in a window.

| Workload | How it is measured |
| --- | --- |
| examples | The scripts of `BASELINE` run under both versions, with no input and a `dt` of 1/60. |
| start_up | From starting a minimal script until its first frame is drawn. Byte code is cached for both libraries. |
| cores | Headless, as the X server would take a core of its own. Both processes share the cores that are allowed. |
"""

from dataclasses import fields, replace
from pathlib import Path

from benchmarks.libraries import ARCADE, ARCADE_GUI, MATPLOTLIB, PYGAME, PYGAME_GUI, older_tandem2d
from benchmarks.plan import Mode, Row, Versus, usable_cores
from benchmarks.scenarios.arrays import Bounce
from benchmarks.scenarios.base import Scenario
from benchmarks.scenarios.calls import Calls
from benchmarks.scenarios.games import Layers, Turning
from benchmarks.scenarios.lights import Lights
from benchmarks.scenarios.objects import Drift
from benchmarks.scenarios.observing import Environments, Forage, Poles
from benchmarks.scenarios.plots import Dots, Edges, Field
from benchmarks.scenarios.programs import Crypt, Example, Launch
from benchmarks.scenarios.widgets import Scrolling, Widgets
from benchmarks.workloads.terms import ours, peer, race

#: The last commit that drew with GL alone.
BASELINE = "dff0452"
#: How many times as fast as at the baseline each must be.
EXAMPLES = {"platformer": 20, "bullet_hell": 5, "tilemap": 8, "simulation": 15, "glow": 25}
#: Steps before the timing, and steps timed. By then bullets fill the screen, and the game is not yet lost.
SPANS = {"bullet_hell": (345, 45)}


def frames(**changes: object) -> dict[str, list[Row]]:
    """The workloads whose `count`, `sprite_size` and `picture` can be changed."""

    def changed(scenario: Scenario) -> Scenario:
        names = {field.name for field in fields(scenario)}
        return replace(scenario, **{name: value for name, value in changes.items() if name in names})

    def sprites(scenario: Scenario) -> str:
        picture = f" ({Path(scenario.picture).name})" if "picture" in changes else ""
        return f"{scenario.count:,} {scenario.sprite_size}x{scenario.sprite_size} sprites{picture}"

    def usual(scenario: Scenario, side: str) -> Versus:
        return Versus(peer(PYGAME, scenario, "pygame-ce, no RLEACCEL", f"Usual{side}"))

    def blitted(title: str, scenario: Scenario) -> Row:
        versus = [Versus(peer(PYGAME, scenario), 2), usual(scenario, type(scenario).__name__)]
        return Row(title, Mode.REAL, ours(scenario), versus)

    objects, array, layers, turning, dots, edges = map(
        changed, (Drift(20_000), Bounce(50_000), Layers(300), Turning(2_000), Dots(200_000), Edges(20_000))
    )
    calls = changed(Calls(5_000))
    loops = [
        Versus(peer(PYGAME, objects, "pygame-ce, the same loop", "Loop"), 1.8),
        usual(objects, "Loop"),
        Versus(peer(PYGAME, objects, "pygame-ce, prebuilt FRects"), 1),
        Versus(peer(ARCADE, objects), 10),
    ]
    circles = f"move {dots.count:,} translucent circles of radius {dots.sprite_size / 2:g}"
    return {
        "objects": [Row(f"move {sprites(objects)} in a Python loop", Mode.REAL, ours(objects), loops)],
        "array": [blitted(f"move {sprites(array)} with numpy", array)],
        "layers": [blitted(f"scroll 4 layers of pixel art and {sprites(layers)}, at 4x", layers)],
        "turning": [race(f"rotate {sprites(turning)}", Mode.REAL, turning, {PYGAME: 2})],
        "dots": [race(circles, Mode.REAL, dots, {MATPLOTLIB: 3})],
        "edges": [
            race(f"{edges.count:,} smooth lines, {edges.sprite_size} pixels long", Mode.REAL, edges, {PYGAME: 4})
        ],
        "calls": [
            race(f"{calls.count:,} calls for discs, squares and lines", Mode.REAL, calls, {PYGAME: 1, ARCADE: 20})
        ],
    }


def cores(**changes: object) -> dict[str, list[Row]]:
    """The CPU back end on every core, beside itself on 1, 2, 4 and so on."""
    most = usable_cores()
    fewer = [2**power for power in range(most.bit_length()) if 2**power < most] or [1]

    def confined(row: Row) -> Row:
        peers = [replace(row.ours, label=f"ours, {count} core{'s' * (count > 1)}", cores=count) for count in fewer]
        return Row(f"{row.title}, on {most} core{'s' * (most > 1)}", Mode.CPU, row.ours, list(map(Versus, peers)))

    return {name: list(map(confined, rows)) for name, rows in frames(**changes).items()}


def _example(name: str, times: float) -> Row:
    lead_in, timed = SPANS.get(name, (0, 0))
    entry = ours(Example(lead_in, name, BASELINE, timed), gauge="first_launch")
    before = older_tandem2d(BASELINE)
    return Row(
        f"examples/{name}.py", Mode.REAL, entry, [Versus(replace(entry, library=before, label=before.name), times)]
    )


def _start_up() -> list[Row]:
    warm, arcade = ours(Launch(64), gauge="warm_launch"), peer(ARCADE, Launch(64), gauge="warm_launch")
    cold = ours(Launch(64, first_ever=True), gauge="first_launch")
    return [
        Row("process start to first frame", Mode.REAL, warm, [Versus(arcade, at_most=1.2)]),
        Row("process start to first frame", Mode.HEADLESS, warm, [Versus(arcade, at_most=1.2)]),
        Row(
            "the first start ever, which compiles",
            Mode.REAL,
            cold,
            [Versus(replace(warm, label="ours, warm"), at_most=20)],
        ),
    ]


def _environments(title: str, scenario: Environments, times: float | None, *others: Versus) -> Row:
    in_place = peer(PYGAME, scenario, f"{PYGAME.name}, into the array", f"{type(scenario).__name__}InPlace")
    copying = peer(PYGAME, scenario, f"{PYGAME.name}, copying its surfaces")
    return Row(title, Mode.HEADLESS, ours(scenario), [*others, Versus(in_place, times), Versus(copying, times)])


def _one_environment() -> list[Row]:
    small, before = Poles(1), older_tandem2d(BASELINE)
    older = Versus(replace(ours(small), library=before, label=before.name), 3)
    return [
        _environments("one environment of four shapes, 600x400", Poles(1, (600, 400)), 1),
        _environments("one environment of four shapes, 84x84", small, None, older),
    ]


def _lights() -> Row:
    unshadowed = peer(ARCADE, Lights(50, shadows=False), "arcade, with no shadows")
    return Row(
        "50 lights over a tile map, ten moving and shadowed", Mode.REAL, ours(Lights(50)), [Versus(unshadowed, 3)]
    )


HEATMAP = {"heatmap": [race("a 1024x1024 field of floats changes", Mode.REAL, Field(1024), {MATPLOTLIB: 5})]}
LIGHTS = {
    "lights": [_lights()],
    "crypt": [Row("examples/crypt.py, walking among five fires", Mode.REAL, ours(Crypt(5)), [], {"ms": 16})],
}
WIDGETS = {
    "widgets": [
        race("200 buttons and labels, ten changing", Mode.REAL, Widgets(200), {ARCADE_GUI: 2, PYGAME_GUI: 2}),
        # arcade.gui cannot be imported without a display.
        race("200 buttons and labels, ten changing", Mode.HEADLESS, Widgets(200), {PYGAME_GUI: 2}),
    ],
    "scroll_view": [
        Row(
            "scroll a list of 10,000 buttons",
            Mode.REAL,
            ours(Scrolling(10_000)),
            [Versus(ours(Scrolling(100), "100 buttons"), at_most=2)],
        )
    ],
}
ENVIRONMENTS = {
    "forage": [_environments("64 environments of 500 circles, 84x84", Forage(64), 3)],
    "poles": [_environments("64 environments of four shapes, 84x84", Poles(64), 1)],
    "one_environment": _one_environment(),
}
PROGRAMS = {**{name: [_example(name, times)] for name, times in EXAMPLES.items()}, "start_up": _start_up()}
