"""pygame_gui: plain rectangles with no border, shadow or transition, which it builds quickest."""

from importlib import metadata

import pygame
import pygame_gui

from benchmarks.scenarios import text, widgets
from benchmarks.scenarios.base import DT, SIZE
from benchmarks.sides.pygame import Canvas

_LOOK = {
    "colours": {"normal_bg": "#" + bytes(widgets.BUTTON_COLOR).hex(), "normal_text": "#ffffff"},
    "font": {"name": "bundled", "size": str(widgets.FONT_SIZE), "regular_path": str(text.FONT)},
    "misc": {"shape": "rectangle", "border_width": "0", "shadow_width": "0"},
}


class Widgets(Canvas):
    version = metadata.version("pygame_gui")
    is_upside_down = False

    def __init__(self, scenario: widgets.Widgets) -> None:
        pygame.font.init()
        super().__init__()
        self.scenario = scenario
        self.manager = pygame_gui.UIManager(SIZE, {"button": _LOOK, "label": _LOOK}, enable_live_theme_updates=False)
        kinds = pygame_gui.elements.UILabel, pygame_gui.elements.UIButton
        self.widgets = [
            kinds[scenario.is_button(index)](pygame.Rect(corner, scenario.cell), scenario.text(index), self.manager)
            for index, corner in enumerate(scenario.corners())
        ]

    def update(self, index: int) -> None:
        for at, words in self.scenario.changes(index):
            self.widgets[at].set_text(words)

    def draw(self) -> None:
        self.manager.update(DT)
        self.screen.fill(0)
        self.manager.draw_ui(self.screen)

    def counters(self) -> dict[str, float]:
        return self.scenario.count_shown(self.picture())
