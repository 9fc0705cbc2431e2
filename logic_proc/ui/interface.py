"""A Director's widgets as its input meets them: which events are theirs, and what each then does.

`claim` decides, and leaves the doing to `act`, so that an event is accounted for before any callback can raise.
"""

import functools
import re
import weakref
from collections.abc import Callable
from typing import Any

from logic_proc.animation.running import RunningNodes
from logic_proc.base.geometry import Vec2
from logic_proc.events.event import Event
from logic_proc.input.claims import Claimant
from logic_proc.input.state import DOWN_EVENTS, UP_EVENTS, Input
from logic_proc.nodes.node import Node
from logic_proc.nodes.scene import Scene
from logic_proc.ui import navigation
from logic_proc.ui.containers import Panel
from logic_proc.ui.control import Control, notify
from logic_proc.ui.focus import Focus
from logic_proc.ui.layouts import layouts
from logic_proc.ui.pointing import Screen, Targets, is_within
from logic_proc.ui.scroll_view import ScrollView
from logic_proc.ui.widget import Widget

_DIRECTIONS = {f"{prefix}{name}": name for prefix in ("", "pad_") for name in ("left", "right", "up", "down")}
_STICK = {"left_x": ("left", "right"), "left_y": ("down", "up")}
_PRESSING = ("enter", "kp_enter", "space", "pad_a")
_PAGES = {"page_up": -1, "page_down": 1}
_FUNCTION_KEY = re.compile(r"f\d+")
_TILTED, _UPRIGHT = 0.6, 0.4  # between them a stick keeps its state, so that trembling does not repeat
_REPEAT_DELAY, _REPEAT_INTERVAL = 0.4, 0.08  # of a gamepad, which has no repeat of its own
_DOUBLE_CLICK_SECONDS, _DOUBLE_CLICK_PIXELS = 0.4, 5
_HOVER_INTERVAL = 0.1  # widgets can move under a still pointer
_LINES_A_NOTCH, _LINES_A_SECOND = 2, 30


def _views_around(node: Node | None) -> list[ScrollView]:
    """Innermost first."""
    views = (each for each in (node.t2d_lineage() if node is not None else ()) if isinstance(each, ScrollView))
    return [view for view in views if view.t2d_is_enabled]


def _outermost(widget: Widget) -> Widget:
    return [each for each in widget.t2d_lineage() if isinstance(each, Widget)][-1]


