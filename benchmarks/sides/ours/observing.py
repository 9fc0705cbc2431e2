"""A step, then a screenshot."""

from itertools import cycle

import numpy as np

from benchmarks.scenarios import observing
from benchmarks.sides.ours.base import Directed
from tandem2d import Sprite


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
