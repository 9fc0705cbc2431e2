"""Handlers. A node owns its own, and is known here only weakly, so a handler keeps no detached node alive."""

from collections.abc import Callable, Iterable
from typing import Any

from logic_proc.base import arguments
from logic_proc.events.event import EVENT_TYPES, SCENE_EVENTS, Event, keys_in
from logic_proc.store.interfaces import NodeInterface
from logic_proc.store.process import process

Handler = Callable[[Event], object]


class Listener:
    def __init__(self, owner: Any, event: str, handler: Handler, key: str | None) -> None:
        if event in SCENE_EVENTS and not getattr(owner, "t2d_is_scene", False):
            raise ValueError(f"only a Scene gets {event!r} events; a pointer's are 'mouse_enter' and 'mouse_leave'")
        self._event = arguments.known_name(event, EVENT_TYPES, "event")
        arguments.function(handler, "on")
        self._handler, self._keys = handler, None if key is None else keys_in(event, key)
        self._owner_id = id(owner)
        self._siblings: list[Listener] = vars(owner).setdefault("t2d_listeners", {}).setdefault(event, [])
        self._siblings.append(self)

    def t2d_hear(self, event: Event) -> None:
        if self._keys is None or event.key in self._keys:
            self._handler(event)

    def cancel(self) -> None:
        if self in self._siblings:
            process.listening_version += 1
            self._siblings.remove(self)
            if not self._siblings:
                process.listening[self._event].pop(self._owner_id, None)


def listen(node: NodeInterface, event: str, handler: Handler, key: str | None = None) -> Listener:
    listener = Listener(node, event, handler, key)
    process.listening_version += 1
    process.listening[event][id(node)] = node
    return listener


def anyone_listens(events: Iterable[str]) -> bool:
    return any(process.listening[event] for event in events)


def nodes_listening(events: Iterable[str]) -> list[Any]:
    return list(
        {
            key: node for event in events if process.listening[event] for key, node in process.listening[event].items()
        }.values()
    )


def deliver(owner: Any, event: Event) -> None:
    siblings = vars(owner).get("t2d_listeners", {}).get(event.type, [])
    for listener in list(siblings):
        if not event.stopped and listener in siblings:
            listener.t2d_hear(event)
