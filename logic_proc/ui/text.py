"""Text: a label that follows the theme."""

import copy
import math
from collections.abc import Callable
from typing import Any, Literal, Unpack

from logic_proc.base import arguments
from logic_proc.base.arguments import Color
from logic_proc.nodes.fields import Field, setting
from logic_proc.text.label import Label, check_settings
from logic_proc.text.markup import Images
from logic_proc.ui.plate import add_part
from logic_proc.ui.theme import Rgba, faded, rgba
from logic_proc.ui.widget import Size, Style, Widget, WidgetKeywords, painted, place_text, set_text

_SHARES = {"left": 0.0, "center": 0.5, "right": 1.0}
_WHITE = 255, 255, 255
_NARROWEST = 4  # font sizes. A scroll view with less room than that scrolls sideways


class TextKeywords(WidgetKeywords, total=False):
    font_size: float | None
    text_color: Color | None
    align: Literal["left", "center", "right"]
    markup: bool
    images: Images | None
    revealed: float | None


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


def _of_label(name: str, doc: str, tell: Callable[["Text"], None]) -> "Field[Any, Any]":
    """The label checks it, so that bad markup raises where it is set."""

    def write(text: Any, value: Any) -> None:
        tell(text)
        setattr(text.t2d_label, name, value)

    return Field(lambda text: getattr(text.t2d_label, name), write, doc)


class Text(Widget):
    """Lines wrap at its `width`, or where its layout has no more room. A layout makes one of each str it is given."""

    _t2d_font_size: Any = None
    _t2d_text_color: Rgba | None = None
    _t2d_align = "left"
    _t2d_unwrapped: float = 0  # its width
    _t2d_wraps_at: float | None = None  # what its layout gave it, if that is less

    text: Field[str, str] = _of_label("text", "What it says.", Widget.t2d_reworded)
    markup: Field[bool, bool] = _of_label("markup", "As a Label's.", Widget.t2d_changed)
    images: Field[Images | None, Images | None] = _of_label("images", "As a Label's.", Widget.t2d_changed)
    revealed: Field[float, float | None] = _of_label("revealed", "As a Label's.", lambda text: None)
    font_size = setting("font_size", _font_size, "None is the theme's.")
    text_color = painted("text_color", _color, "None is the theme's.")
    align = setting("align", checked_align, '"left", "center" or "right", within its box.')

    def __init__(self, text: str = "", **attributes: Unpack[TextKeywords]) -> None:
        super().__init__(**attributes)  # type: ignore[misc]
        self.text = text

    @property
    def plain_text(self) -> str:
        """The text without its tags."""
        return self.t2d_label.plain_text

    def _t2d_make_parts(self) -> None:
        old = vars(self).get("t2d_label")
        self.t2d_label: Label = self._t2d_new_label() if old is None else add_part(self, copy.copy(old))

    def _t2d_wrapped(self, width: float | None) -> Size:
        if self.t2d_label.max_width != width:
            self.t2d_label.max_width = width
        return self._t2d_room_for(self.t2d_label)

    def _t2d_measure(self, style: Style) -> Size:
        label, align = self.t2d_label, "start" if self._t2d_align == "left" else self._t2d_align
        if label.align != align:
            label.align = align
        set_text(label, label.text, style.theme, self._t2d_font_size)
        self._t2d_unwrapped, height = self._t2d_wrapped(self._t2d_width)
        return self._t2d_unwrapped, height if self._t2d_wraps_at is None else self._t2d_wrapped(self._t2d_wraps_at)[1]

    def _t2d_spare_width(self) -> float:
        return max(0, math.ceil(self._t2d_unwrapped) - _NARROWEST * self.t2d_theme.font_size)

    def _t2d_arrange(self) -> None:
        """Its height depends on the width that it gets, so a new one has its layouts worked out once more."""
        width = self.t2d_rect.width
        wraps_at = width if self._t2d_width is None and width < self._t2d_unwrapped else None
        if wraps_at != self._t2d_wraps_at:
            self._t2d_wraps_at = wraps_at
            self.t2d_changed()

    def t2d_paint(self) -> None:
        label, look = self.t2d_label, self.t2d_theme.t2d_looks["panel", "normal"]
        color = self._t2d_text_color or look.text_color or _WHITE
        # A tint is the cheaper to change, but would also reach the colours and images of markup.
        ink, tint = (color, (*_WHITE, 255)) if label.markup else (_WHITE, color)
        if label.text_color != ink:
            label.text_color = ink
        tint = tint if self.t2d_is_enabled else faded(tint, 0.4)
        place_text(label, self.t2d_rect, _SHARES[self._t2d_align], tint)
