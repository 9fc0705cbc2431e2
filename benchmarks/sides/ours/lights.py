"""A Lighting over a TileMap."""

from benchmarks.scenarios import lights
from benchmarks.sides.ours.base import Directed
from tandem2d import Light, Lighting, Texture, TileMap


class Lights(Directed):
    def __init__(self, scenario: lights.Lights) -> None:
        super().__init__()
        self.scenario, tiles = scenario, [Texture.from_array(image) for image in scenario.images()]
        level = self.scene.add(TileMap.from_array(scenario.ids(), tiles, solid=[lights.PILLAR]))
        self.scene.add(Lighting(lights.AMBIENT, casters=[level]))
        made = [
            self.scene.add(Light(radius, color, position=place, shadows=scenario.shadows and at < scenario.moving))
            for at, ((radius, color), place) in enumerate(zip(scenario.lights(), scenario.positions(0), strict=True))
        ]
        self.movers = made[: scenario.moving]

    def update(self, index: int) -> None:
        self.scene.camera.position = self.scenario.camera(index)
        for light, place in zip(self.movers, self.scenario.positions(index), strict=False):
            light.position = place
