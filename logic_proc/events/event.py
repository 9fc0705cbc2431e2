"""Event, and the names that users may give for events and keys."""

import string
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from logic_proc.base import arguments
from logic_proc.base.geometry import Vec2
from shm.protocol import events

KEY_EVENTS = frozenset(["key_down", "key_repeat", "key_up"])
# A node gets these only while the pointer is over it, or is dragging it.
PRESS_EVENTS = frozenset(["mouse_down", "mouse_up", "click", "drag"])
HOVER_EVENTS = frozenset(["mouse_move", "mouse_enter", "mouse_leave"])
WHEEL_EVENTS = frozenset(["wheel"])
SCENE_EVENTS = frozenset(["enter", "exit"])
INJECTABLE = frozenset(events.EVENT_FIELDS) - {"clipboard"}
EVENT_TYPES = INJECTABLE | PRESS_EVENTS | HOVER_EVENTS | SCENE_EVENTS

# Every name that `held` takes, and the keys that it stands for.
_KEYS_OF = {
    **{name: frozenset([name]) for name in (*events.KEYS, *events.MOUSE_BUTTONS, *events.GAMEPAD_BUTTONS)},
    **{name: frozenset([f"left_{name}", f"right_{name}"]) for name in events.MODIFIERS},
}
_OTHERS_CALL_IT = {"return": "enter", "ctrl": "control", "esc": "escape", "cmd": "super", " ": "space", "del": "delete"}
_KEYS_IN_EVENT = {
    **dict.fromkeys(KEY_EVENTS, frozenset(events.KEYS)),
    **dict.fromkeys(PRESS_EVENTS, frozenset(events.MOUSE_BUTTONS)),
    **dict.fromkeys(["gamepad_down", "gamepad_up"], frozenset(events.GAMEPAD_BUTTONS)),
}
PRINTED_ON_US_KEYS = {
    **{name: name for name in string.ascii_lowercase + string.digits},
    **{"apostrophe": "'", "comma": ",", "minus": "-", "period": ".", "slash": "/", "semicolon": ";", "equal": "="},
    **{"backslash": "\\", "grave_accent": "`", "left_bracket": "[", "right_bracket": "]"},
}
_LAST_LATIN_LETTER = "\u02af"


def keys_of(name: str) -> frozenset[str]:
    return _KEYS_OF[arguments.known_name(name, _KEYS_OF, "key", _OTHERS_CALL_IT)]


def keys_in(event: str, name: str) -> frozenset[str]:
    keys = keys_of(name)
    if keys.isdisjoint(_KEYS_IN_EVENT.get(event, ())):
        right = sorted(each for each, possible in _KEYS_IN_EVENT.items() if keys <= possible)
        raise ValueError(f"a {event!r} event never has the key {name!r}; these do: {', '.join(right)}")
    return keys


def modifier_set(names: str | Iterable[str]) -> frozenset[str]:
    listed = [names] if isinstance(names, str) else names
    return frozenset(arguments.known_name(name, events.MODIFIERS, "modifier", _OTHERS_CALL_IT) for name in listed)


def printed_character(event: str, character: str) -> str:
    if event not in KEY_EVENTS:
        raise ValueError(f"printed= is for {', '.join(sorted(KEY_EVENTS))}, not {event!r}")
    if not isinstance(character, str) or len(character) != 1 or character.isspace():
        raise ValueError(f"printed takes the one character on a key, not {character!r}; a key's name goes in key=")
    return character.lower()


def is_printed_on(event: "Event", character: str) -> bool:
    """A key bears more than it types unshifted: a Russian one its Latin letter too, and a French one its digit."""
    if character == event.printed:
        return True
    return character == event.key and (character.isdigit() or not event.printed or event.printed > _LAST_LATIN_LETTER)


@dataclass
class Event:
    """Something that the user did. Fields that do not apply to its `type` keep their defaults."""

    type: str
    key: str = ""
    """A key, a mouse button or a gamepad's button."""
    text: str = ""
    """What was typed, or a new gamepad's name."""
    position: Vec2 = Vec2(0.0, 0.0)  # noqa: RUF009
    """The pointer, in logical pixels of the screen."""
    world_position: Vec2 = Vec2(0.0, 0.0)  # noqa: RUF009
    """The pointer, through the camera of `view`, or else the scene's; for a `node` in the overlay, `position`."""
    delta: Vec2 = Vec2(0.0, 0.0)  # noqa: RUF009
    """How far the pointer moved on the screen, or the wheel turned."""
    gamepad: int | None = None
    axis: str = ""
    value: float = 0.0
    """An axis's position; for "resize", real pixels to a logical one."""
    size: tuple[int, int] = (0, 0)
    paths: tuple[Path, ...] = ()
    node: Any = None
    """The node that a pointer event reached, if any did."""
    stopped: bool = field(default=False, repr=False)
    modifiers: frozenset[str] = frozenset()
    """Which of "shift", "control", "alt" and "super" were held at that moment."""
    printed: str = ""
    """The character on the key in the player's layout, in lower case. Keys such as the arrows have none."""

    view: Any = None
    """The View that the pointer is in, or that its drag began in."""

    def stop(self) -> None:
        """Keep this event from the handlers that have yet to get it. On "close", this keeps the window open."""
        self.stopped = True
