"""The stream of frames to a renderer, and to a new one if that dies. Logic holds all that it needs."""

import contextlib
import logging
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from logic_proc.base.interrupts import Uninterrupted
from logic_proc.connection import journal
from logic_proc.connection.remote import RemoteRenderer, RendererDiedError
from logic_proc.connection.sender import Sender
from logic_proc.connection.stats import Stats
from logic_proc.store import changes
from logic_proc.store.interfaces import DirectorState
from shm.protocol.errors import RendererError
from shm.protocol.wire import Command

if TYPE_CHECKING:
    from logic_proc.connection.traces.recorder import Recorder

Result = TypeVar("Result")

# Renderers in a row that may die without drawing a frame, or during one call, before logic gives up.
MOST_FALSE_STARTS = 3
# Seconds that `close` waits to hand its last frame to a listening renderer, which keeps that picture up.
_LAST_FRAME_PATIENCE = 0.5


class WindowClosedError(RendererError):
    """The renderer is gone after the user asked to close its window. That is no crash to recover from."""


class _Totals(NamedTuple):
    sent: int = 0
    drawn: int = 0
    skipped: int = 0


class Stream:
    def __init__(
        self, options: dict[str, Any], headless: bool, name: str | None, recorder: "Recorder | None" = None
    ) -> None:
        """`recorder` gets every frame as it is sent, so frames queue rather than coalesce. `close` closes it."""
        self._options, self._headless, self._name, self._recorder = options, headless, name, recorder
        self.frame_collected = self.restarts = self._false_starts = 0
        self._earlier = _Totals()  # of the renderers that have died
        self._director, self._events_seen = DirectorState(), 0
        self._settings: dict[str, dict[str, Any]] = {}
        self._is_dead = False
        self._journal = journal.inherited()
        try:
            self._open()
        except BaseException:
            if recorder is not None:
                recorder.close()
            raise

    def _open(self) -> None:
        self.remote = RemoteRenderer(
            self._options | {"window": self._settings.get("window", self._options["window"])},
            self._headless,
            self._name,
        )
        self.sender = Sender(self.remote, self._options["skip_frames"], queues=self._recorder is not None)
        self._settings_sent: dict[str, dict[str, Any]] = {}
        self._events_seen = 0
        if self._journal.is_empty:  # else `_restore_targets` does, once it has what changed since the last frame
            changes.resend_all()

    def talk(self, action: Callable[[Sender], Result]) -> Result:
        """All use of the link goes through here. If the renderer dies, `action` starts over with the next."""
        deaths = 0
        while True:
            try:
                if self._is_dead:
                    self._restart()
                return action(self.sender)
            except RendererDiedError as death:
                deaths += 1
                self._note(death, deaths)

    def _note(self, death: RendererDiedError, deaths_in_this_call: int) -> None:
        has_drawn = not self._is_dead and self.remote.frame_drawn > 0
        self._false_starts = 0 if has_drawn else self._false_starts + 1
        if ["close"] in self.remote.events:
            raise WindowClosedError("its window was closed")
        if self._false_starts >= MOST_FALSE_STARTS:
            raise RendererError(f"{death}, {self._false_starts} times in a row before it had drawn a frame") from None
        if deaths_in_this_call >= MOST_FALSE_STARTS:  # it draws, but then dies of a capture or of decoding a file
            raise RendererError(f"{death}, {deaths_in_this_call} times in a row before it had answered") from None
        logging.getLogger("tandem2d").warning("tandem2d: %s; starting another", str(death))
        self._is_dead = True

    def _restart(self) -> None:
        old, totals = self.remote, self._totals()
        changes.leave_ring()
        self._update_journal()
        old.close()
        self.restarts += 1
        self._options = self._options | {"place": old.stats.get("place", self._options.get("place"))}
        self._open()
        with Uninterrupted():
            self._is_dead, self._earlier = False, totals
            self.remote.errors += old.errors
            self.remote.events[:0] = [*old.events, ["blur"], ["focus"]]  # the old window's keys will never come up
            if self.frame_collected:
                self._collect(self.frame_collected, 0.0, 0.0)

    def take_events(self) -> list[list[Any]]:
        events, self.remote.events = self.remote.events, []
        self._events_seen = self.remote.events_posted
        return events

    def collect(self, director: DirectorState, settings: dict[str, dict[str, Any]], dt: float, interval: float) -> None:
        """Make the next frame. `settings` holds the fields of the commands that belong to no resource."""
        if self._recorder is not None:
            self._recorder.raise_failure()
        self._director, self._settings = director, settings
        self._collect(self.frame_collected + 1, dt, interval)

    def _collect(self, number: int, dt: float, interval: float) -> None:
        with Uninterrupted():
            self.sender.withdraw()
            # A restart may come in the middle of a capture, which then overwrites the fresh frame's bytes in the ring.
            is_fresh, settings = not self._settings_sent, self._settings
            if not self._journal.is_empty:
                self._update_journal()
                if is_fresh:
                    self._restore_targets()
            if self._journal.wants_keyframe:
                frame, keyframe = changes.collect_with_keyframe(number, self._director)
                frame.snapshot = not self._journal.is_empty
            else:
                frame, keyframe = changes.collect(number, self._director, self.sender.is_idle and not is_fresh), None
            frame.fresh, frame.dt, frame.interval, frame.events_seen = is_fresh, dt, interval, self._events_seen
            frame.commands += [
                Command(name, 0, fields) for name, fields in settings.items() if fields != self._settings_sent.get(name)
            ]

            def on_sent(in_ring: memoryview | None) -> None:
                self._settings_sent = settings
                self._journal.add(frame, keyframe)
                changes.mark_sent(in_ring)
                if self._recorder is not None:
                    self._recorder.record(frame)

            self.frame_collected = number
            self.sender.offer(frame, on_sent)

    def _update_journal(self) -> None:
        self._journal.frame_drawn = self.remote.frame_drawn or self._journal.frame_drawn
        if self.remote.snapshot is not None:
            self._journal.advance_to(self.remote.snapshot)
            self.remote.snapshot = None

    def _restore_targets(self) -> None:
        """Paint them as far as the fresh frame that follows, which then must not paint them again."""
        from logic_proc.connection.repainting import repaint

        self._journal.add(changes.collect(sys.maxsize, self._director))
        changes.mark_sent()
        if not self._journal.is_empty:
            repaint(self._journal, self._options)
        self._journal.clear()
        changes.resend_all()

    def _totals(self) -> _Totals:
        sent, drawn, skipped = self._earlier
        passed = max(0, self.remote.frame_drawn - drawn - skipped)
        shown = min(passed, self.remote.stats.get("frames_drawn", 0))  # it draws the old renderer's last frame again
        return _Totals(max(sent, self.sender.frame_sent), drawn + shown, skipped + passed - shown)

    def stats(self, logic_ms: dict[str, float]) -> Stats:
        sent, drawn, skipped = self._totals()
        reported: dict[str, Any] = self.remote.stats | {"frames_drawn": drawn}
        reported.pop("place", None)
        return Stats(
            frames_sent=sent,
            frames_skipped=skipped,
            restarts=self.restarts,
            bytes_sent=self.sender.bytes_sent,
            ring_use=self.sender.bytes_sent / self._options["ring_size"],
            logic_ms=logic_ms,
            **reported,
        )

    def _leave_journal(self) -> None:
        self._update_journal()
        self._journal.leave_to_targets()
        self._journal = journal.Journal()

    def close(self) -> None:
        with contextlib.ExitStack() as closing:
            if self._recorder is not None:
                closing.callback(self._recorder.close)
            closing.callback(self._leave_journal)
            closing.callback(self.remote.close)
            closing.callback(changes.leave_ring)
            if self._name is not None:
                with contextlib.suppress(RendererError):
                    self.sender.flush_until(time.perf_counter() + _LAST_FRAME_PATIENCE)
