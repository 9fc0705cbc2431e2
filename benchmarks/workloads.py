"""Every workload, its peers and its targets.

To add one: a scenario, a side for each library, and a row here. A side is named after its scenario.
"""

from benchmarks.libraries import (
    ARCADE,
    COCOS2D,
    LOVE,
    MODERNGL,
    MULTIPROCESSING,
    PYGAME,
    PYGLET,
    TANDEM2D,
    Library,
)
from benchmarks.picture import BLENDS
from benchmarks.plan import Entry, Mode, Row, Versus
from benchmarks.scenarios.actions import Flipbook, Tweens
from benchmarks.scenarios.arrays import Bounce, Messages, Nudge, Video
from benchmarks.scenarios.base import Scenario
from benchmarks.scenarios.maps import MapLoad, MapPan
from benchmarks.scenarios.objects import Churn, Collisions, Drift, Shapes, Tree
from benchmarks.scenarios.observing import Observe
from benchmarks.scenarios.particles import Fountain
from benchmarks.scenarios.text import Labels
from benchmarks.scenarios.views import Pan, Sway

ENGINE, PIXELS = Mode.ENGINE, Mode.PIXELS


def ours(scenario: Scenario, label: str = "", side: str = "", **options: object) -> Entry:
    kind = type(scenario)
    side = side or f"{kind.__module__.rpartition('.')[2]}.{kind.__name__}"
    return Entry(TANDEM2D, scenario, f"ours, {label}" if label else "ours", side, tuple(options.items()))


def peer(library: Library, scenario: Scenario, label: str = "", side: str = "") -> Entry:
    return Entry(library, scenario, label or library.name, side or type(scenario).__name__)


def race(title: str, mode: Mode, scenario: Scenario, better: dict[Library, float | None]) -> Row:
    """Ours beside each library on one scenario, and how many times faster it must be."""
    versus = [Versus(peer(library, scenario), times) for library, times in better.items()]
    return Row(title, mode, ours(scenario), versus)


def instancing(scenario: Bounce, at_most: float | None = None) -> Versus:
    return Versus(peer(MODERNGL, scenario, "hand-written GL", "Bounce"), at_most=at_most)


def culling(what: str, **options: object) -> Row:
    world = Pan(1_000_000, screens=30)
    unculled = ours(world, "culling=False", culling=False, **options)
    return Row(f"pan over {what} on 30x30 screens", PIXELS, ours(world, **options), [Versus(unculled, 8)])


def batching(mode: Mode) -> Row:
    one_image = Versus(ours(Sway(20_000), "one image"), at_most=1.1)
    title = "20,000 sprites interleave 64 images"
    return Row(title, mode, ours(Sway(20_000, images=64)), [one_image], {"draw_calls": 1})


def y_sort(what: str, kind: type[Drift | Bounce]) -> Row:
    unsorted = Versus(ours(kind(20_000), "unsorted"))
    return Row(f"move and sort {what}", ENGINE, ours(kind(20_000, y_sort=True)), [unsorted])


MILLION, NUDGED, FEW = Bounce(1_000_000), Nudge(1_000_000), Bounce(20_000)
BUSY, MIXED, PLAIN = Sway(100_000), Sway(10_000, blends=tuple(BLENDS)), Sway(10_000)
MEBIBYTE = Messages(2**20)
NEIGHBOURS = ours(MIXED, "reorder=False", reorder=False)

