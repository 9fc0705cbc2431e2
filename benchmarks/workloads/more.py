"""The workloads that guard one feature or one optimisation. They are in the benchmark's output only.

| Workload | How it is measured |
| --- | --- |
| cpu | CPU time a frame, over all threads of all of a library's processes, with frames held to 60 a second. |
| smoothness | The time between drawn frames, noted in the renderer. The first row is uncapped. The second has the
  default `fps` and `skip_frames`, so 16.7 ms is ideal, and lasts until the image shows. The sprites cover 10x10
  screens. The collector is on, and the game makes 500 reference cycles a frame. |
| input | From an XTest key press until the X server holds the changed picture, in 60ths of a second. |
| capacity | The largest count that was seen to average 60 fps, in a search that stops within 8% of the limit. |
| scenarios | The seven cases of Cocos2d-x's sprite performance test. One sprite stays on screen, for the check. |
| culling, auto_batching, reorder, overlap | tandem2d beside itself with one optimisation off, or a hand-made batch. |

For `capacity` and `scenarios`, each library keeps one process and replaces its scene.
"""

from dataclasses import replace

from benchmarks.libraries import ARCADE, COCOS2D, LOVE, PYGAME, PYGLET
from benchmarks.picture import BLENDS
from benchmarks.plan import Entry, Mode, Row, Versus
from benchmarks.scenarios.actions import Flipbook
from benchmarks.scenarios.arrays import Bounce, Nudge, Video
from benchmarks.scenarios.base import Scenario
from benchmarks.scenarios.crowds import Crowd
from benchmarks.scenarios.maps import MapLoad, MapPan
from benchmarks.scenarios.objects import Churn, Collisions, Drift, Shapes, Tree
from benchmarks.scenarios.observing import Observe
from benchmarks.scenarios.particles import Fountain
from benchmarks.scenarios.text import Labels
from benchmarks.scenarios.views import Pan, Sway
from benchmarks.workloads.terms import instancing, memory, ours, peer, race

ENGINE, PIXELS, HEADLESS = Mode.ENGINE, Mode.PIXELS, Mode.HEADLESS


def culling(what: str, **options: object) -> Row:
    world = Pan(1_000_000, screens=30)
    unculled = ours(world, "culling=False", culling=False, **options)
    return Row(f"pan over {what} on 30x30 screens", PIXELS, ours(world, **options), [Versus(unculled, 8)])


def batching(mode: Mode) -> Row:
    one_image = Versus(ours(Sway(20_000), "one image"), at_most=1.1)
    title = "20,000 sprites interleave 64 images"
    return Row(title, mode, ours(INTERLEAVED), [one_image], {"draw_calls": 1})


def y_sort(what: str, kind: type[Drift | Bounce]) -> Row:
    unsorted = Versus(ours(kind(20_000), "unsorted"))
    return Row(f"move and sort {what}", ENGINE, ours(kind(20_000, y_sort=True)), [unsorted])


