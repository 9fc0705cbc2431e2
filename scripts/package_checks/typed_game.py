"""Code as users write it, for type checkers. They also fail on an `ignore` that silences nothing."""

# pyright: reportUnnecessaryTypeIgnoreComment=true

from typing import Any, Unpack, assert_type

import numpy as np
from numpy.typing import NDArray

import tandem2d
from tandem2d import (
    Circle,
    Director,
    Event,
    Label,
    Node,
    Rect,
    Sprite,
    SpriteBatch,
    SpriteKeywords,
    Texture,
    Vec2,
    actions,
)
from tandem2d.actions import MoveBy


class Enemy(Sprite):
    opacity = 200.0

    def __init__(self, health: int, **keywords: Unpack[SpriteKeywords]) -> None:
        super().__init__("enemy.png", **keywords)
        self.health = health
        self.schedule(self.update)

    def update(self, dt: float) -> None:
        self.x += 10 * dt
        self.position += (0, dt)
        self.opacity -= dt
        self.scale_x *= 2


class Swarm(SpriteBatch):
    def update(self, dt: float) -> None:
        self.positions += dt


class Ripple(Circle):
    def update(self, dt: float) -> None:
        self.radius += dt


def clicked(event: Event) -> None:
    event.stop()


with Director(size=(640, 360), title="Typed") as director:
    hero = assert_type(director.scene.add(Sprite("hero.png", position=(1, 2), flip_x=True, blend="add")), Sprite)
    enemy = assert_type(director.scene.add(Enemy(3, z=1)), Enemy)
    label = assert_type(director.scene.overlay.add(Label("0", font_size=20, anchor=(0, 0))), Label)
    swarm = hero.add(Swarm(Texture.from_array(np.zeros((2, 2))), 10, scales=2))
    assert_type(hero.position, Vec2)
    assert_type(hero.position + enemy.position, Vec2)
    assert_type(hero.x, float)
    assert_type(hero.opacity, float)
    assert_type(hero.world_bounds, Rect)
    assert_type(hero.parent, Node | None)
    assert_type(label.text, str)
    assert_type(swarm.positions, NDArray[Any])
    assert_type(tandem2d.Polyline([(0, 0), (1, 1)]).points, NDArray[np.float64])
    assert_type(director.screenshot(), NDArray[np.uint8])
    assert_type(tandem2d.nodes_at([enemy], (0, 0)), list[Enemy])
    assert_type(tandem2d.nodes_at(hero, (0, 0)), list[Node])
    hero.position, hero.color, hero.scale, hero.texture = (3, 4), (255, 0, 0), 2, "other.png"
    swarm.positions = 0, 0
    hero.run((MoveBy((1, 0), duration=1) + actions.FadeOut(1) | actions.Delay(2)).forever()).cancel()
    hero.on("click", clicked)

    Sprite("hero.png", positon=(1, 2))  # type: ignore
    Sprite("hero.png", blend="plus")  # type: ignore
    Circle("wide")  # type: ignore
    Enemy(3, opacity="half")  # type: ignore
    hero.x = "left"  # type: ignore
    print(hero.helth)  # type: ignore
    director.scene.add("hero.png")  # type: ignore
    actions.MoveSideways()  # type: ignore
