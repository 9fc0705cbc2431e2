"""TiledSprites, turning Sprites, and Groups."""

from benchmarks.scenarios import games
from benchmarks.scenarios.base import CENTRE
from benchmarks.sides.ours.base import Directed
from benchmarks.sides.ours.objects import Drift, Mover
from tandem2d import Blur, Group, Node, Sprite, Texture, TiledSprite


class Layers(Drift):
    filter = "nearest"

    def __init__(self, scenario: games.Layers) -> None:
        super().__init__(scenario)
        textures = [Texture.from_array(layer, filter=self.filter) for layer in scenario.layers()]
        self.backdrops = [
            self.scene.add(TiledSprite(texture, texture.size, position=CENTRE, scale=scenario.zoom, z=-1))
            for texture in textures
        ]

    def make(self, x: float, y: float) -> Node:
        return Mover(self.texture, position=(x, y), scale=self.scenario.zoom)

    def update(self, index: int) -> None:
        super().update(index)
        for backdrop, scroll in zip(self.backdrops, self.scenario.scrolls(index), strict=True):
            backdrop.offset = -scroll / self.scenario.zoom, 0


class Spinner(Sprite):
    spin: float


class Turning(Directed):
    def __init__(self, scenario: games.Turning) -> None:
        super().__init__()
        texture = Texture.from_array(scenario.sprite())
        self.spinners = []
        for x, y, angle, spin in scenario.poses().tolist():
            self.spinners.append(spinner := self.scene.add(Spinner(texture, position=(x, y), rotation=angle)))
            spinner.spin = spin

    def update(self, index: int) -> None:
        for s in self.spinners:
            s.rotation += s.spin


class Effect(Directed):
    def __init__(self, scenario: games.Effect) -> None:
        super().__init__()
        self.scenario, self.content = scenario, self.scene.add(Node())
        for _ in range(scenario.quads):
            self.scene.add(Sprite(Texture.from_array(scenario.veil()), position=CENTRE))

    def update(self, index: int) -> None:
        self.content.x = self.scenario.offset(index)


class Blurred(Effect):
    def __init__(self, scenario: games.Blurred) -> None:
        super().__init__(scenario)
        parent = self.content.add(Node() if scenario.quads else Group(material=Blur(scenario.count)))
        parent.add(Sprite(Texture.from_array(scenario.image()), position=CENTRE))


class Faded(Effect):
    def __init__(self, scenario: games.Faded) -> None:
        super().__init__(scenario)
        under, over = map(Texture.from_array, scenario.images())
        for point in scenario.positions().tolist():
            pair = self.content.add(Node() if scenario.quads else Group(opacity=scenario.opacity))
            pair.position = point
            pair.add(Sprite(under, x=-scenario.reach))
            pair.add(Sprite(over, x=scenario.reach))
