"""A Canvas."""

from itertools import cycle

from benchmarks.scenarios import calls
from benchmarks.sides.ours.base import Directed
from tandem2d import Canvas


class Calls(Directed):
    def __init__(self, scenario: calls.Calls) -> None:
        super().__init__()
        self.canvas, self.radius = self.scene.add(Canvas()), scenario.sprite_size / 2
        self.layouts = cycle(scenario.layouts())

    def update(self, index: int) -> None:
        canvas, radius = self.canvas, self.radius
        for centre, box, start, end, first, second, third in next(self.layouts):
            canvas.circle(centre, radius, first)
            canvas.rect(box, second)
            canvas.line(start, end, third)
