"""Input: what is held, pressed and released in this step, and the events that made it so."""

import dataclasses
import os
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Unpack

from logic_proc.base import arguments
from logic_proc.base.geometry import Vec2
from logic_proc.events.event import INJECTABLE, PRINTED_ON_US_KEYS, Event, keys_in, keys_of, modifier_set
from logic_proc.events.listeners import Filters, Handler, Listener
from shm.protocol.events import EVENT_FIELDS, GAMEPAD_AXES, MAX_CLIPBOARD, MODIFIERS

DOWN_EVENTS = ("key_down", "mouse_down", "gamepad_down")
UP_EVENTS = ("key_up", "mouse_up", "gamepad_up")
_NOT_TYPING: dict[str, Any] = {"is_typing": False, "wants_text": False, "copies": 0, "copied": ""}
_MODIFIER_OF = {key: name for name in MODIFIERS for key in keys_of(name)}
_TEXT_MEMORY = 120  # steps for which a game that has polled for text is taken to want more


class Input:
    """`director.input`. All that it reports is fixed for the length of a step."""

    dead_zone = 0.15
    """A gamepad's axis reads 0 until it has moved this far."""

    def __init__(self) -> None:
        self._injected: deque[tuple[str, dict[str, Any]]] = deque()
        self.t2d_events: tuple[Event, ...] = ()
        self._steps_wanting_text = 0
        # Sets of (key, the gamepad that it is on or None).
        self._held: set[tuple[str, int | None]] = set()
        self._pressed: set[tuple[str, int | None]] = set()
        self._released: set[tuple[str, int | None]] = set()
        self._printed: dict[str, str] = {}  # by key, for the releases that a loss of focus implies
        self._axes: dict[int, dict[str, float]] = {}
        self._gamepads: dict[int, str] = {}
        self._mouse: Vec2 | None = None
        self._focused = True
        # What is held or tilted, but is a widget's and so hidden from the game.
        self._claimed_keys: set[tuple[str, int | None]] = set()
        self._claimed_axes: set[tuple[str, int | None]] = set()
        self._clipboard = ""
        self._game_types = self._field_types = False
        # The "typing" command, once there is something to say. It is replaced, as a waiting frame may hold it.
        self.t2d_typing: dict[str, Any] | None = None

    def held(self, key: str, gamepad: int | None = None) -> bool:
        """Whether a key, mouse button or gamepad button is down: on any gamepad, unless one is given."""
        return _holds(self._held - self._claimed_keys, key, gamepad)

    def pressed(self, key: str, gamepad: int | None = None) -> bool:
        """Whether it went down since the last step, even if it is already up again."""
        return _holds(self._pressed, key, gamepad)

    def released(self, key: str, gamepad: int | None = None) -> bool:
        return _holds(self._released, key, gamepad)

    def axis(self, name: str, gamepad: int | None = None) -> float:
        """-1 to 1 for a stick, y up; 0 to 1 for a trigger. Of all gamepads, the one that is moved furthest."""
        arguments.known_name(name, GAMEPAD_AXES, "axis")
        values = (
            axes.get(name, 0.0)
            for number, axes in self._axes.items()
            if gamepad in (None, number) and (name, number) not in self._claimed_axes
        )
        value = max(values, key=abs, default=0.0)
        return 0.0 if abs(value) <= self.dead_zone else value * (1 - self.dead_zone / abs(value)) / (1 - self.dead_zone)

    @property
    def mouse(self) -> Vec2:
        """In logical pixels of the screen, y up. It can lie outside the screen."""
        return self._mouse or Vec2(0.0, 0.0)

    @property
    def wheel(self) -> Vec2:
        return sum((event.delta for event in self.t2d_events if event.type == "wheel"), Vec2(0.0, 0.0))

    @property
    def text(self) -> str:
        """What was typed since the last step."""
        return "".join(event.text for event in self.events if event.type == "text")

    @property
    def events(self) -> tuple[Event, ...]:
        self._steps_wanting_text = _TEXT_MEMORY
        return self.t2d_events

    @property
    def t2d_wants_text(self) -> bool:
        return self._steps_wanting_text > 0 or bool(vars(self).get("t2d_listeners", {}).get("text"))

    @property
    def gamepads(self) -> dict[int, str]:
        """The names of the connected gamepads, by number."""
        return dict(self._gamepads)

    @property
    def focused(self) -> bool:
        return self._focused

    @property
    def typing(self) -> bool:
        """Whether text is being typed: a TextField has the focus, or the game has set this for its own field."""
        return self._game_types or self._field_types

    @typing.setter
    def typing(self, value: bool) -> None:
        self._game_types = bool(value)
        self._tell_window(is_typing=self.typing)

    def t2d_ask_for_text(self, wants_text: bool) -> None:
        self._tell_window(wants_text=wants_text)

    def t2d_set_field_typing(self, is_typing: bool) -> None:
        if is_typing != self._field_types:
            self._field_types = is_typing
            self._tell_window(is_typing=self.typing)

    @property
    def clipboard(self) -> str:
        """Setting it copies. While `typing`, a window refreshes it from the system's at each key that pastes."""
        return self._clipboard

    @clipboard.setter
    def clipboard(self, text: str) -> None:
        if not isinstance(text, str):
            raise TypeError(f"clipboard takes a str, not {text!r}")
        if len(text) > MAX_CLIPBOARD:
            raise ValueError(f"the text has {len(text):,} characters; the clipboard's limit is {MAX_CLIPBOARD:,}")
        self._clipboard = text
        self._tell_window(copies=self._copies() + 1, copied=text)

    def _copies(self) -> int:
        return int((self.t2d_typing or _NOT_TYPING)["copies"])

    def _tell_window(self, **news: Any) -> None:
        self.t2d_typing = (self.t2d_typing or _NOT_TYPING) | news

    def on(self, event: str, handler: Handler, **filters: Unpack[Filters]) -> Listener:
        """Call `handler(event)` for every event of this type, after the nodes' handlers, in any scene."""
        return Listener(self, event, handler, **filters)

    def inject(self, event: str, **fields: Any) -> None:
        """Add an event to the next step, as if from the window: `inject("key_down", key="space")`."""
        expected = EVENT_FIELDS[arguments.known_name(event, INJECTABLE, "event to inject")]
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
        self._steps_wanting_text -= 1
        if not (from_window or self._injected or self.t2d_events or self._pressed or self._released):
            return
        arrived = [(kind, _converted(dict(zip(EVENT_FIELDS[kind], rest, strict=True)))) for kind, *rest in from_window]
        arrived += [self._injected.popleft() for _ in range(len(self._injected))]
        self._pressed.clear()
        self._released.clear()
        events: list[Event] = []
        for kind, fields in arrived:
            if kind != "clipboard":
                events += self._absorb(Event(kind, **fields), fields)
            elif fields["copies"] == self._copies():  # else a later copy is still on its way to the window
                self._clipboard = fields["text"]
        self.t2d_events = tuple(events)

    def t2d_take_away(self, gamepads_too: bool) -> list[Event]:
        """Hides the keys that the game has held since before this step. Returns the events that tell it so."""
        events = [
            self._release_of(name, gamepad)
            for name, gamepad in sorted(self._held - self._claimed_keys - self._pressed, key=str)
            if not name.startswith("mouse_") and (gamepads_too or gamepad is None)
        ]
        self._claimed_keys.update((event.key, event.gamepad) for event in events)
        for number, axes in self._axes.items() if gamepads_too else ():
            tilts = (Event("gamepad_axis", gamepad=number, axis=name) for name, value in axes.items() if value)
            events += filter(None, (self.t2d_leave_to_game(each, is_claimed=True) for each in tilts))
        return events

    def _release_of(self, name: str, gamepad: int | None) -> Event:
        kind = "gamepad_up" if gamepad is not None else "mouse_up" if name.startswith("mouse_") else "key_up"
        return Event(kind, name, position=self.mouse, gamepad=gamepad, printed=self._printed.get(name, ""))

    def t2d_leave_to_game(self, event: Event, is_claimed: bool) -> Event | None:
        """What the game is to see of an event. A stick that a widget takes over seems to return to rest."""
        key = event.key, event.gamepad
        if event.type in DOWN_EVENTS:
            (self._claimed_keys.add if is_claimed else self._claimed_keys.discard)(key)
        elif key in self._claimed_keys:  # its repeat or release
            is_claimed = True
            if event.type in UP_EVENTS:
                self._claimed_keys.remove(key)
        elif event.type == "gamepad_axis":
            axis = event.axis, event.gamepad
            if not is_claimed:
                self._claimed_axes.discard(axis)
            elif axis not in self._claimed_axes:
                self._claimed_axes.add(axis)
                return dataclasses.replace(event, value=0.0)
        return None if is_claimed else event

    def t2d_show_only(self, events: list[Event]) -> None:
        self.t2d_events = tuple(events)
        self._pressed = {(event.key, event.gamepad) for event in events if event.type in DOWN_EVENTS}
        self._released = {(event.key, event.gamepad) for event in events if event.type in UP_EVENTS}

    def _absorb(self, event: Event, fields: dict[str, Any]) -> Iterator[Event]:
        """Yields the event, after those that it implies; or nothing, if it changes nothing."""
        if "position" in fields:
            event.delta = event.position - (self._mouse or event.position)
            self._mouse = event.position
        event.position = self.mouse
        key = event.key, event.gamepad
        if event.type in DOWN_EVENTS:
            self._held.add(key)
            self._pressed.add(key)
        elif event.type in UP_EVENTS:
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
                yield from self._absorb(self._release_of(name, gamepad), {})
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
