"""Actions run inside `step`."""

from itertools import cycle

from benchmarks.scenarios import actions as scenarios
from benchmarks.sides.ours.base import Directed
from tandem2d import Sprite, Texture, actions


class Tweens(Directed):
    def __init__(self, scenario: scenarios.Tweens) -> None:
        super().__init__()
        self.scenario = scenario
        for x, y, dx, dy in scenario.moves().tolist():
            sprite = self.scene.add(Sprite(self.texture, position=(x, y)))
            sprite.run(actions.MoveBy((dx, dy), duration=scenario.duration))

    def frame(self, index: int) -> None:
        if self.scenario.grows:
            self.scene.add(Sprite(self.texture, position=self.scenario.away))
        self.director.step(self.scenario.dt(index))


class Flipbook(Directed):
    def __init__(self, scenario: scenarios.Flipbook) -> None:
        super().__init__()
        textures = [Texture.from_array(image) for image in scenario.images()]
        reels = [[textures[i] for i in reel] for reel in scenario.reels()]
        loops = [(reel[0], actions.Animate(reel, fps=scenario.fps).forever()) for reel in reels]
        for point, (first, loop) in zip(scenario.positions().tolist(), cycle(loops)):
            self.scene.add(Sprite(first, position=point)).run(loop)
