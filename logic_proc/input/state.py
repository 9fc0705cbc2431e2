"""Input: what is held, pressed and released in this step, and the events that made it so."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Unpack

from logic_proc.base import arguments
from logic_proc.base.geometry import Vec2
from logic_proc.events.event import PRINTED_ON_US_KEYS, Event, keys_in, keys_of, modifier_set
from logic_proc.events.listeners import Filters, Handler, Listener
from shm.protocol.events import EVENT_FIELDS, GAMEPAD_AXES, MODIFIERS

_DOWN = ("key_down", "mouse_down", "gamepad_down")
_UP = ("key_up", "mouse_up", "gamepad_up")
_MODIFIER_OF = {key: name for name in MODIFIERS for key in keys_of(name)}


class Input:
    """`director.input`. All that it reports is fixed for the length of a step."""

    dead_zone = 0.15
    """A gamepad's axis reads 0 until it has moved this far."""

    def __init__(self) -> None:
        self._injected: deque[tuple[str, dict[str, Any]]] = deque()
        self._events: tuple[Event, ...] = ()
        # Sets of (key, the gamepad that it is on or None).
        self._held: set[tuple[str, int | None]] = set()
        self._pressed: set[tuple[str, int | None]] = set()
        self._released: set[tuple[str, int | None]] = set()
        self._printed: dict[str, str] = {}  # by key, for the releases that a loss of focus implies
        self._axes: dict[int, dict[str, float]] = {}
        self._gamepads: dict[int, str] = {}
        self._mouse: Vec2 | None = None
        self._focused = True

    def held(self, key: str, gamepad: int | None = None) -> bool:
        """Whether a key, mouse button or gamepad button is down: on any gamepad, unless one is given."""
        return _holds(self._held, key, gamepad)

    def pressed(self, key: str, gamepad: int | None = None) -> bool:
        """Whether it went down since the last step, even if it is already up again."""
        return _holds(self._pressed, key, gamepad)

    def released(self, key: str, gamepad: int | None = None) -> bool:
        return _holds(self._released, key, gamepad)

    def axis(self, name: str, gamepad: int | None = None) -> float:
        """-1 to 1 for a stick, y up; 0 to 1 for a trigger. Of all gamepads, the one that is moved furthest."""
        arguments.known_name(name, GAMEPAD_AXES, "axis")
        values = (axes.get(name, 0.0) for number, axes in self._axes.items() if gamepad in (None, number))
        value = max(values, key=abs, default=0.0)
        return 0.0 if abs(value) <= self.dead_zone else value * (1 - self.dead_zone / abs(value)) / (1 - self.dead_zone)

    @property
    def mouse(self) -> Vec2:
        """In logical pixels of the screen, y up. It can lie outside the screen."""
        return self._mouse or Vec2(0.0, 0.0)

    @property
    def wheel(self) -> Vec2:
        return sum((event.delta for event in self._events if event.type == "wheel"), Vec2(0.0, 0.0))

    @property
    def text(self) -> str:
        """What was typed since the last step."""
        return "".join(event.text for event in self._events if event.type == "text")

    @property
    def events(self) -> tuple[Event, ...]:
        return self._events

    @property
    def gamepads(self) -> dict[int, str]:
        """The names of the connected gamepads, by number."""
        return dict(self._gamepads)

    @property
    def focused(self) -> bool:
        return self._focused

    def on(self, event: str, handler: Handler, **filters: Unpack[Filters]) -> Listener:
        """Call `handler(event)` for every event of this type, after the nodes' handlers, in any scene."""
        return Listener(self, event, handler, **filters)

    def inject(self, event: str, **fields: Any) -> None:
        """Add an event to the next step, as if from the window: `inject("key_down", key="space")`."""
        expected = EVENT_FIELDS[arguments.known_name(event, EVENT_FIELDS, "event to inject")]
        if event == "wheel" and "position" in fields:  # a wheel turns wherever the pointer is
            self.inject("mouse_move", position=fields.pop("position"))
        optional: dict[str, Any] = {"gamepad": 0, "value": 1.0, "text": "", "key": "mouse_left"}
        optional |= dict.fromkeys(["position", "printed", "modifiers"])
        if not event.startswith("mouse_"):
            del optional["key"]
        fields = {name: optional[name] for name in expected if name in optional} | fields
        if fields.keys() != expected.keys():
            raise TypeError(f"{event!r} takes the fields {list(expected)}, not {list(fields)}")
        if "key" in fields:
            fields["key"] = min(keys_in(event, fields["key"]))
        if "printed" in fields and fields["printed"] is None:
            fields["printed"] = PRINTED_ON_US_KEYS.get(fields["key"], "")
        if "axis" in fields:
            arguments.known_name(fields["axis"], GAMEPAD_AXES, "axis")
        if "size" in fields:
            raise ValueError("only a window can be resized")
        self._injected.append((event, _converted(fields)))

    def t2d_begin_step(self, from_window: Iterable[list[Any]]) -> None:
        arrived = [(kind, _converted(dict(zip(EVENT_FIELDS[kind], rest, strict=True)))) for kind, *rest in from_window]
        arrived += [self._injected.popleft() for _ in range(len(self._injected))]
        self._pressed.clear()
        self._released.clear()
        self._events = tuple(event for kind, fields in arrived for event in self._absorb(Event(kind, **fields), fields))

    def _absorb(self, event: Event, fields: dict[str, Any]) -> Iterator[Event]:
        """Yields the event, after those that it implies; or nothing, if it changes nothing."""
        if "position" in fields:
            event.delta = event.position - (self._mouse or event.position)
            self._mouse = event.position
        event.position = self.mouse
        key = event.key, event.gamepad
        if event.type in _DOWN:
            self._held.add(key)
            self._pressed.add(key)
        elif event.type in _UP:
            if key not in self._held:
                return
            self._held.remove(key)
            self._released.add(key)
        elif event.type in ("focus", "blur"):
            self._focused = event.type == "focus"
        if event.printed:
            self._printed[event.key] = event.printed
        if event.type in ("blur", "gamepad_removed", "gamepad_added"):
            # Their keys' releases will never come. A restarted renderer adds its gamepads anew.
            for name, gamepad in sorted(key for key in self._held if key[1] == event.gamepad):
                kind = "gamepad_up" if gamepad is not None else "mouse_up" if name.startswith("mouse_") else "key_up"
                yield from self._absorb(Event(kind, name, gamepad=gamepad, printed=self._printed.get(name, "")), {})
        event.modifiers = self._modifiers_of(event, "modifiers" in fields)
        if event.gamepad is not None:
            self._absorb_gamepad(event, event.gamepad)
        yield event

    def _modifiers_of(self, event: Event, are_reported: bool) -> frozenset[str]:
        """The system's word counts where there is one: it knows of remapped and sticky keys, and of AltGr."""
        held = frozenset(_MODIFIER_OF[key] for key, _ in self._held if key in _MODIFIER_OF)
        if not are_reported:
            return held
        # Systems differ on whether a modifier key's own event shows the state before it or after it.
        own = {_MODIFIER_OF.get(event.key)}
        return (event.modifiers - own) | (held & own)

    def _absorb_gamepad(self, event: Event, number: int) -> None:
        if event.type == "gamepad_added":
            self._gamepads[number], self._axes[number] = event.text, {}
        elif event.type == "gamepad_axis":
            self._axes.setdefault(number, {})[event.axis] = event.value
        elif event.type == "gamepad_removed":
            self._gamepads.pop(number, None)
            self._axes.pop(number, None)


def _holds(keys: set[tuple[str, int | None]], name: str, gamepad: int | None) -> bool:
    wanted = keys_of(name)
    return any(key in wanted and gamepad in (None, source) for key, source in keys)


def _converted(fields: dict[str, Any]) -> dict[str, Any]:
    converted = {name: value for name, value in fields.items() if value is not None}
    for name in converted.keys() & {"position", "delta"}:
        converted[name] = arguments.pair(converted[name], name)
    if "modifiers" in converted:
        converted["modifiers"] = modifier_set(converted["modifiers"])
    if "size" in converted:
        converted["size"] = tuple(converted["size"])
    if "paths" in converted:
        converted["paths"] = tuple(Path(os.fsdecode(path)) for path in converted["paths"])
    return converted
