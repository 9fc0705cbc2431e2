"""Input events as they cross the link, and the names of keys, buttons and axes."""

import math
import string
from typing import Any

from shm.protocol import packing

# GLFW's names in lower case. A key is named for its place on a US keyboard, whatever it types.
KEYS = (
    *string.ascii_lowercase,
    *string.digits,
    *(f"f{number}" for number in range(1, 26)),
    *(f"kp_{name}" for name in (*string.digits, "decimal", "divide", "multiply", "subtract", "add", "enter", "equal")),
    *(f"{side}_{name}" for side in ("left", "right") for name in ("shift", "control", "alt", "super", "bracket")),
    *("space", "enter", "escape", "tab", "backspace", "left", "right", "up", "down", "insert", "delete", "home", "end"),
    *("page_up", "page_down", "apostrophe", "comma", "minus", "period", "slash", "semicolon", "equal", "backslash"),
    *("grave_accent", "caps_lock", "scroll_lock", "num_lock", "print_screen", "pause", "menu", "world_1", "world_2"),
)
MODIFIERS = ("shift", "control", "alt", "super")
# These three are in GLFW's order.
MOUSE_BUTTONS = ("mouse_left", "mouse_right", "mouse_middle", *(f"mouse_{number}" for number in range(4, 9)))
GAMEPAD_BUTTONS = tuple(
    f"pad_{name}"
    for name in (
        *("a", "b", "x", "y", "left_bumper", "right_bumper", "back", "start", "guide", "left_thumb", "right_thumb"),
        *("up", "right", "down", "left"),
    )
)
GAMEPAD_AXES = ("left_x", "left_y", "right_x", "right_y", "left_trigger", "right_trigger")

# An event is a list: its type, then these fields in order. Positions are logical pixels, y up.
EVENT_FIELDS: dict[str, dict[str, packing.Shape]] = {
    "key_down": {"key": str, "printed": str, "modifiers": [str]},
    "key_repeat": {"key": str, "printed": str, "modifiers": [str]},
    "key_up": {"key": str, "printed": str, "modifiers": [str]},
    "text": {"text": str},
    "mouse_down": {"key": str, "position": (float, float), "modifiers": [str]},
    "mouse_up": {"key": str, "position": (float, float), "modifiers": [str]},
    "mouse_move": {"position": (float, float)},
    "mouse_away": {},
    "wheel": {"delta": (float, float)},
    "gamepad_added": {"gamepad": int, "text": str},
    "gamepad_removed": {"gamepad": int},
    "gamepad_down": {"gamepad": int, "key": str},
    "gamepad_up": {"gamepad": int, "key": str},
    "gamepad_axis": {"gamepad": int, "axis": str, "value": float},
    "resize": {"size": (int, int), "value": float},  # the logical size, and real pixels to a logical one
    "focus": {},
    "blur": {},
    "drop": {"paths": [bytes]},
    "close": {},
    # The system's clipboard, just before a key that pastes, and how many of logic's copies it has had. No game sees it.
    "clipboard": {"text": str, "copies": int},
}
MAX_CLIPBOARD = 1_000_000  # characters


def may_paste(event: list[Any]) -> bool:
    if event[0] != "key_down":
        return False
    _, key, printed, modifiers = event
    return (key == "insert" and "shift" in modifiers) or (
        "v" in (key, printed) and bool({"control", "super"} & {*modifiers})
    )


def zoom_by(zoom: float, notches: float, least: float, greatest: float) -> float:
    """Both processes turn the wheel into zoom, and must agree. A zoom outside the range can only move toward it."""
    return min(max(zoom * math.pow(1.15, min(notches, 100)), min(least, zoom)), max(greatest, zoom))


FITS = ("letterbox", "integer", "expand")
CURSORS = ("arrow", "hand", "ibeam", "crosshair", "hresize", "vresize", "hidden", "captured")
