"""numpy writes a batch's columns, or a texture."""

from itertools import cycle

from benchmarks.scenarios import arrays
from benchmarks.scenarios.base import CENTRE
from benchmarks.sides.ours.base import Directed
from tandem2d import Sprite, SpriteBatch, Texture


class Bounce(Directed):
    def __init__(self, scenario: arrays.Bounce) -> None:
        super().__init__()
        self.batch = self.scene.add(SpriteBatch(Texture.from_array(scenario.sprite()), scenario.count))
        self.batch.positions = scenario.positions()
        if scenario.y_sort:
            self.batch.y_sort = True
        self.move = scenario.mover()

    def update(self, index: int) -> None:
        self.move(self.batch.positions)


class Video(Directed):
    def __init__(self, scenario: arrays.Video) -> None:
        super().__init__()
        images = scenario.images()
        self.texture = Texture.from_array(images[-1])
        self.images = cycle(images)
        self.scene.add(Sprite(self.texture, position=CENTRE))

    def update(self, index: int) -> None:
        self.texture.update(next(self.images))
