"""Turns what a browser reports of the pointer and the keys into the events that a window would give."""

import re
from typing import Any

from logic_proc.input.state import Input
from shm.protocol.events import KEYS, MODIFIERS, MOUSE_BUTTONS, may_paste

# Where a `KeyboardEvent.code`, in lower case with underscores, is not yet the key's name.
_RENAMES = (
    (r"^(key_|digit|arrow_)", ""),
    (r"^numpad_?", "kp_"),
    (r"^meta", "super"),
    (r"^(\w+)_(left|right)$", r"\2_\1"),
    (r"^quote$", "apostrophe"),
    (r"^backquote$", "grave_accent"),
    (r"^context_menu$", "menu"),
    (r"^intl_backslash$", "world_1"),
)
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f]+")


def key_name(code: str) -> str | None:
    name = re.sub(r"(?<=.)(?=[A-Z])", "_", code).lower()
    for pattern, replacement in _RENAMES:
        name = re.sub(pattern, replacement, name)
    return name if name in KEYS else None


def _printed(typed: str, modifiers: list[str]) -> str | None:
    """A browser tells only what the key types. Where a modifier hides what is on it, None takes a US keyboard's."""
    if len(typed) != 1 or typed.isspace() or "alt" in modifiers or ("shift" in modifiers and not typed.isalpha()):
        return None
    return typed.lower()


class BrowserInput:
    def __init__(self) -> None:
        self._buttons = 0  # a bit for each of MOUSE_BUTTONS that is down
        self._position: tuple[float, float] | None = None

    def inject(self, message: list[Any], input: Input, size: tuple[int, int]) -> None:
        """A place comes as fractions of the picture from its top left, since the page may shrink the picture."""
        match message:
            case ["pointer", [across, down], buttons, modifiers]:
                self._move(input, (across * size[0], (1 - down) * size[1]))
                changed, self._buttons = self._buttons ^ buttons, buttons
                for bit, button in enumerate(MOUSE_BUTTONS):
                    if changed >> bit & 1:
                        kind = "mouse_down" if buttons >> bit & 1 else "mouse_up"
                        input.inject(kind, key=button, modifiers=modifiers)
            case ["wheel", [across, down], notches]:
                self._move(input, (across * size[0], (1 - down) * size[1]))
                input.inject("wheel", delta=notches)
            case ["key", kind, code, typed, modifiers] if key := key_name(code):
                fields = {"key": key, "printed": _printed(typed, modifiers), "modifiers": modifiers}
                if input.typing and kind != "key_up" and may_paste(["key_down", *fields.values()]):
                    return  # the browser pastes, and that comes as text
                input.inject(kind, **fields)
                if "super" in modifiers and not key.endswith(MODIFIERS):  # macOS reports no release under Command
                    input.inject("key_up", **fields)
            case ["text", text]:
                input.inject("text", text=_CONTROL_CHARACTERS.sub(" ", text.rstrip("\r\n")))  # a window's text has none
            case ["focus"]:
                input.inject("focus")
            case ["mouse_away"]:
                self._position = None
                input.inject("mouse_away")
            case ["blur"] | ["removed"]:
                self._buttons = 0
                input.inject("blur")

    def _move(self, input: Input, position: tuple[float, float]) -> None:
        if position != self._position:
            self._position = position
            input.inject("mouse_move", position=position)
