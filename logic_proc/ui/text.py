"""Text: a label that follows the theme."""

from typing import Any, Literal, Unpack

from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.nodes.fields import setting
from logic_proc.text.label import check_settings
from logic_proc.ui.theme import Rgba, faded, rgba
from logic_proc.ui.widget import Size, Style, Widget, WidgetKeywords, painted, place_text, set_text

_SHARES = {"left": 0.0, "center": 0.5, "right": 1.0}


class TextKeywords(WidgetKeywords, total=False):
    font_size: float | None
    text_color: Color | None
    align: Literal["left", "center", "right"]


def checked_text(value: str, name: str) -> str:
    check_settings(value, None, None)
    return value


def _font_size(value: float | None, name: str) -> float | None:
    check_settings("", None, value)
    return value


def _color(value: Color | None, name: str) -> Rgba | None:
    return None if value is None else rgba(value)


def checked_align(value: str, name: str) -> str:
    arguments.choice(value, name, [*_SHARES])
    return value


def share_of(align: str) -> float:
    return _SHARES[align]


class Text(Widget):
    """With a `width`, longer lines wrap. A layout makes one of each str among its children."""

    _t2d_font_size: Any = None
    _t2d_text_color: Rgba | None = None
    _t2d_align = "left"

    text = setting("text", checked_text, "What it says.")
    font_size = setting("font_size", _font_size, "None is the theme's.")
    text_color = painted("text_color", _color, "None is the theme's.")
    align = setting("align", checked_align, '"left", "center" or "right", within its box.')

    def __init__(self, text: str = "", **attributes: Unpack[TextKeywords]) -> None:
        self.text = text
        super().__init__(**attributes)  # type: ignore[misc]

    def _t2d_make_parts(self) -> None:
        self._t2d_label = self._t2d_new_label()

    def _t2d_measure(self, style: Style) -> Size:
        label, align = self._t2d_label, "start" if self._t2d_align == "left" else self._t2d_align
        if (label.max_width, label.align) != (self._t2d_width, align):
            label.max_width, label.align = self._t2d_width, align
        return self._t2d_room_for(set_text(label, self.text, style.theme, self._t2d_font_size))

    def t2d_paint(self) -> None:
        color = self._t2d_text_color or self.t2d_theme.t2d_looks["panel", "normal"].text_color
        if not self.t2d_is_enabled:
            color = faded(color or (), 0.4)
        place_text(self._t2d_label, self.t2d_rect, _SHARES[self._t2d_align], color)