class Interface(Claimant):
    def __init__(self, input: Input, current_scene: Callable[[], Scene], running: RunningNodes) -> None:
        super().__init__(input, current_scene, running)
        self._focus = Focus()
        self._is_current = False  # whether nothing can have changed since `_update`
        self._action: Callable[[], object] | None = None
        self._held: dict[tuple[str, int | None], weakref.ref[Node] | None] = {}  # the scope of each key's press
        self._pressed: tuple[Control, tuple[str, int | None]] | None = None  # and by which key
        self._stray: tuple[str, str] | None = None  # a key that went down outside any field, and its character
        self._hovered: Control | None = None
        self._pointer: Vec2 | None = None
        self._targets: Targets | None = None
        self._time = self._hovered_at = 0.0
        self._last_press: tuple[float, Vec2, int] = (-1.0, Vec2(0.0, 0.0), 0)  # when, where, and the how manieth
        self._repeating: tuple[object, str] | None = None  # a pad's button or axis, and its direction
        self._repeats_at = 0.0
        self._right_stick = {"right_x": 0.0, "right_y": 0.0}

    @property
    def _screen(self) -> Screen:
        return Screen(self.current_scene(), self.running.has)

    def finish_step(self) -> None:
        self._update()
        layouts.catch_up()  # with a change of focus
        self._is_current = False  # the game may change anything before the next step

    def _update(self) -> None:
        self._is_current = True
        layouts.settle()
        self._focus.update(self._screen)
        control = self._focus.control
        is_typing = control is not None and control.t2d_takes_text
        self.input.t2d_set_field_typing(is_typing)
        if self._pressed is not None and not self._can_use(self._pressed[0]):
            self._release()
        self.takes_keys, self.takes_gamepads = self._focus.modal is not None or is_typing, self._focus.modal is not None
        self._targets = None
        hovered = self._hovered or self.pointer_scope
        if hovered is not None and not self._screen.holds(hovered):
            self._hover()
            self._targets = None

    def _can_use(self, control: Control) -> bool:
        return control.t2d_is_enabled and self._screen.holds(control) and is_within(control, self._focus.modal)

    def advance(self, dt: float) -> None:
        self._time += dt
        if self._pointer is not None and self._time - self._hovered_at >= _HOVER_INTERVAL:
            self._update()
            self._hover()
        if (control := self._focus.control) is not None:
            control.t2d_tick(dt)
            x, y = self._right_stick.values()
            if x or y:
                self._scroll(control, x * _LINES_A_SECOND * dt, -y * _LINES_A_SECOND * dt)
            if self._repeating is not None and self._time >= self._repeats_at:
                self._repeats_at = self._time + _REPEAT_INTERVAL
                self._go(self._repeating[1])

    def act(self) -> None:
        action, self._action = self._action, None
        if action is not None:
            self._is_current = False
            action()

    def _then(self, action: Callable[..., object], *values: Any) -> None:
        self._action = functools.partial(action, *values)

    def claim(self, event: Event) -> Node | None:
        """A release goes wherever its press went, so that neither side is left with a key that never comes up."""
        if not self._is_current:
            self._update()
        self._is_current = event.type == "mouse_move"
        key = event.key, event.gamepad
        if event.type in UP_EVENTS:
            scope = self._scope_of(self._held.pop(key, None))
            self._let_go(event)
            return scope
        if event.type in DOWN_EVENTS:
            scope = self._mouse_down(event) if event.type == "mouse_down" else self._key(event)
            self._held[key] = None if scope is None else weakref.ref(scope)
            return scope
        match event.type:
            case "key_repeat" if key in self._held and self._held[key] is None:
                return None  # held since before the widgets took the keys
            case "key_repeat":
                return self._key(event) or self._scope_of(self._held.get(key))
            case "text":
                return self._text(event)
            case "gamepad_axis":
                return self._tilt(event)
            case "mouse_move":
                return self._mouse_move(event)
            case "wheel":
                self._pointer = event.position
                x, y = event.delta[::-1] if "shift" in event.modifiers else event.delta
                self._then(self._scroll, self._hover(), -x * _LINES_A_NOTCH, -y * _LINES_A_NOTCH)
                return self.pointer_scope
            case "mouse_away":
                self._pointer = None
                self._hover()
            case "gamepad_removed" | "blur":
                self._repeating, self._right_stick = None, dict.fromkeys(self._right_stick, 0.0)
        return None

    @staticmethod
    def _scope_of(reference: "weakref.ref[Node] | None") -> Node | None:
        """If the widget has gone, the event is nobody's."""
        return None if reference is None else scope if (scope := reference()) is not None else Node()

    # The pointer

    def _widget_at(self, point: Vec2) -> Widget | None:
        self._targets = self._targets or Targets(self._screen, self._focus.modal)
        return self._targets.widget_at(point)

    def _hover(self) -> Widget | None:
        """Returns the widget under the pointer."""
        self._hovered_at, modal = self._time, self._focus.modal
        under = None if self._pointer is None else self._widget_at(self._pointer)
        self.pointer_scope = modal or (under and _outermost(under))
        # A press keeps the pointer for the side where it began.
        for (name, _), reference in self._held.items():
            if name.startswith("mouse_"):
                self.pointer_scope = self._scope_of(reference) or modal
        control = under if isinstance(under, Control) and self.pointer_scope is not None else None
        if control is not self._hovered:
            for each in filter(None, (self._hovered, control)):
                each.t2d_set_state("t2d_is_hovered", each is control)
            self._hovered = control
        return under

    def _mouse_move(self, event: Event) -> Node | None:
        self._pointer = event.position
        if self._pressed is not None and self._pressed[1][0] == "mouse_left":
            if (point := self._screen.local(self._pressed[0], event.position)) is not None:
                self._then(self._pressed[0].t2d_drag, point)
        elif isinstance(under := self._hover(), Control) and under.t2d_focus_follows_pointer:
            self._focus.give(under, scrolls=False)
        return self.pointer_scope

    def _mouse_down(self, event: Event) -> Node | None:
        self._pointer = event.position
        under, modal, focused = self._hover(), self._focus.modal, self._focus.control
        if under is None and modal is not None and modal.t2d_opener is not None:
            self._then(notify, modal.on_cancel)
        elif event.key != "mouse_left":
            pass
        elif isinstance(under, Control) and under.t2d_is_enabled:
            # A click on a button in the game's corner must not take the arrows and Space from the game.
            is_navigating = modal is not None or (focused is not None and not focused.t2d_takes_text)
            if (
                under.t2d_can_take_focus()
                and not isinstance(under, ScrollView)
                and (is_navigating or under.t2d_takes_text)
            ):
                self._focus.give(under, scrolls=False)
            elif focused is not None and not is_navigating:
                focused.blur()
            self._press(under, event)
            then, there, clicks = self._last_press
            is_again = (
                self._time - then < _DOUBLE_CLICK_SECONDS and there.distance_to(event.position) < _DOUBLE_CLICK_PIXELS
            )
            self._last_press = self._time, event.position, clicks % 3 + 1 if is_again else 1
            self._then(under.t2d_press, self._screen.local(under, event.position), event, self._last_press[2])
        elif focused is not None and modal is None and (under is None or focused.t2d_takes_text):
            focused.blur()
        return self.pointer_scope

    def _scroll(self, inside: Node | None, x: float, y: float) -> None:
        for view in _views_around(inside):
            if is_within(view, self._focus.modal) and view.t2d_scroll_by(x, y):
                self._hovered_at = -_HOVER_INTERVAL
                return

    def _press(self, control: Control, event: Event) -> None:
        self._release()
        self._pressed = control, (event.key, event.gamepad)
        control.t2d_set_state("t2d_is_pressed", True)

    def _release(self) -> None:
        if self._pressed is not None:
            self._pressed[0].t2d_set_state("t2d_is_pressed", False)
            self._pressed = None

    def _let_go(self, event: Event) -> None:
        key = event.key, event.gamepad
        if self._stray is not None and self._stray[0] == event.key:
            self._stray = None
        if self._repeating is not None and self._repeating[0] == key:
            self._repeating = None
        if self._pressed is not None and self._pressed[1] == key:
            control = self._pressed[0]
            self._release()
            may_click = event.type == "mouse_up" and self.input.focused
            if may_click and self._widget_at(event.position) is control:
                self._then(control.t2d_click)
        if event.type == "mouse_up":
            self._pointer = event.position
            self._hover()

    # Keys and gamepads

    def _text(self, event: Event) -> Node | None:
        control = self._focus.control
        if control is not None and control.t2d_takes_text:
            if self._stray is None or event.text.lower() != self._stray[1]:  # else it is the key that opened the field
                self._then(control.t2d_type, event, self.input)
            return self._focus.modal or control
        is_of_press = event.text == " " and self._held.get(("space", None)) is not None
        return self._focus.modal or (self._scope_of(self._held["space", None]) if is_of_press else None)

    def _key(self, event: Event) -> Node | None:
        control, modal, key = self._focus.control, self._focus.modal, event.key
        is_first, is_typed = (
            event.type != "key_repeat",
            event.gamepad is None and control is not None and control.t2d_takes_text,
        )
        if event.type == "key_down":
            self._stray = None if is_typed else (key, " " if key == "space" else event.printed)
        if key == "tab" and event.modifiers <= {"shift"}:
            if (
                following := navigation.next_in_order(self._screen, modal, control, "shift" in event.modifiers)
            ) is None:
                return modal
            self._focus.give(following)
            return modal or following
        if key in ("escape", "pad_b"):
            return self._cancel(key) if is_first else modal
        if control is None:
            return modal
        if key in _PRESSING and not (is_typed and key == "space"):
            if is_first:
                self._press(control, event)
                self._then(control.t2d_activate)
        elif key in _DIRECTIONS and not (is_typed and key in ("left", "right")):
            self._then(self._go, _DIRECTIONS[key])
            if event.gamepad is not None:
                self._repeat((key, event.gamepad), _DIRECTIONS[key])
        elif key in _PAGES and (views := _views_around(control)):
            self._then(views[0].t2d_turn_page, _PAGES[key])
        elif is_typed and not _FUNCTION_KEY.fullmatch(key):
            self._then(control.t2d_type, event, self.input)
        else:
            return modal
        return modal or control

    def _cancel(self, key: str) -> Node | None:
        control, modal = self._focus.control, self._focus.modal
        for each in start.t2d_lineage() if (start := control or modal) is not None else ():
            if isinstance(each, Panel) and each.on_cancel is not None:
                self._then(notify, each.on_cancel)
                return modal or each
            if each is modal:
                return modal
        if control is not None and key == "escape":
            control.blur()
            return control if control.t2d_takes_text else None
        return None

    def _go(self, direction: str) -> None:
        control = self._focus.control
        if control is None or control.t2d_nudge(direction):
            return
        if (following := navigation.next_toward(self._screen, self._focus.modal, control, direction)) is not None:
            self._focus.give(following)

    def _repeat(self, source: object, direction: str) -> None:
        self._repeating, self._repeats_at = (source, direction), self._time + _REPEAT_DELAY

    def _tilt(self, event: Event) -> Node | None:
        control, source = self._focus.control, (event.axis, event.gamepad)
        is_repeating = self._repeating is not None and self._repeating[0] == source
        if is_repeating and abs(event.value) < _UPRIGHT:
            self._repeating = None
        if event.axis in self._right_stick:
            self._right_stick[event.axis] = event.value * (abs(event.value) > self.input.dead_zone)
            return self._focus.modal or next(iter(_views_around(control)), None)
        if control is None or event.axis not in _STICK:
            return self._focus.modal
        direction = _STICK[event.axis][event.value > 0]
        if abs(event.value) > _TILTED and (
            self._repeating is None or (is_repeating and self._repeating[1] != direction)
        ):
            self._repeat(source, direction)
            self._then(self._go, direction)
        return self._focus.modal or control
