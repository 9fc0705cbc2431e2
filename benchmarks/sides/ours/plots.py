"""A CircleBatch, a LineBatch and a Heatmap."""

from itertools import cycle

from benchmarks.scenarios import plots
from benchmarks.scenarios.base import CENTRE, HEIGHT
from benchmarks.sides.ours.base import Directed
from tandem2d import CircleBatch, LineBatch


class Dots(Directed):
    def __init__(self, scenario: plots.Dots) -> None:
        super().__init__()
        self.dots = self.scene.add(CircleBatch(scenario.count, scenario.sprite_size / 2, color=scenario.color))
        self.dots.positions, self.move = scenario.positions(), scenario.mover()

    def update(self, index: int) -> None:
        self.move(self.dots.positions)


class Edges(Directed):
    def __init__(self, scenario: plots.Edges) -> None:
        super().__init__()
        self.lines = self.scene.add(LineBatch(scenario.count, color=scenario.color))
        self.layouts = cycle(scenario.layouts())

    def update(self, index: int) -> None:
        self.lines.starts, self.lines.ends = next(self.layouts)


class Field(Directed):
    def __init__(self, scenario: plots.Field) -> None:
        from tandem2d import Heatmap  # which an older revision lacks

        super().__init__()
        fields = scenario.fields()
        style = {"colormap": scenario.colors, "range": (-1, 1), "size": (HEIGHT, HEIGHT), "position": CENTRE}
        self.heatmap, self.fields = self.scene.add(Heatmap(fields[0], **style)), cycle(fields)

    def update(self, index: int) -> None:
        self.heatmap.values = next(self.fields)
