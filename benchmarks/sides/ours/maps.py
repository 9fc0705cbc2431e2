"""A TileMap from a file."""

from benchmarks.scenarios import maps
from benchmarks.sides.ours.base import Directed
from tandem2d import TileMap


class MapPan(Directed):
    def __init__(self, scenario: maps.MapPan) -> None:
        super().__init__()
        self.scenario, self.path = scenario, scenario.save()
        self.map = self.scene.add(TileMap.load(self.path))

    def update(self, index: int) -> None:
        self.scene.camera.position = self.scenario.camera(index)


class MapLoad(MapPan):
    def update(self, index: int) -> None:
        super().update(0)
        self.map.detach()
        self.map = self.scene.add(TileMap.load(self.path))

    def draw(self) -> None:
        # No overlap with the next load: the figure is how long one takes to appear.
        super().draw()
        self.finish()
