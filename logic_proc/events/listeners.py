"""Handlers. A node owns its own, and is known here only weakly, so a handler keeps no detached node alive."""

import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from logic_proc.base import arguments
from logic_proc.events.event import EVENT_TYPES, SCENE_EVENTS, Event, keys_in

Handler = Callable[[Event], object]

# By event type, then by id, in the order that they began to listen.
_nodes: defaultdict[str, weakref.WeakValueDictionary[int, Any]] = defaultdict(weakref.WeakValueDictionary)
# Counts changes of who listens.
version = 0


class Listener:
    def __init__(self, owner: Any, event: str, handler: Handler, key: str | None) -> None:
        if event in SCENE_EVENTS and not getattr(owner, "_is_scene", False):
            raise ValueError(f"only a Scene gets {event!r} events; a pointer's are 'mouse_enter' and 'mouse_leave'")
        self._event = arguments.known_name(event, EVENT_TYPES, "event")
        arguments.function(handler, "on")
        self._handler, self._keys = handler, None if key is None else keys_in(event, key)
        self._owner_id = id(owner)
        self._siblings: list[Listener] = vars(owner).setdefault("_listeners", {}).setdefault(event, [])
        self._siblings.append(self)

    def cancel(self) -> None:
        global version
        if self in self._siblings:
            version += 1
            self._siblings.remove(self)
            if not self._siblings:
                _nodes[self._event].pop(self._owner_id, None)


def listen(node: Any, event: str, handler: Handler, key: str | None = None) -> Listener:
    global version
    listener = Listener(node, event, handler, key)
    version += 1
    _nodes[event][id(node)] = node
    return listener


def anyone_listens(events: Iterable[str]) -> bool:
    return any(_nodes[event] for event in events)


def nodes_listening(events: Iterable[str]) -> list[Any]:
    return list({key: node for event in events if _nodes[event] for key, node in _nodes[event].items()}.values())


def deliver(owner: Any, event: Event) -> None:
    siblings = vars(owner).get("_listeners", {}).get(event.type, [])
    for listener in list(siblings):
        if not event.stopped and listener in siblings and (listener._keys is None or event.key in listener._keys):
            listener._handler(event)
