"""Turns GLFW's keyboard, mouse and gamepads into the events of `shm.protocol.events`."""

import logging
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import glfw

from shm.protocol.events import GAMEPAD_AXES, GAMEPAD_BUTTONS, KEYS, MAX_CLIPBOARD, MODIFIERS, MOUSE_BUTTONS, may_paste

_KEY_NAMES = {getattr(glfw, f"KEY_{name.upper()}"): name for name in KEYS}
_KEY_EVENTS = {glfw.PRESS: "key_down", glfw.REPEAT: "key_repeat", glfw.RELEASE: "key_up"}
_MODIFIER_BITS = {name: getattr(glfw, f"MOD_{name.upper()}") for name in MODIFIERS}
_AXIS_STEPS = 512  # a resting stick trembles by less than one of these

# Linux also lists some keyboards and mice as joysticks.
_FEWEST_AXES, _FEWEST_BUTTONS = 2, 4

_log = logging.getLogger("tandem2d")


def add_gamepad_mappings() -> None:
    """GLFW knows only the pads of its day. Steam and other launchers describe the player's in SDL's variables."""
    if path := os.environ.get("SDL_GAMECONTROLLERCONFIG_FILE"):
        try:
            glfw.update_gamepad_mappings(Path(path).read_text("utf-8", errors="replace"))
        except OSError as error:
            _log.warning("tandem2d: cannot read SDL_GAMECONTROLLERCONFIG_FILE: %s", error)
    if lines := os.environ.get("SDL_GAMECONTROLLERCONFIG"):
        glfw.update_gamepad_mappings(lines.encode(errors="replace").decode())


class Gamepad:
    """GLFW only reports a gamepad's state, so its events are the differences."""

    def __init__(self, number: int) -> None:
        self._number = number
        self._buttons = [False] * len(GAMEPAD_BUTTONS)
        self._axes = [0.0] * len(GAMEPAD_AXES)

    def events(self, buttons: Sequence[int], axes: Sequence[float]) -> list[list[Any]]:
        # GLFW's y axes point down, and its triggers rest at -1.
        left_x, left_y, right_x, right_y, left_trigger, right_trigger = axes
        turned = left_x, -left_y, right_x, -right_y, (left_trigger + 1) / 2, (right_trigger + 1) / 2
        held, values = list(map(bool, buttons)), [round(value * _AXIS_STEPS) / _AXIS_STEPS for value in turned]
        events: list[list[Any]] = [
            ["gamepad_down" if now else "gamepad_up", self._number, name]
            for name, before, now in zip(GAMEPAD_BUTTONS, self._buttons, held, strict=True)
            if now != before
        ]
        events += [
            ["gamepad_axis", self._number, name, now]
            for name, before, now in zip(GAMEPAD_AXES, self._axes, values, strict=True)
            if now != before
        ]
        self._buttons, self._axes = held, values
        return events


class Devices:
    def __init__(self, window: Any, to_logical: Callable[[float, float], tuple[float, float]]) -> None:
        self._window, self._to_logical = window, to_logical
        self._events: list[list[Any]] = []
        self._gamepads: dict[int, Gamepad] = {}
        self._unmapped: set[bytes] = set()  # the GUIDs that have been logged
        self._must_scan = True
        self.is_typing, self.copies = False, 0  # as logic last said
        add_gamepad_mappings()
        self._cursor = glfw.get_cursor_pos(window)
        glfw.set_key_callback(window, self._on_key)
        glfw.set_char_callback(window, lambda _, code: self.add("text", chr(code)))
        glfw.set_mouse_button_callback(window, self._on_button)
        glfw.set_cursor_pos_callback(window, self._on_move)
        glfw.set_cursor_enter_callback(window, lambda _, inside: None if inside else self.add("mouse_away"))
        glfw.set_scroll_callback(window, lambda _, x, y: self.add("wheel", (x, y)))
        glfw.set_window_focus_callback(window, lambda _, focused: self.add("focus" if focused else "blur"))
        glfw.set_drop_callback(window, lambda _, paths: self.add("drop", list(map(os.fsencode, paths))))
        glfw.set_window_close_callback(window, lambda _: self.add("close"))
        glfw.set_joystick_callback(lambda *_: setattr(self, "_must_scan", True))

    def add(self, *event: Any) -> None:
        self._events.append(list(event))

    def start_over(self) -> None:
        """A new client knows nothing of the pointer or the gamepads yet."""
        self._events.clear()
        self._gamepads, self._must_scan = {}, True
        self.is_typing, self.copies = False, 0
        if glfw.get_window_attrib(self._window, glfw.HOVERED):
            self._on_move(None, *glfw.get_cursor_pos(self._window))

    def take_events(self) -> list[list[Any]]:
        # Logic never asks for the clipboard, and so never waits for it. Reading it can add events, so it is done here.
        if self.is_typing and any(map(may_paste, self._events)):
            text = (glfw.get_clipboard_string(self._window) or b"").decode(errors="replace")
            self._events.insert(0, ["clipboard", text[:MAX_CLIPBOARD], self.copies])
        if self._must_scan:
            self._scan_gamepads()
        for number, gamepad in self._gamepads.items():
            if state := glfw.get_gamepad_state(number):
                self._events += gamepad.events(state.buttons, state.axes)
        events, self._events = self._events, []
        return events

    def _scan_gamepads(self) -> None:
        self._must_scan = False
        joysticks = set(filter(glfw.joystick_present, range(glfw.JOYSTICK_LAST + 1)))
        present = set(filter(glfw.joystick_is_gamepad, joysticks))
        for number in joysticks - present:
            self._log_unmapped(number)
        for number in sorted(self._gamepads.keys() - present):
            del self._gamepads[number]
            self.add("gamepad_removed", number)
        for number in sorted(present - self._gamepads.keys()):
            self._gamepads[number] = Gamepad(number)
            self.add("gamepad_added", number, glfw.get_gamepad_name(number) or "")

    def _log_unmapped(self, number: int) -> None:
        axes, buttons = glfw.get_joystick_axes(number)[1], glfw.get_joystick_buttons(number)[1]
        guid, name = glfw.get_joystick_guid(number), glfw.get_joystick_name(number)
        if guid and name and guid not in self._unmapped and axes >= _FEWEST_AXES and buttons >= _FEWEST_BUTTONS:
            self._unmapped.add(guid)
            _log.warning(
                "tandem2d: %r is unknown, and not used; put a mapping for %s in SDL_GAMECONTROLLERCONFIG",
                name.decode(errors="replace"),
                guid.decode(),
            )

    def _on_key(self, _: Any, key: int, scancode: int, action: int, modifiers: int) -> None:
        if key in _KEY_NAMES:
            printed = glfw.get_key_name(key, scancode) or ""  # asked each time, as the player may switch layouts
            self.add(_KEY_EVENTS[action], _KEY_NAMES[key], printed.lower(), _modifier_names(modifiers))

    def _on_move(self, _: Any, x: float, y: float) -> None:
        self._cursor = x, y
        self.add("mouse_move", self._to_logical(x, y))

    def _on_button(self, _: Any, button: int, action: int, modifiers: int) -> None:
        # Where the last event left the pointer: by now it may have moved on.
        if button < len(MOUSE_BUTTONS):
            kind = "mouse_down" if action == glfw.PRESS else "mouse_up"
            self.add(kind, MOUSE_BUTTONS[button], self._to_logical(*self._cursor), _modifier_names(modifiers))


def _modifier_names(bits: int) -> list[str]:
    return [name for name, bit in _MODIFIER_BITS.items() if bits & bit]
