"""Slider and ProgressBar: a value between two others."""

import math
from collections.abc import Callable
from typing import Unpack

from logic_proc.base.geometry import Rect, Vec2
from logic_proc.events.event import Event
from logic_proc.nodes.fields import Field
from logic_proc.ui.control import Control, ControlKeywords, callback, notify
from logic_proc.ui.plate import Plate
from logic_proc.ui.widget import Size, Style, Widget, WidgetKeywords, finite, optional_length, painted

_NUDGES = 20  # from end to end of a slider without a step


class RangeKeywords(WidgetKeywords, total=False):
    minimum: float
    maximum: float


class SliderKeywords(RangeKeywords, ControlKeywords, total=False):
    step: float | None
    on_change: Callable[[float], object] | None


class _Ranged(Widget):
    _t2d_minimum: float = 0
    _t2d_maximum: float = 1

    minimum: Field[float, float] = painted("minimum", finite, "The value at the left end.")
    maximum: Field[float, float] = painted("maximum", finite, "The value at the right end.")

    def __init__(self, value: float = 0, **attributes: Unpack[RangeKeywords]) -> None:
        self.value = value
        super().__init__(**attributes)  # type: ignore[misc]
        if self.minimum > self.maximum:
            raise ValueError(f"minimum is above maximum: {self.minimum} and {self.maximum}")

    @property
    def value(self) -> float:
        """It is held within the range. Setting it calls no callback."""
        return self._t2d_within(self._t2d_value)

    @value.setter
    def value(self, value: float) -> None:
        self.t2d_repaint()
        self._t2d_value = finite(value, "value")

    def _t2d_within(self, value: float) -> float:
        return max(min(value, self._t2d_maximum), self._t2d_minimum)

    def _t2d_fraction(self) -> float:
        span = self._t2d_maximum - self._t2d_minimum
        return (self.value - self._t2d_minimum) / span if span > 0 else 0

    def _t2d_make_parts(self) -> None:
        self._t2d_track, self._t2d_fill = Plate(), Plate(-2)

    def _t2d_paint_bar(self, box: Rect, filled: float) -> None:
        self._t2d_track.show(self, self._t2d_look("track"), box, is_round=True)
        self._t2d_fill.show(self, self._t2d_look("fill"), Rect(box.x, box.y, filled, box.height), is_round=True)


class ProgressBar(_Ranged):
    """It takes no input, and the pointer passes through it."""

    def _t2d_measure(self, style: Style) -> Size:
        return 10 * style.theme.font_size, 0.75 * style.theme.font_size

    def t2d_paint(self) -> None:
        x, y, width, height = self.t2d_rect
        thickness = min(height, math.ceil(0.75 * self.t2d_theme.font_size)) if self.height is None else height
        self._t2d_paint_bar(Rect(x, y + (height - thickness) // 2, width, thickness), width * self._t2d_fraction())


class Slider(_Ranged, Control):
    _t2d_step: float | None = None

    step = painted("step", optional_length, "The player's values are this far apart, from `minimum`. None is smooth.")
    on_change = callback("on_change", "Called with `value` when the player changes it.")

    def __init__(self, value: float = 0, **attributes: Unpack[SliderKeywords]) -> None:
        super().__init__(value, **attributes)  # type: ignore[misc]

    def _t2d_make_parts(self) -> None:
        super()._t2d_make_parts()
        self._t2d_knob = Plate(-1)

    def _t2d_measure(self, style: Style) -> Size:
        return 10 * style.theme.font_size, 1.375 * style.theme.font_size

    def _t2d_knob_side(self) -> float:
        return min(2 * round(self.t2d_theme.font_size * 0.6), *self.t2d_rect.size)

    def t2d_paint(self) -> None:
        (x, y, width, height), side = self.t2d_rect, self._t2d_knob_side()
        thickness, along = 2 * round(side / 6), (width - side) * self._t2d_fraction()
        self._t2d_paint_bar(Rect(x, y + (height - thickness) // 2, width, thickness), along + side / 2)
        knob = Rect(x + along, y + (height - side) // 2, side, side)
        self._t2d_knob.show(self, self._t2d_look("knob"), knob, is_round=True)

    def _t2d_slide_to(self, value: float) -> None:
        if self._t2d_step and value < self._t2d_maximum:
            value = self._t2d_minimum + round((value - self._t2d_minimum) / self._t2d_step) * self._t2d_step
        if isinstance(value, float):  # so that three steps of 0.1 make 0.3, and three back make 0
            value = round(value, 12 - math.ceil(math.log10(abs(self._t2d_maximum - self._t2d_minimum) or 1)))
        if (value := self._t2d_within(value)) != self.value:
            self.value = value
            notify(self.on_change, value)

    def t2d_press(self, point: Vec2, event: Event, clicks: int) -> None:
        self.t2d_drag(point)

    def t2d_drag(self, point: Vec2) -> None:
        side = self._t2d_knob_side()
        fraction = (point.x - self.t2d_rect.x - side / 2) / max(1, self.t2d_rect.width - side)
        self._t2d_slide_to(self._t2d_minimum + fraction * (self._t2d_maximum - self._t2d_minimum))

    def t2d_nudge(self, direction: str) -> bool:
        if direction not in ("left", "right"):
            return False
        step = self._t2d_step or (self._t2d_maximum - self._t2d_minimum) / _NUDGES
        self._t2d_slide_to(self.value + (step if direction == "right" else -step))
        return True
