"""Widgets in a layout, with rounded corners. The peers' have fixed places and sharp corners."""

from benchmarks.scenarios import widgets
from benchmarks.scenarios.base import HEIGHT
from benchmarks.sides.ours.base import Directed
from tandem2d import ui

THEME = ui.Theme(button=widgets.BUTTON_COLOR, font_size=widgets.FONT_SIZE, gap=widgets.GAP)


class Widgets(Directed):
    def __init__(self, scenario: widgets.Widgets) -> None:
        super().__init__()
        self.scenario = scenario
        self.widgets = [
            (ui.Button if scenario.is_button(index) else ui.Text)(
                scenario.text(index), size=scenario.cell, align="center"
            )
            for index in range(scenario.count)
        ]
        self.scene.overlay.add(ui.Grid(*self.widgets, columns=scenario.columns, dock="top_left", theme=THEME))

    def update(self, index: int) -> None:
        for at, text in self.scenario.changes(index):
            self.widgets[at].text = text

    def counters(self) -> dict[str, float]:
        return super().counters() | self.scenario.count_shown(self.picture())


class Scrolling(Directed):
    def __init__(self, scenario: widgets.Scrolling) -> None:
        super().__init__()
        self.scenario = scenario
        rows = [ui.Button(f"Button {index}", size=scenario.cell) for index in range(scenario.count)]
        self.view = self.scene.overlay.add(ui.ScrollView(*rows, height=HEIGHT, dock="top_left", theme=THEME))

    def update(self, index: int) -> None:
        self.view.scroll_y = self.scenario.offset(index)

    def counters(self) -> dict[str, float]:
        return super().counters() | self.scenario.count_shown(self.picture())
