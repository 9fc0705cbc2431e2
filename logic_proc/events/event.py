"""Event, and the names that users may give for events and keys."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from logic_proc.base import arguments
from logic_proc.base.geometry import Vec2
from shm.protocol import events

# A node gets these only while the pointer is over it, or is dragging it.
PRESS_EVENTS = frozenset(["mouse_down", "mouse_up", "click", "drag"])
HOVER_EVENTS = frozenset(["mouse_move", "mouse_enter", "mouse_leave"])
WHEEL_EVENTS = frozenset(["wheel"])
SCENE_EVENTS = frozenset(["enter", "exit"])
EVENT_TYPES = frozenset(events.EVENT_FIELDS) | PRESS_EVENTS | HOVER_EVENTS | SCENE_EVENTS

# Every name that `held` takes, and the keys that it stands for.
_KEYS_OF = {
    **{name: frozenset([name]) for name in (*events.KEYS, *events.MOUSE_BUTTONS, *events.GAMEPAD_BUTTONS)},
    **{name: frozenset([f"left_{name}", f"right_{name}"]) for name in ("shift", "control", "alt", "super")},
}
_OTHERS_CALL_IT = {"return": "enter", "ctrl": "control", "esc": "escape", "cmd": "super", " ": "space", "del": "delete"}
_KEYS_IN_EVENT = {
    **dict.fromkeys(["key_down", "key_repeat", "key_up"], frozenset(events.KEYS)),
    **dict.fromkeys(PRESS_EVENTS, frozenset(events.MOUSE_BUTTONS)),
    **dict.fromkeys(["gamepad_down", "gamepad_up"], frozenset(events.GAMEPAD_BUTTONS)),
}


def keys_of(name: str) -> frozenset[str]:
    return _KEYS_OF[arguments.known_name(name, _KEYS_OF, "key", _OTHERS_CALL_IT)]


def keys_in(event: str, name: str) -> frozenset[str]:
    keys = keys_of(name)
    if keys.isdisjoint(_KEYS_IN_EVENT.get(event, ())):
        right = sorted(each for each, possible in _KEYS_IN_EVENT.items() if keys <= possible)
        raise ValueError(f"a {event!r} event never has the key {name!r}; these do: {', '.join(right)}")
    return keys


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
    """The pointer, through the scene's camera; or, if `node` is in the overlay, the same as `position`."""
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

    def stop(self) -> None:
        """Keep this event from the handlers that have yet to get it. On "close", this keeps the window open."""
        self.stopped = True
