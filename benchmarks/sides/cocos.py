"""cocos2d, on pyglet 1.5: sprites under a `BatchNode`, and one `position` write for each move."""

from benchmarks.sides.pyglet_window import PygletWindow, centred_texture

# isort: split
from functools import cache
from itertools import cycle

import cocos
import pyglet
from cocos.director import director

from benchmarks.scenarios import actions, crowds, objects
from benchmarks.scenarios.base import SIZE, SPRITE, sprite_image


@cache
def window() -> pyglet.window.BaseWindow:
    return director.init(*SIZE, vsync=False, visible=False, autoscale=False)


class Staged(PygletWindow):
    version = f"{cocos.version} (pyglet {pyglet.version})"

    def __init__(self) -> None:
        super().__init__(window())
        pyglet.clock.set_default(pyglet.clock.Clock())  # without the actions of the side before
        director.set_projection2D()
        self.texture = centred_texture(sprite_image())
        self.scene = cocos.scene.Scene()
        self.scene.on_enter()

    def add_batch(self, sprites: list[cocos.sprite.Sprite]) -> cocos.batch.BatchNode:
        batch = cocos.batch.BatchNode()
        for sprite in sprites:
            batch.add(sprite)
        self.scene.add(batch)
        return batch

    def draw(self) -> None:
        self.scene.visit()


class Mover(cocos.sprite.Sprite):
    vx: float
    vy: float


class Drift(Staged):
    def __init__(self, scenario: objects.Drift) -> None:
        super().__init__()
        self.scenario = scenario
        self.movers = scenario.populate(lambda x, y: Mover(self.texture, (x, y)))
        self.add_batch(self.movers)

    def update(self, index: int) -> None:
        self.scenario.steer(self.movers, index)
        for s in self.movers:
            x, y = s.position
            s.position = x + s.vx, y + s.vy


class Tree(Staged):
    """Each parent is a batch: inside one batch, a sprite ignores its parent's transform."""

    def __init__(self, scenario: objects.Tree) -> None:
        super().__init__()
        self.scenario = scenario
        self.parents = []
        arms = scenario.arms().tolist()
        for hub in scenario.hubs().tolist():
            parent = self.add_batch([cocos.sprite.Sprite(self.texture, arm) for arm in arms])
            parent.position = hub
            self.parents.append(parent)

    def update(self, index: int) -> None:
        self.scenario.turn(self.parents, index)


class Tweens(Staged):
    def __init__(self, scenario: actions.Tweens) -> None:
        super().__init__()
        self.scenario = scenario
        moves = scenario.moves().tolist()
        sprites = [cocos.sprite.Sprite(self.texture, (x, y)) for x, y, _, _ in moves]
        self.batch = self.add_batch(sprites)
        for sprite, (_, _, dx, dy) in zip(sprites, moves, strict=True):
            sprite.do(cocos.actions.MoveBy((dx, dy), scenario.duration))
        # A node ignores the first tick after it enters the scene.
        pyglet.clock.get_default().call_scheduled_functions(0)

    def update(self, index: int) -> None:
        if self.scenario.grows:
            self.batch.add(cocos.sprite.Sprite(self.texture, self.scenario.away))
        pyglet.clock.get_default().call_scheduled_functions(self.scenario.dt(index))


class Crowd(Staged):
    """The images share an atlas, as `pyglet.resource` would have them, so the batch is one draw."""

    def __init__(self, scenario: crowds.Crowd) -> None:
        super().__init__()
        self.scenario = scenario
        atlas = pyglet.image.atlas.TextureAtlas(128, 128)
        images = [
            pyglet.image.ImageData(SPRITE, SPRITE, "RGBA", image[::-1].tobytes()) for image in scenario.pictures()
        ]
        regions = [atlas.add(image, border=1) for image in images]
        sprites = [
            cocos.sprite.Sprite(region, (x, y), rotation, scale)
            for (x, y, rotation, scale), region in zip(scenario.poses().tolist(), cycle(regions))
        ]
        self.add_batch(sprites)
        if scenario.acting:
            for sprite, (angle, turning, shrinking) in zip(sprites, scenario.acts().tolist(), strict=True):
                for action in (
                    cocos.actions.RotateBy(angle, turning),
                    cocos.actions.ScaleBy(scenario.shrunk, shrinking),
                ):
                    sprite.do(cocos.actions.Repeat(action + cocos.actions.Reverse(action)))
            self.update(0)  # A node ignores the first tick after it enters the scene.

    def update(self, index: int) -> None:
        pyglet.clock.get_default().call_scheduled_functions(self.scenario.dt(index))
