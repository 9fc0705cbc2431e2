"""Python touches each node."""

from collections import deque
from itertools import cycle, islice

import tandem2d
from benchmarks.scenarios import objects
from benchmarks.sides.ours.base import Directed
from tandem2d import Node, Sprite, Texture


class Mover(Sprite):
    __slots__ = ("vx", "vy")
    vx: float
    vy: float


class Drift(Directed):
    filter = "linear"

    def __init__(self, scenario: objects.Drift) -> None:
        super().__init__()
        self.scenario = scenario
        self.texture = Texture.from_array(scenario.sprite(), filter=self.filter)
        self.layer = self.scene.add(Node())
        if scenario.y_sort:
            self.layer.y_sort = True
        self.movers = scenario.populate(lambda x, y: self.layer.add(self.make(x, y)))

    def make(self, x: float, y: float) -> Node:
        return Mover(self.texture, position=(x, y))

    def update(self, index: int) -> None:
        self.scenario.steer(self.movers, index)
        for s in self.movers:
            s.x += s.vx
            s.y += s.vy


class Shapes(Drift):
    def __init__(self, scenario: objects.Shapes) -> None:
        self.circle_next = cycle([True, False])
        super().__init__(scenario)

    def make(self, x: float, y: float) -> Node:
        shapes, half = self.scenario, self.scenario.half_length
        if next(self.circle_next):
            return tandem2d.Circle(shapes.radius, position=(x, y), color=shapes.circle_color)
        return tandem2d.Line((-half, 0), (half, 0), width=shapes.thickness, position=(x, y), color=shapes.line_color)


class Collisions(Drift):
    def __init__(self, scenario: objects.Collisions) -> None:
        super().__init__(scenario)
        texture = Texture.from_array(scenario.enemy_image())
        self.enemies = [
            self.scene.add(Sprite(texture, position=point, z=-1)) for point in scenario.enemy_positions().tolist()
        ]

    def update(self, index: int) -> None:
        super().update(index)
        self.pairs = tandem2d.overlapping_pairs(self.movers, self.enemies)

    def counters(self) -> dict[str, float]:
        return super().counters() | {"pairs": len(self.pairs)}


class Churn(Directed):
    def __init__(self, scenario: objects.Churn, **options: object) -> None:
        super().__init__(**options)
        self.turnover = scenario.turnover
        self.birthplaces = scenario.birthplaces()
        self.sprites: deque[Sprite] = deque()
        self._create(scenario.count)

    def _create(self, count: int) -> None:
        keep, add, texture = self.sprites.append, self.scene.add, self.texture
        for x, y in islice(self.birthplaces, count):
            keep(add(Sprite(texture, position=(x, y))))

    def update(self, index: int) -> None:
        for _ in range(self.turnover):
            self.scene.remove(self.sprites.popleft())
        self._create(self.turnover)


class Tree(Directed):
    def __init__(self, scenario: objects.Tree) -> None:
        super().__init__()
        self.scenario = scenario
        self.parents = [self.scene.add(Node(position=hub)) for hub in scenario.hubs().tolist()]
        arms = scenario.arms().tolist()
        for parent in self.parents:
            for arm in arms:
                parent.add(Sprite(self.texture, position=arm))

    def update(self, index: int) -> None:
        self.scenario.turn(self.parents, index)
