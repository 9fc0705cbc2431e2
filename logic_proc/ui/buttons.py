"""Button and Checkbox."""

from collections.abc import Callable
from typing import Literal, Unpack

from logic_proc.base import arguments
from logic_proc.base.geometry import Rect
from logic_proc.nodes.fields import setting
from logic_proc.nodes.node import Node
from logic_proc.nodes.shapes import Line
from logic_proc.nodes.sprite import Sprite
from logic_proc.resources.texture import Texture, TextureSource, as_texture
from logic_proc.ui.control import Control, ControlKeywords, callback, notify
from logic_proc.ui.plate import Plate, add_part
from logic_proc.ui.text import checked_align, checked_text, share_of
from logic_proc.ui.widget import Size, Style, painted, place_text, set_text

_TICK = (0.27, 0.5), (0.44, 0.32), (0.74, 0.68)


class ButtonKeywords(ControlKeywords, total=False):
    on_click: Callable[[], object] | None
    icon: "TextureSource | None"
    icon_scale: float
    align: Literal["left", "center", "right"]


class CheckboxKeywords(ControlKeywords, total=False):
    on_change: Callable[[bool], object] | None
    checked: bool


def _icon(value: "TextureSource | None", name: str) -> Texture | None:
    return None if value is None else as_texture(value)


class Mark:
    """A tick or an arrowhead: two strokes through three points, which are fractions of a box."""

    t2d_is_part = True

    def __init__(self, owner: Node, points: tuple[tuple[float, float], ...]) -> None:
        self._points = points
        self._lines: list[Line] = [add_part(owner, Line((0, 0), (0, 0), cap="round")) for _ in range(2)]

    def show(self, box: Rect, color: object, visible: bool = True) -> None:
        points = [(box.x + x * box.width, box.y + y * box.height) for x, y in self._points]
        for line, start, end in zip(self._lines, points, points[1:], strict=False):
            if (line.start, line.end) != (start, end):
                line.start, line.end, line.width = start, end, box.height / 9
            line.color, line.visible = color, visible  # type: ignore[assignment]


class Button(Control):
    t2d_part = "button"
    _t2d_icon: Texture | None = None
    _t2d_icon_scale = 1.0
    _t2d_align = "center"

    icon = setting("icon", _icon, "A texture before the text, or None.")
    icon_scale = setting("icon_scale", arguments.positive, "How many times its own size the icon is drawn.")
    align = painted("align", checked_align, 'Of the icon and text: "left", "center" or "right".')
    on_click = callback("on_click", "Called with no arguments.")

    def __init__(self, text: str = "", **attributes: Unpack[ButtonKeywords]) -> None:
        self.text = text
        super().__init__(**attributes)  # type: ignore[misc]

    @property
    def text(self) -> str:
        return self._t2d_text

    @text.setter
    def text(self, value: str) -> None:
        checked_text(value, "text")
        self.t2d_reworded()
        self.t2d_repaint()
        self._t2d_text = value

    def _t2d_make_parts(self) -> None:
        self._t2d_plate, self._t2d_label = Plate(), self._t2d_new_label()
        self._t2d_sprite: Sprite | None = None

    def _t2d_icon_room(self, gap: float) -> float:
        return 0 if self._t2d_icon is None else self._t2d_icon.size[0] * self._t2d_icon_scale + gap * bool(self.text)

    def _t2d_measure(self, style: Style) -> Size:
        width, height = self._t2d_room_for(set_text(self._t2d_label, self.text, style.theme))
        x, y = style.theme.padding
        if self._t2d_icon is not None:
            height = max(height * bool(self.text), self._t2d_icon.size[1] * self._t2d_icon_scale)
        return width + self._t2d_icon_room(style.theme.gap) + 2 * (x if self.text else y), height + 2 * y

    def t2d_paint(self) -> None:
        theme, look, (x, y, width, height) = self.t2d_theme, self._t2d_look(self.t2d_part), self.t2d_rect
        self._t2d_plate.show(self, look, self.t2d_rect)
        padding, room = theme.padding[not self.text], self._t2d_icon_room(theme.gap)
        box = Rect(x + padding + room, y, width - 2 * padding - room, height)
        self._t2d_label.text = self._t2d_text
        place_text(self._t2d_label, box, share_of(self._t2d_align), look.text_color)
        if self._t2d_icon is not None and self._t2d_sprite is None:
            self._t2d_sprite = add_part(self, Sprite(self._t2d_icon, anchor=(0, 0)))
        if (sprite := self._t2d_sprite) is not None:
            sprite.visible = self._t2d_icon is not None
            if self._t2d_icon is not None:
                sprite.texture, sprite.opacity = self._t2d_icon, 255 if self.t2d_is_enabled else 100
                sprite.scale = scale = self._t2d_icon_scale
                left = self._t2d_label.x - self._t2d_label.size.x * share_of(self._t2d_align) // 1
                sprite.position = left - room, y + (height - self._t2d_icon.size[1] * scale) // 2

    def t2d_activate(self) -> None:
        notify(self.on_click)


class Checkbox(Control):
    _t2d_checked = False

    text = setting("text", checked_text, "Beside the box.")
    checked = painted("checked", arguments.switch, "Setting it does not call `on_change`.")
    on_change = callback("on_change", "Called with `checked` when the player changes it.")

    def __init__(self, text: str = "", **attributes: Unpack[CheckboxKeywords]) -> None:
        self.text = text
        super().__init__(**attributes)  # type: ignore[misc]

    def _t2d_make_parts(self) -> None:
        self._t2d_box, self._t2d_fill, self._t2d_label = Plate(), Plate(-2), self._t2d_new_label()
        self._t2d_tick = Mark(self, _TICK)

    def _t2d_measure(self, style: Style) -> Size:
        width, height = set_text(self._t2d_label, self.text, style.theme).size
        side = round(style.theme.font_size * 1.375)
        return side + (style.theme.gap + width) * bool(self.text), max(side, height)

    def t2d_paint(self) -> None:
        theme, (x, y, width, height) = self.t2d_theme, self.t2d_rect
        side, fill = round(theme.font_size * 1.375), self._t2d_look("fill")
        box = Rect(x, y + (height - side) // 2, side, side)
        self._t2d_box.show(self, self._t2d_look("field"), box)
        # The ring of a box that has the focus stays clear of its filling.
        self._t2d_fill.show(self, fill if self._t2d_checked else None, box.inflated(-6 * self.t2d_has_focus))
        self._t2d_tick.show(box, fill.text_color, self._t2d_checked)
        text_box = Rect(box.right + theme.gap, y, width, height)
        place_text(self._t2d_label, text_box, 0, self._t2d_look("panel").text_color)

    def t2d_activate(self) -> None:
        self.checked = not self.checked
        notify(self.on_change, self.checked)
