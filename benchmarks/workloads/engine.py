"""The headline engine costs: the GL back end on a driver that draws nothing.

`memory` is the rise in both processes' resident memory for each sprite added. The ring has a fixed size and is left
out. The sprites are too small to cover a pixel, so that a rasteriser's queues do not count.

In `workers`, logic waits for both at every frame, so each frame drawn has all of its rows written anew.
"""

from benchmarks.libraries import ARCADE, COCOS2D, LOVE, PYGLET
from benchmarks.plan import Mode, Row, Versus
from benchmarks.scenarios.actions import Tweens
from benchmarks.scenarios.arrays import Bounce
from benchmarks.scenarios.objects import Churn, Drift, Tree
from benchmarks.scenarios.views import Sway
from benchmarks.scenarios.workers import Attraction
from benchmarks.workloads.terms import instancing, memory, ours, peer, race

ENGINE = Mode.ENGINE
MILLION, BODIES = Bounce(1_000_000), Attraction(100_000)

WORKLOADS = {
    "objects": [
        race("move 20,000 sprites in a Python loop", ENGINE, Drift(20_000), {ARCADE: 3.5, PYGLET: None, COCOS2D: None})
    ],
    "array": [
        Row(
            "move 1,000,000 sprites with numpy",
            ENGINE,
            ours(MILLION),
            [instancing(MILLION, 1.3), Versus(peer(LOVE, MILLION, "LÖVE SpriteBatch"), 10)],
        )
    ],
    "tree": [race("rotate 2,000 parents of 10 sprites", ENGINE, Tree(2_000), {COCOS2D: 60})],
    # Few sprites, because each removal costs arcade time in proportion to its list.
    "churn": [race("replace 2,000 of 4,000 sprites", ENGINE, Churn(4_000, turnover=2_000), {ARCADE: 3})],
    "actions": [
        race("20,000 running MoveBy", ENGINE, Tweens(20_000), {COCOS2D: 100}),
        race("the same, with a node added each frame", ENGINE, Tweens(20_000, grows=True), {COCOS2D: 100}),
    ],
    "workers": [
        *(
            Row(
                f"two workers move 1,000,000 shared rows, {how}",
                ENGINE,
                ours(MILLION, side=side),
                [Versus(ours(MILLION, "written in logic"), at_most=1.3)],
            )
            for how, side in (("told by a pipe", "workers.Piped"), ("in an executor", "workers.Shared"))
        ),
        Row(
            "two workers simulate 100,000 bodies",
            ENGINE,
            ours(BODIES, side="workers.Shared"),
            [
                Versus(ours(BODIES, "no workers", "workers.Alone"), 1.6),
                Versus(ours(BODIES, "the pool returns arrays", "workers.Returned"), 1),
            ],
        ),
    ],
    "memory": [memory("450,000 plain Sprites, added in one step", ENGINE, Sway(10_000), "memory.Sprites", 700)],
}
