"""Plain sprites, each image a texture of its own."""

from itertools import cycle

from benchmarks.scenarios import crowds
from benchmarks.sides.ours.base import Directed
from tandem2d import Sprite, Texture, actions


class Crowd(Directed):
    def __init__(self, scenario: crowds.Crowd) -> None:
        super().__init__()
        self.scenario = scenario
        textures = [Texture.from_array(image) for image in scenario.pictures()]
        sprites = [
            self.scene.add(Sprite(texture, position=(x, y), rotation=rotation, scale=scale))
            for (x, y, rotation, scale), texture in zip(scenario.poses().tolist(), cycle(textures))
        ]
        if scenario.acting:
            for sprite, (angle, turning, shrinking) in zip(sprites, scenario.acts().tolist(), strict=True):
                for action in (actions.RotateBy(angle, turning), actions.ScaleBy(scenario.shrunk, shrinking)):
                    sprite.run((action + action.reversed()).forever())

    def frame(self, index: int) -> None:
        self.director.step(self.scenario.dt(index))
