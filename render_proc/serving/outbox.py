"""Sends to logic whatever might block from a thread, so that a stalled logic process never stalls the window."""

import contextlib
import threading
from collections import deque
from typing import Any

from shm.protocol.errors import Tandem2dError
from shm.transport.link import Link, LinkClosedError

_MOST_ERRORS = 64
_MOST_EVENTS = 1 << 16  # hours of typing; motion is merged, and so takes no room


class Outbox:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._wake = threading.Condition()
        self._events: list[list[Any]] = []
        self._messages: deque[tuple[Any, ...]] = deque()
        self._bulk: deque[tuple[Any, ...]] = deque()
        self._status: tuple[Any, ...] | None = None
        self._is_sending = self._closing = False
        self.events_posted = 0
        self._thread = threading.Thread(target=self._work, name="outbox", daemon=True)
        self._thread.start()

    def post(self, *message: Any) -> None:
        """A reply. There are only as many as logic has asked for."""
        with self._wake:
            self._messages.append(message)
            self._wake.notify()

    def post_when_idle(self, *message: Any) -> None:
        """A part of something large. All else overtakes it."""
        with self._wake:
            self._bulk.append(message)
            self._wake.notify()

    def post_error(self, error: Tandem2dError, resource: int = 0) -> None:
        if len(self._messages) < _MOST_ERRORS or not resource:
            self.post("error", type(error).__name__, str(error), resource)

    def post_status(self, *status: Any) -> None:
        """Replaces any that has not gone yet. It goes after the errors of the frames that it counts."""
        with self._wake:
            if not self._sent_at_once("status", *status):
                self._status = ("status", *status)
                self._wake.notify()

    def post_pixels(self, width: int, height: int) -> None:
        with self._wake:
            if not self._sent_at_once("pixels", width, height):
                self.post("pixels", width, height)

    def _sent_at_once(self, *short_message: Any) -> bool:
        """Waking the thread, and taking turns with it at the GIL, would cost a small frame a fifth of its time."""
        if self._is_sending or self._messages or self._events or self._status or not self._link.has_room():
            return False
        with contextlib.suppress(LinkClosedError):  # reading finds that out, after what is still to be read
            self._link.send(*short_message)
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
            while messages := self._next():
                for message in messages:
                    self._link.send(*message)

    def _next(self) -> list[Any]:
        with self._wake:
            self._is_sending = False
            while not (self._messages or self._events or self._status or self._bulk or self._closing):
                self._wake.wait()
            messages = [*self._messages, self._events and ("events", self._events, self.events_posted), self._status]
            if self._bulk and not self._closing:
                messages.append(self._bulk.popleft())
            self._messages, self._events, self._status = deque(), [], None
            self._is_sending = True
        return [message for message in messages if message]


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
