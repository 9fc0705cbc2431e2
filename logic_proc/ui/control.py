"""Control: a widget that takes input, and the record of which ones have asked for the focus."""

import weakref
from collections.abc import Callable
from typing import Any

from logic_proc.base import arguments
from logic_proc.base.geometry import Vec2
from logic_proc.base.interrupts import call_interruptibly
from logic_proc.events.event import Event
from logic_proc.input.state import Input
from logic_proc.nodes.fields import Field
from logic_proc.nodes.node import Node
from logic_proc.ui.widget import Widget, WidgetKeywords, painted

# By slot, the latest last. A scene, and each modal panel in it, has its own, so a covered one keeps its place.
focus_holders: "weakref.WeakValueDictionary[int, Control]" = weakref.WeakValueDictionary()


class ControlKeywords(WidgetKeywords, total=False):
    focusable: bool


def callback(name: str, doc: str) -> "Field[Callable[..., object] | None, Callable[..., object] | None]":
    private = f"_t2d_{name}"

    def write(widget: Any, value: Callable[..., object] | None) -> None:
        if value is not None:
            arguments.function(value, name)
        setattr(widget, private, value)

    return Field(lambda widget: getattr(widget, private, None), write, doc)


def notify(function: Callable[..., object] | None, *values: object) -> None:
    if function is not None:
        call_interruptibly(function, *values)


def _home_of(node: Node) -> Node:
    """The modal panel that holds it, or else what stands for its scene or tree."""
    for each in node.t2d_lineage():
        if isinstance(each, Widget) and getattr(each, "modal", False):
            return each
    return getattr(each, "t2d_screen", each)


class Control(Widget):
    """Points are in its own space. Directions are "left", "right", "up" and "down"."""

    t2d_is_solid = True
    t2d_takes_text = t2d_focus_follows_pointer = False
    t2d_is_hovered = t2d_is_pressed = t2d_has_focus = False
    _t2d_focusable = True

    focusable = painted("focusable", arguments.switch, "False leaves it to the pointer alone.")

    @property
    def focused(self) -> bool:
        return focus_holders.get(self.t2d_slot) is self

    def focus(self) -> None:
        """Give it the keyboard and the gamepads, from when it shows."""
        home = _home_of(self)
        for other in list(focus_holders.values()):
            if _home_of(other) is home:
                other.blur()
        focus_holders[self.t2d_slot] = self

    def blur(self) -> None:
        """Give up the focus, if it has it."""
        focus_holders.pop(self.t2d_slot, None)

    def t2d_can_take_focus(self) -> bool:
        return self._t2d_focusable and self.t2d_is_enabled

    def t2d_set_state(self, name: str, value: bool) -> None:
        if getattr(self, name) != value:
            self.t2d_repaint()
            setattr(self, name, value)

    def _t2d_state(self) -> str:
        if not self.t2d_is_enabled:
            return "disabled"
        return (
            "press"
            if self.t2d_is_pressed
            else "focus"
            if self.t2d_has_focus
            else "hover"
            if self.t2d_is_hovered
            else "normal"
        )

    def _t2d_stop_sharing(self) -> None:
        self.t2d_is_hovered = self.t2d_is_pressed = self.t2d_has_focus = False
        super()._t2d_stop_sharing()

    def t2d_press(self, point: Vec2, event: Event, clicks: int) -> None:
        """`clicks` is 2 for the second press of a double click."""

    def t2d_drag(self, point: Vec2) -> None: ...

    def t2d_click(self) -> None:
        """A press has ended on it."""
        self.t2d_activate()

    def t2d_activate(self) -> None:
        """Enter, Space or the pad's A."""

    def t2d_nudge(self, direction: str) -> bool:
        """Returns whether it had a use for the direction. If not, the focus moves that way."""
        return False

    def t2d_type(self, event: Event, input: Input) -> None:
        """Any key or text, if it `t2d_takes_text`."""

    def t2d_tick(self, dt: float) -> None:
        """Each step, while it has the focus."""
