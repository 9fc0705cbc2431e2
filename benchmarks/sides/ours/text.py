"""Labels are laid out inside `step`."""

from benchmarks.scenarios import text
from benchmarks.sides.ours.base import Directed
from tandem2d import Label

#: The share of the bundled font's line that lies below the baseline.
BASELINE = 0.215


class Labels(Directed):
    def __init__(self, scenario: text.Labels) -> None:
        super().__init__()
        self.scenario = scenario
        self.labels = [
            self.scene.add(Label(font=text.FONT, font_size=size, anchor=(0, BASELINE), position=(x, y)))
            for x, y, size in scenario.places()
        ]

    def update(self, index: int) -> None:
        for label, words in zip(self.labels, self.scenario.texts(index), strict=True):
            label.text = words

    def counters(self) -> dict[str, float]:
        return super().counters() | self.scenario.count_shown(self.picture())
