"""A step, then a screenshot."""

from itertools import cycle

import numpy as np

import tandem2d
from benchmarks.scenarios import observing
from benchmarks.scenarios.base import DT
from benchmarks.sides.ours.base import DEFAULTS, Directed
from tandem2d import Circle, CircleBatch, Director, Node, Rectangle, Sprite


class Observe(Directed):
    def __init__(self, scenario: observing.Observe) -> None:
        super().__init__(scenario.size)
        self.places = cycle(scenario.places())
        self.sprites = [self.scene.add(Sprite(self.texture)) for _ in range(scenario.count)]

    def frame(self, index: int) -> None:
        for sprite, (x, y) in zip(self.sprites, next(self.places), strict=True):
            sprite.x, sprite.y = x, y
        self.draw()
        self.observation = self.director.screenshot()

    def picture(self) -> np.ndarray:
        return observing.on_full_screen(self.observation)


class Environments(Directed):
    def __init__(self, scenario: observing.Environments) -> None:
        super().__init__(scenario.size)
        others = [Director(scenario.size, **DEFAULTS) for _ in range(scenario.count - 1)]
        self.scenario, self.directors = scenario, [self.director, *others]
        self.observations = np.zeros((scenario.count, *scenario.size[::-1], 3), np.uint8)

    def draw(self) -> None:
        if len(self.directors) == 1:  # which an older revision can run too
            self.director.step(DT)
            self.observations = self.director.screenshot()[None]
        else:
            tandem2d.step_all(self.directors, DT)
            tandem2d.screenshots(self.directors, out=self.observations)

    def picture(self) -> np.ndarray:
        return self.scenario.side_by_side(self.observations)

    def close(self) -> None:
        for director in self.directors[1:]:
            director.close()


class Forage(Environments):
    def __init__(self, scenario: observing.Forage) -> None:
        super().__init__(scenario)
        self.places = cycle(scenario.discs().astype(np.float32))
        self.batches = [
            each.scene.add(CircleBatch(scenario.circles, radius=scenario.radius, color=scenario.color))
            for each in self.directors
        ]

    def update(self, index: int) -> None:
        for batch, places in zip(self.batches, next(self.places), strict=True):
            batch.positions = places


class Poles(Environments):
    def __init__(self, scenario: observing.Poles) -> None:
        super().__init__(scenario)
        self.places, self.carts = cycle(scenario.discs()[:, :, 0, 0].tolist()), []
        (track, _, grey), *moving = scenario.boxes()
        level = scenario.size[1] // 4
        for director in self.directors:
            director.scene.add(Rectangle(track, position=(scenario.size[0] // 2, level), color=grey))
            self.carts.append(cart := director.scene.add(Node(y=level)))
            for size, rise, color in moving:
                cart.add(Rectangle(size, y=rise, color=color))
            cart.add(Circle(scenario.axle[0], color=scenario.axle[1]))

    def update(self, index: int) -> None:
        for cart, x in zip(self.carts, next(self.places), strict=True):
            cart.x = x