def growth(what: str, scenario: Scenario) -> Row:
    tenth = ours(replace(scenario, count=scenario.count // 10), "a tenth as many")
    return Row(what, ENGINE, ours(scenario), [Versus(tenth, at_most=12)])


def crowd(what: str, images: int, **traits: object) -> Row:
    scenario = Crowd(5_000, images, **traits)
    title = f"5,000 sprites, {what}, {images} image{'s' * (images > 1)}"
    row = race(title, ENGINE, scenario, dict.fromkeys((ARCADE, COCOS2D), 3 if scenario.acting else None))
    return replace(row, shares_process=True)


def capacity(what: str, mode: Mode, *entries: Entry) -> Row:
    mine, *peers = (replace(entry, finds_most=True) for entry in entries)
    versus = [Versus(entry, figure="sprites") for entry in peers]
    return Row(f"the most at 60 fps, as {what}", mode, mine, versus, shares_process=True)


def smoothness(title: str, side: str) -> Row:
    game = ours(Churn(100_000, turnover=100, screens=10), side=side, gauge="frame_gaps")
    return Row(
        title, PIXELS, game, [], dict.fromkeys(("ms_mean", "ms_99th_percentile", "ms_worst", "full_collections"))
    )


CROWDS = {
    "placed": {},
    "scaled": {"scaled": True},
    "scaled and rotated": {"scaled": True, "rotated": True},
    "all off screen": {"off_screen": 1.0},
    "80% off screen": {"off_screen": 0.8},
    "running actions": {"acting": True},
    "actions, 80% off screen": {"acting": True, "off_screen": 0.8},
}
OBJECTS, INTERLEAVED = Drift(20_000), Sway(20_000, images=64)
MILLION, NUDGED, FEW = Bounce(1_000_000), Nudge(1_000_000), Bounce(20_000)
BUSY, MIXED, PLAIN = Sway(100_000), Sway(10_000, blends=tuple(BLENDS)), Sway(10_000)
NEIGHBOURS = ours(MIXED, "reorder=False", reorder=False)

WORKLOADS: dict[str, list[Row]] = {
    "small": [
        Row("move 100 sprites", mode, ours(Drift(100)), [Versus(peer(ARCADE, Drift(100)), at_most=1)])
        for mode in (ENGINE, PIXELS)
    ],
    "nudge": [
        Row("move 1,000,000 sprites by one numpy add", ENGINE, ours(NUDGED, side="arrays.Bounce"), [instancing(NUDGED)])
    ],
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
    "auto_batching": [
        Row(
            "20,000 plain Sprites of 64 images",
            mode,
            ours(INTERLEAVED),
            [
                Versus(ours(INTERLEAVED, "batching=False", batching=False)),
                Versus(ours(INTERLEAVED, "a SpriteBatch", as_batch=True)),
            ],
        )
        for mode in (ENGINE, PIXELS)
    ],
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
        race("move 50 sprites and read back 84x84", HEADLESS, Observe(50, (84, 84)), {PYGLET: None, ARCADE: None}),
        race("move 1,000 sprites and read back 1280x720", HEADLESS, Observe(1_000), {PYGLET: None, ARCADE: None}),
    ],
    "animation": [race("5,000 frame animations", ENGINE, Flipbook(5_000), {ARCADE: 3})],
    "collisions": [race("move 5,000 bullets and hit 200 enemies", ENGINE, Collisions(5_000), {ARCADE: 3})],
    "cpu": [
        Row(
            "CPU time of 20,000 objects held to 60 fps",
            ENGINE,
            ours(OBJECTS, gauge="cpu_time"),
            [Versus(peer(ARCADE, OBJECTS, gauge="cpu_time"), at_most=0.64, figure="ms_of_CPU")],
        )
    ],
    "memory": [
        memory("450,000 plain Sprites, added in one step", HEADLESS, Sway(10_000), "memory.Sprites", 700),
        memory("500,000 more in a batch, all columns in use", PIXELS, Sway(10_000, images=2), "memory.Batch", 160),
    ],
    "growth": [
        growth("move 100,000 sprites in a Python loop", Drift(100_000)),
        growth("move 1,000,000 sprites with numpy", MILLION),
        growth("rotate 20,000 parents of 10 sprites", Tree(20_000)),
    ],
    "smoothness": [
        smoothness("100,000 sprites, 100 replaced, garbage made", "smoothness.Game"),
        smoothness("the same at 60 fps, as a 4096x4096 PNG loads", "smoothness.Loading"),
    ],
    "input": [
        Row(
            "key press to picture, in a window at 60 fps",
            Mode.REAL,
            ours(Churn(100), side="keys.Lamp", gauge="input_delay"),
            [],
            {"frames_median": None, "frames_worst": 2},
        )
    ],
    "capacity": [
        capacity(what, mode, *entries)
        for what, entries in {
            "objects": [ours(OBJECTS), *(peer(library, OBJECTS) for library in (ARCADE, PYGAME, PYGLET, COCOS2D))],
            "arrays": [ours(FEW), instancing(FEW).peer, peer(LOVE, FEW, "LÖVE SpriteBatch")],
        }.items()
        for mode in (ENGINE, HEADLESS)
    ],
    "scenarios": [crowd(what, images, **traits) for what, traits in CROWDS.items() for images in (1, 14, 64)],
}
