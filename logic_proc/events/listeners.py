"""Handlers. A node owns its own, and is known here only weakly, so a handler keeps no detached node alive."""

from collections.abc import Callable, Iterable
from typing import Any, TypedDict, Unpack

from logic_proc.base import arguments
from logic_proc.base.interrupts import interruptible
from logic_proc.events.event import (
    EVENT_TYPES,
    SCENE_EVENTS,
    Event,
    is_printed_on,
    keys_in,
    modifier_set,
    printed_character,
)
from logic_proc.store.interfaces import NodeInterface
from logic_proc.store.process import process

Handler = Callable[[Event], object]


class Filters(TypedDict, total=False):
    key: str | None
    printed: str | None
    modifiers: str | Iterable[str] | None


class Listener:
    def __init__(
        self,
        owner: Any,
        event: str,
        handler: Handler,
        key: str | None = None,
        printed: str | None = None,
        modifiers: str | Iterable[str] | None = None,
    ) -> None:
        if event in SCENE_EVENTS and not getattr(owner, "t2d_is_scene", False):
            raise ValueError(f"only a Scene gets {event!r} events; a pointer's are 'mouse_enter' and 'mouse_leave'")
        self._event = arguments.known_name(event, EVENT_TYPES, "event")
        arguments.function(handler, "on")
        self._handler, self._keys = handler, None if key is None else keys_in(event, key)
        self._printed = None if printed is None else printed_character(event, printed)
        self._modifiers = None if modifiers is None else modifier_set(modifiers)
        self._owner_id = id(owner)
        self._siblings: list[Listener] = vars(owner).setdefault("t2d_listeners", {}).setdefault(event, [])
        self._siblings.append(self)

    def t2d_wants(self, event: Event) -> bool:
        return (
            (self._keys is None or event.key in self._keys)
            and (self._printed is None or is_printed_on(event, self._printed))
            and (self._modifiers is None or event.modifiers == self._modifiers)
        )

    @interruptible
    def t2d_hear(self, event: Event) -> None:
        if self.t2d_wants(event):
            self._handler(event)

    def cancel(self) -> None:
        if self in self._siblings:
            process.listening_version += 1
            self._siblings.remove(self)
            if not self._siblings:
                process.listening[self._event].pop(self._owner_id, None)


def listen(node: NodeInterface, event: str, handler: Handler, **filters: Unpack[Filters]) -> Listener:
    listener = Listener(node, event, handler, **filters)
    process.listening_version += 1
    process.listening[event][id(node)] = node
    return listener


def anyone_listens(events: Iterable[str]) -> bool:
    return any(process.listening[event] for event in events)


def nodes_listening(events: Iterable[str]) -> list[Any]:
    groups = [process.listening[event] for event in events if process.listening[event]]
    if len(groups) == 1:
        return list(groups[0].values())
    return list({key: node for group in groups for key, node in group.items()}.values())


def _listeners_of(owner: Any, event: Event) -> list[Listener]:
    return vars(owner).get("t2d_listeners", {}).get(event.type, [])  # type: ignore[no-any-return]


def wants(owner: Any, event: Event) -> bool:
    return any(listener.t2d_wants(event) for listener in _listeners_of(owner, event))


def deliver(owner: Any, event: Event) -> None:
    siblings = _listeners_of(owner, event)
    for listener in list(siblings):
        if not event.stopped and listener in siblings:
            listener.t2d_hear(event)
