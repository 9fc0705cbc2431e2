"""Sends to logic whatever might block from a thread, so that a stalled logic process never stalls the window."""

import contextlib
import threading
from collections import deque
from collections.abc import Hashable, Iterator
from typing import Any

from shm.protocol import packing
from shm.protocol.errors import Tandem2dError
from shm.transport.link import SHORT_MESSAGE_BYTES, Link, LinkClosedError

_MOST_ERRORS = 64
_STATUSES_A_BUNDLE = 32  # so that it is written in one piece
_MOST_EVENTS = 1 << 16  # hours of typing; motion is merged, and so takes no room


class Outbox:
    """Messages wait in it with their client's number before them."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._wake = threading.Condition()
        self._events: list[list[Any]] = []
        self._messages: deque[tuple[Any, ...]] = deque()
        self._bulk: deque[tuple[Any, ...]] = deque()
        self._statuses: dict[Hashable, tuple[Any, ...]] = {}  # oldest first
        self._is_sending = self._closing = self._is_gathering = False
        self.events_posted = 0
        self._thread = threading.Thread(target=self._work, name="outbox", daemon=True)
        self._thread.start()

    def post(self, client: int, *message: Any) -> None:
        """A reply. There are only as many as logic has asked for."""
        with self._wake:
            self._messages.append((client, *message))
            self._wake.notify()

    def post_when_idle(self, client: int, *message: Any) -> None:
        """A part of something large. All else overtakes it."""
        with self._wake:
            self._bulk.append((client, *message))
            self._wake.notify()

    def post_error(self, client: int, error: Tandem2dError, resource: int = 0) -> None:
        if not resource or sum(each[0] == client for each in tuple(self._messages)) < _MOST_ERRORS:
            self.post(client, "error", type(error).__name__, str(error), resource)

    def post_status(self, client: int, *status: Any) -> None:
        """Replaces any that has not gone yet. It goes after the errors of the frames that it counts."""
        self._post_status(client, (client, "status", *status))

    def post_answer(self, client: int, name: str, spans_read: int, *rest: Any) -> None:
        """To a span, of which logic has only so many. It keeps its place among the statuses, as both count spans."""
        self._post_status((name, spans_read), (client, name, spans_read, *rest))

    def _post_status(self, key: Hashable, message: tuple[Any, ...]) -> None:
        with self._wake:
            if self._is_gathering or not self._sent_at_once(message):
                self._statuses.pop(key, None)
                self._statuses[key] = message
                if not self._is_gathering:
                    self._wake.notify()

    @contextlib.contextmanager
    def gathering(self) -> Iterator[None]:
        """The statuses of the block go together, as each message wakes logic."""
        self._is_gathering = True
        try:
            yield
        finally:
            with self._wake:
                self._is_gathering = False
                self._wake.notify()

    def _sent_at_once(self, message: tuple[Any, ...]) -> bool:
        """Waking the thread, and taking turns with it at the GIL, would cost a small frame a fifth of its time."""
        if self._is_sending or self._messages or self._events or self._statuses or not self._link.has_room():
            return False
        if len(packed := _packed(message)) > SHORT_MESSAGE_BYTES:
            return False
        try:  # noqa: SIM105  # `suppress` is slow
            self._link.send_packed(packed)
        except LinkClosedError:
            pass  # reading finds that out, after what is still to be read
        return True

    def post_events(self, events: list[list[Any]]) -> None:
        with self._wake:
            self.events_posted += len(events)
            for event in events:
                if not _merged(self._events, event) and len(self._events) < _MOST_EVENTS:
                    self._events.append(event)
            self._wake.notify()

    def close(self) -> None:
        """Gives the last messages a moment to leave."""
        with self._wake:
            self._closing = True
            self._wake.notify()
        self._thread.join(1.0)

    def _work(self) -> None:
        with contextlib.suppress(LinkClosedError):
            while groups := self._next():
                for group in groups:
                    self._link.send_packed(_packed(*group))

    def _next(self) -> list[list[tuple[Any, ...]]]:
        with self._wake:
            self._is_sending = False
            while not (self._messages or self._events or self._statuses or self._bulk or self._closing):
                self._wake.wait()
            groups = [[message] for message in self._messages]
            if self._events:  # only the first client can have a window
                groups.append([(0, "events", self._events, self.events_posted)])
            statuses = list(self._statuses.values())
            groups += [statuses[at : at + _STATUSES_A_BUNDLE] for at in range(0, len(statuses), _STATUSES_A_BUNDLE)]
            if self._bulk and not self._closing:
                groups.append([self._bulk.popleft()])
            self._messages, self._events, self._statuses = deque(), [], {}
            self._is_sending = True
        return groups


def _packed(*messages: tuple[Any, ...]) -> bytes:
    is_bare = len(messages) == 1 and not messages[0][0]
    return packing.pack(messages[0][1:] if is_bare else ("bundle", messages))


def _merged(waiting: list[list[Any]], event: list[Any]) -> bool:
    """While logic is not reading, a long run of motion keeps only its latest positions."""
    if len(waiting) < 1024 or event[0] not in ("mouse_move", "gamepad_axis", "resize"):
        return False
    source = event[:3] if event[0] == "gamepad_axis" else event[:1]
    for at in range(len(waiting) - 1, len(waiting) - 32, -1):
        if waiting[at][: len(source)] == source:
            waiting[at] = event
            return True
        if waiting[at][0] != "gamepad_axis":
            break
    return False
