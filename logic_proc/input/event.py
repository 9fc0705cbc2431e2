"""Event, and the names that users may give for events and keys."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from logic_proc import arguments
from logic_proc.geometry import Vec2
from shm import events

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


def keys_of(name: str) -> frozenset[str]:
    return _KEYS_OF[arguments.known_name(name, _KEYS_OF, "key", _OTHERS_CALL_IT)]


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