WORKLOADS: dict[str, list[Row]] = {
    "objects": [
        race(
            "move 20,000 sprites in a Python loop",
            ENGINE,
            Drift(20_000),
            {ARCADE: 3, PYGAME: 2, PYGLET: None, COCOS2D: None},
        )
    ],
    "array": [
        Row(
            "move 1,000,000 sprites with numpy",
            ENGINE,
            ours(MILLION),
            [instancing(MILLION, 1.3), Versus(peer(LOVE, MILLION, "LÖVE SpriteBatch"), 10)],
        ),
        Row(
            "the same, with the numpy cut to one add",
            ENGINE,
            ours(NUDGED, side="arrays.Bounce"),
            [instancing(NUDGED)],
        ),
        Row("move 20,000 sprites with numpy", PIXELS, ours(FEW), [instancing(FEW, 1.15)]),
    ],
    "tree": [race("rotate 2,000 parents of 10 sprites", ENGINE, Tree(2_000), {COCOS2D: 40})],
    # Few sprites, because each removal costs arcade time in proportion to its list.
    "churn": [race("replace 2,000 of 4,000 sprites", ENGINE, Churn(4_000, turnover=2_000), {ARCADE: 2})],
    "world": [race("pan over 200,000 sprites on 10x10 screens", PIXELS, Pan(200_000), {ARCADE: 2.5})],
    "culling": [culling("1,000,000 Sprites"), culling("a batch of 1,000,000", as_batch=True)],
    "static": [
        Row(
            "100,000 sprites, none changed",
            ENGINE,
            ours(Churn(100_000)),
            [Versus(ours(Drift(100_000), "all moving"), at_most=0.05)],
            {"bytes_sent": 256, "nodes_transformed": 0, "reorders": 0},
        )
    ],
    "spawn": [
        Row(
            "replace 1 of 200,000 sprites",
            ENGINE,
            ours(Churn(200_000, turnover=1)),
            [Versus(ours(Churn(200_000), "static"), at_most=3)],
        )
    ],
    "batching": [batching(ENGINE), batching(PIXELS)],
    "reorder": [
        Row(
            "10,000 sprites alternate 4 blend modes",
            ENGINE,
            ours(MIXED),
            [Versus(NEIGHBOURS, 20, figure="draw_calls"), Versus(NEIGHBOURS)],
        ),
        # "No slower", with room for the noise between two runs of the same code.
        Row(
            "10,000 sprites with one batch key",
            ENGINE,
            ours(PLAIN),
            [Versus(ours(PLAIN, "reorder=False", reorder=False), at_most=1.05)],
        ),
    ],
    "overlap": [
        Row(
            "logic and rendering of equal cost",
            ENGINE,
            ours(BUSY, side="views.Overlap"),
            [Versus(ours(BUSY, "sync() each step", "views.Overlap", take_turns=True), 1.7)],
        )
    ],
    "ring": [
        Row(
            "copy 1 MiB into and out of a channel",
            Mode.NO_DRAWING,
            ours(MEBIBYTE, side="ring.Messages"),
            [
                Versus(peer(MULTIPROCESSING, MEBIBYTE, "Pipe", "Pipe"), 8),
                Versus(peer(MULTIPROCESSING, MEBIBYTE, "Queue", "Queue")),
            ],
        )
    ],
    "particles": [race("100,000 live particles", ENGINE, Fountain(100_000), {LOVE: 2})],
    "labels": [race("change the text of 500 labels", ENGINE, Labels(500), {PYGLET: 15, PYGAME: 1})],
    "shapes": [race("move 10,000 circles and lines", ENGINE, Shapes(10_000), {PYGLET: 5})],
    "tile_map": [
        Row(
            "pan over 1024x1024 tiles",
            ENGINE,
            ours(MapPan(1024)),
            [Versus(ours(MapPan(64), "64x64 tiles"), at_most=1.2)],
        ),
        # A smaller map, because a trial loads it several times and arcade takes seconds even over this.
        race("load 256x256 tiles and draw them", ENGINE, MapLoad(256), {ARCADE: 5}),
    ],
    "y_sort": [y_sort("20,000 Sprites", Drift), y_sort("a batch of 20,000", Bounce)],
    "texture": [race("update a 1280x720 texture", mode, Video(4), {PYGLET: None}) for mode in (ENGINE, PIXELS)],
    "screenshot": [
        race("move 50 sprites and read back 84x84", PIXELS, Observe(50, (84, 84)), {PYGLET: None, ARCADE: None}),
        race("move 1,000 sprites and read back 1280x720", PIXELS, Observe(1_000), {PYGLET: None, ARCADE: None}),
    ],
    "actions": [race("20,000 running MoveBy", ENGINE, Tweens(20_000), {COCOS2D: 40})],
    "animation": [race("5,000 frame animations", ENGINE, Flipbook(5_000), {ARCADE: 3})],
    "collisions": [race("move 5,000 bullets and hit 200 enemies", ENGINE, Collisions(5_000), {ARCADE: 3})],
}
