"""Operations on Sprite objects. Each is done to every sprite, unless its title says otherwise."""

import numpy as np

from benchmarks.operations.base import Fixture, Undo
from benchmarks.scenarios.base import scatter
from tandem2d import Director, Node, Sprite, actions


class Sprites(Fixture):
    def __init__(self, director: Director, count: int) -> None:
        super().__init__(director, count)
        self.points = scatter(count).tolist()
        self.depths = np.random.default_rng(0).random(count).tolist()
        self.parents = self.root.add(Node()), self.root.add(Node())
        self._create()

    def _create(self) -> None:
        add, texture = self.parents[0].add, self.textures[0]
        self.sprites = [add(Sprite(texture, position=point)) for point in self.points]

    def _drop(self) -> None:
        for sprite in self.sprites:
            sprite.detach()
        self.sprites = []

    def idle(self, frame: int) -> None:
        """change nothing"""

    def xy(self, frame: int) -> None:
        """add to `x` and `y`"""
        step = frame % 2 - 0.5
        for sprite in self.sprites:
            sprite.x += step
            sprite.y += step

    def position(self, frame: int) -> None:
        """set `position`"""
        for sprite, (x, y) in zip(self.sprites, self.points, strict=True):
            sprite.position = x, y + frame % 2

    def rotation(self, frame: int) -> None:
        """set `rotation`"""
        for sprite in self.sprites:
            sprite.rotation = frame

    def scale(self, frame: int) -> None:
        """set `scale`"""
        value = 1 + 1 / frame
        for sprite in self.sprites:
            sprite.scale = value

    def skew(self, frame: int) -> Undo:
        """set `skew`"""
        for sprite in self.sprites:
            sprite.skew = 5, 10
        return lambda: self._reset("skew", (0, 0))

    def anchor(self, frame: int) -> None:
        """set `anchor`"""
        value = 0.5, 1 / frame
        for sprite in self.sprites:
            sprite.anchor = value

    def opacity(self, frame: int) -> None:
        """set `opacity`"""
        value = 255 - frame % 2
        for sprite in self.sprites:
            sprite.opacity = value

    def color(self, frame: int) -> None:
        """set `color`"""
        value = 255, frame % 256, 0
        for sprite in self.sprites:
            sprite.color = value

    def flip(self, frame: int) -> None:
        """set `flip_x`"""
        value = frame % 2 == 1
        for sprite in self.sprites:
            sprite.flip_x = value

    def visible(self, frame: int) -> Undo:
        """set `visible`"""
        for sprite in self.sprites:
            sprite.visible = False
        return lambda: self._reset("visible", True)

    def blend(self, frame: int) -> Undo:
        """set `blend`"""
        for sprite in self.sprites:
            sprite.blend = "add"
        return lambda: self._reset("blend", "normal")

    def texture(self, frame: int) -> None:
        """swap `texture`"""
        value = self.textures[frame % 2]
        for sprite in self.sprites:
            sprite.texture = value

    def hide_subtree(self, frame: int) -> Undo:
        """hide their parent"""
        self.root.visible = False
        return lambda: setattr(self.root, "visible", True)

    def move_parent(self, frame: int) -> None:
        """move their parent"""
        self.root.x = frame % 2

    def reparent(self, frame: int) -> None:
        """move to another parent"""
        add = self.parents[self.sprites[0].parent is self.parents[0]].add
        for sprite in self.sprites:
            add(sprite)

    def one_z(self, frame: int) -> None:
        """set `z` of one"""
        self.sprites[frame % self.count].z -= 1

    def z(self, frame: int) -> None:
        """shuffle `z`"""
        for sprite, depth in zip(self.sprites, self.depths, strict=True):
            sprite.z = depth * frame * 997 % 1

    def global_z(self, frame: int) -> None:
        """shuffle `global_z`"""
        for sprite, depth in zip(self.sprites, self.depths, strict=True):
            sprite.global_z = depth * frame * 991 % 1

    def _reset(self, name: str, value: object) -> None:
        for sprite in self.sprites:
            setattr(sprite, name, value)


class Lives(Sprites):
    def __init__(self, director: Director, count: int) -> None:
        super().__init__(director, count)
        self.action = actions.RotateBy(360, 1000)

    def drop(self, frame: int) -> Undo:
        """detach and drop"""
        self._drop()
        return self._create

    def create(self, frame: int) -> Undo:
        """create and add"""
        kept = self.sprites
        self._create()
        return lambda: (self._drop(), setattr(self, "sprites", kept))

    def run(self, frame: int) -> Undo:
        """start an action"""
        action = self.action
        handles = [sprite.run(action) for sprite in self.sprites]
        return lambda: [handle.cancel() for handle in handles]

    def schedule(self, frame: int) -> Undo:
        """schedule a function for every step"""
        handles = [sprite.schedule(_nothing) for sprite in self.sprites]
        return lambda: [handle.cancel() for handle in handles]

    def schedule_once(self, frame: int) -> Undo:
        """start a timer"""
        handles = [sprite.schedule_once(_nothing, 1000) for sprite in self.sprites]
        return lambda: [handle.cancel() for handle in handles]


class Chain(Fixture):
    def __init__(self, director: Director, count: int) -> None:
        super().__init__(director, count)
        self.tip: Node = self.root.add(Node(position=(640, 360)))
        for _ in range(count):
            self.tip = self.tip.add(Sprite(self.textures[0]))

    def deep_root(self, frame: int) -> None:
        """one chain of parents: move its root"""
        self.root.x = frame % 2

    def deep_tip(self, frame: int) -> None:
        """one chain of parents: move its tip"""
        self.tip.x = frame % 2

    def deep_add(self, frame: int) -> Undo:
        """one chain of parents: add to its tip"""
        return self.tip.add(Sprite(self.textures[0])).detach


def _nothing(dt: float) -> None:
    pass
