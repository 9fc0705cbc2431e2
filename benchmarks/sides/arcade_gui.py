"""arcade.gui: flat buttons and labels of fixed size, in no layout. Its manager redraws only what asks for it."""

from benchmarks.scenarios import text, widgets
from benchmarks.scenarios.base import HEIGHT
from benchmarks.sides.arcade import Listed

# isort: split
import arcade.gui

_POINTS = widgets.FONT_SIZE * 72 / 96


class Widgets(Listed):
    def __init__(self, scenario: widgets.Widgets) -> None:
        super().__init__()
        arcade.load_font(text.FONT)
        self.scenario, self.manager, self.widgets = scenario, arcade.gui.UIManager(self.window), []
        (width, height), font = scenario.cell, {"font_name": text.FAMILY, "font_size": _POINTS}
        look = arcade.gui.UIFlatButton.UIStyle(bg=(*widgets.BUTTON_COLOR, 255), **font)
        style = dict.fromkeys(("normal", "hover", "press", "disabled"), look)
        for index, (x, y) in enumerate(scenario.corners()):
            box = {"x": x, "y": HEIGHT - y - height, "width": width, "height": height, "text": scenario.text(index)}
            if scenario.is_button(index):
                widget = arcade.gui.UIFlatButton(**box, style=style)
            else:  # with a background, a new text redraws only the label
                widget = arcade.gui.UILabel(**box, **font, align="center").with_background(color=arcade.color.BLACK)
            self.widgets.append(self.manager.add(widget))

    def update(self, index: int) -> None:
        for at, words in self.scenario.changes(index):
            self.widgets[at].text = words

    def draw(self) -> None:
        self.manager.draw()

    def counters(self) -> dict[str, float]:
        return self.scenario.count_shown(self.picture())
