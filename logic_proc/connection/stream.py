"""The stream of frames to a renderer, and to a new one if that dies. Logic holds all that it needs."""

import contextlib
import dataclasses
import logging
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.interrupts import Uninterrupted
from logic_proc.connection import journal
from logic_proc.connection.host import RendererDiedError
from logic_proc.connection.remote import RemoteRenderer
from logic_proc.connection.sender import Sender
from logic_proc.connection.stats import Stats
from logic_proc.store import changes
from logic_proc.store.interfaces import DirectorState, ResourceInterface
from logic_proc.store.ledger import ledger
from logic_proc.store.process import process, registry
from logic_proc.store.share import Extents, Share
from shm.protocol.errors import RendererError
from shm.protocol.wire import Command, Frame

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
        self,
        director: DirectorState,
        options: dict[str, Any],
        headless: bool,
        name: str | None,
        recorder: "Recorder | None" = None,
        is_alone: bool = True,
    ) -> None:
        """`recorder` gets every frame as it is sent, so frames queue rather than coalesce. `close` closes it.

        While it `is_alone`, it sends the whole store, which is quickest. Otherwise it sends its Director's share.
        """
        self._options, self._headless, self._name, self._recorder = options, headless, name, recorder
        self.frame_collected = self.restarts = self._false_starts = 0
        self._earlier = _Totals()  # of the renderers that have died
        self.director, self._events_seen = director, 0
        self.settings: dict[str, dict[str, Any]] = {}  # the fields of the commands of no resource, for the next frame
        self._may_join = headless and recorder is None and not options["interpolate"]
        self._is_dead = False
        self._primings: list[Command] = []
        self._share = None if is_alone else Share(director, preloads=self._preloads)
        self._traced = None if recorder is None else Share(director, only_shown=True)
        self._journal = journal.inherited()
        self._journal.is_left_behind |= not is_alone
        try:
            self._open()
        except BaseException:
            self._journal.leave_to_targets()
            if recorder is not None:
                recorder.close()
            raise

    def _open(self) -> None:
        self.remote = RemoteRenderer(
            self._options | {"window": self.settings.get("window", self._options["window"])},
            self._headless,
            self._name,
            shares=self._headless,
        )
        self.sender = Sender(self.remote, self._options["skip_frames"], queues=self._recorder is not None)
        self._settings_sent: dict[str, dict[str, Any]] = {}
        self._events_seen = 0
        if self._journal.is_empty:  # else `_restore_targets` does, once it has what changed since the last frame
            self._resend_all()

    def _preloads(self, files: list[int]) -> list[int]:
        return self.remote.host.assign_files(self.remote.number, files)

    def prime(self, target: ResourceInterface, pixels: NDArray[np.uint8]) -> None:
        """The next frame gives these to the target's image, which then goes on painting over them."""
        self._primings.append(Command("patch", target.t2d_id, {"rect": (0, 0, *pixels.shape[1::-1])}, pixels))

    def _resend_all(self) -> None:
        if self._share is None:
            changes.resend_all()
        else:
            self._share.resend_all()

    @property
    def is_alone(self) -> bool:
        return self._share is None

    @property
    def is_quiet(self) -> bool:
        """Whether `talk` would have nothing to restart, send, wait for or report, as of the last that was heard."""
        return not (self._is_dead or self.remote.errors) and self.sender.is_clear

    def make_room(self) -> None:
        """Another Director is opening. Call it once the last frame has been sent."""
        with Uninterrupted():
            changes.leave_ring()
            ledger.forget_links()
            self._share = Share(self.director, preloads=self._preloads)
            if self._settings_sent:
                self._share.take_over()
            else:
                self._journal.is_left_behind = True

    def leaves_room(self, name: str | None, options: dict[str, Any], headless: bool) -> bool:
        """Whether another stream could use the listening renderer of this name too."""
        agrees = all(options[each] == self._options[each] for each in ("backend", "ring_size"))
        return name != self._name or (headless and self._headless and agrees)

    def holds(self, resource: ResourceInterface) -> bool:
        return registry.is_defined(resource) if self._share is None else self._share.holds(resource.t2d_id)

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
        if self._is_dead or not self.remote.host.is_closed:  # else another of its Directors has said so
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
                self.take_in_changes()
                self._collect(self.frame_collected, 0.0, 0.0)

    def take_events(self) -> list[list[Any]]:
        events, self.remote.events = self.remote.events, []
        self._events_seen = self.remote.events_posted
        return events

    def take_in_changes(self) -> None:
        if self._share is not None:
            with Uninterrupted():
                ledger.update([self.director])

    def catch_up(self) -> None:
        """Before the ledger is brought up to date for a joint frame."""
        if self._share is not None:
            self._share.catch_up()

    def joint_extents(self) -> Extents | None:
        """Where its rows lie, if they are all that its next frame would hold, and that could go at once."""
        if self._share is None or not self._may_join or self._is_dead or self.settings != self._settings_sent:
            return None
        return self._share.extents() if self.sender.is_clear and self._journal.is_empty else None

    def mark_sent_jointly(self, span_number: int, size: int) -> None:
        assert self._share is not None
        self._share.mark_up_to_date()
        self.frame_collected = number = self.frame_collected + 1
        self.sender.mark_sent_jointly(number, span_number, size)

    def collect(self, dt: float, interval: float) -> None:
        """Make the next frame, after `take_in_changes`."""
        if self._recorder is not None:
            self._recorder.raise_failure()
        self._collect(self.frame_collected + 1, dt, interval)

    def _collect(self, number: int, dt: float, interval: float) -> None:
        with Uninterrupted():
            self.sender.withdraw()
            # A restart may come in the middle of a capture, which then overwrites the fresh frame's bytes in the ring.
            is_fresh, settings = not self._settings_sent, self.settings
            if not self._journal.is_empty:
                self._update_journal()
                if is_fresh:
                    self._restore_targets()
            self._journal.is_left_behind = False
            frame, keyframe = self._changes(number, is_fresh)
            traced = self._traced_changes(frame, is_fresh)
            share_sent = None if self._share is None else self._share.mark_sent
            frame.fresh, frame.dt, frame.interval, frame.events_seen = is_fresh, dt, interval, self._events_seen
            changed = () if settings == self._settings_sent else settings.items()
            commands = [Command(name, 0, fields) for name, fields in changed if fields != self._settings_sent.get(name)]
            if self._primings:
                primings = [each for each in self._primings if registry.get(each.resource) is not None]
                commands += primings
                if keyframe is not None and self._journal.is_empty:  # a later one gets its pixels from a snapshot
                    keyframe.commands += primings
            frame.commands += commands

            def on_sent(in_ring: memoryview | None) -> None:
                self._settings_sent, self._primings = settings, []
                self._journal.add(frame, keyframe)
                if share_sent is None:
                    changes.mark_sent(in_ring)
                else:
                    share_sent()
                if self._recorder is not None and self._traced is not None and traced is not None:
                    self._traced.mark_sent()
                    timing = {"dt": dt, "interval": interval, "events_seen": frame.events_seen, "fresh": is_fresh}
                    self._recorder.record(dataclasses.replace(traced, commands=traced.commands + commands, **timing))  # type: ignore[arg-type]

            self.frame_collected = number
            self.sender.offer(frame, on_sent)

    def _changes(self, number: int, is_fresh: bool) -> tuple[Frame, Frame | None]:
        """The frame, and a keyframe if the journal wants one."""
        if self._share is not None:
            frame = self._share.collect(number)
            keyframe = self._share.keyframe(number) if self._journal.wants_keyframe(frame.paints) else None
        elif self._journal.wants_keyframe(bool(process.uncleared_targets)):
            frame, keyframe = changes.collect_with_keyframe(number, self.director)
        else:
            at_once = self.sender.is_idle and not is_fresh and self._traced is None
            frame, keyframe = changes.collect(number, self.director, at_once), None
        frame.snapshot = keyframe is not None and not self._journal.is_empty
        return frame, keyframe

    def _traced_changes(self, frame: Frame, is_fresh: bool) -> Frame | None:
        """A trace gets only what is drawn, and the renderer more."""
        if self._traced is None:
            return None
        if self._share is None:
            ledger.note(frame)
        if is_fresh:
            self._traced.resend_all()
        return self._traced.collect(frame.number)

    def _update_journal(self) -> None:
        self._journal.frame_drawn = self.remote.frame_drawn or self._journal.frame_drawn
        if self.remote.snapshot is not None:
            self._journal.advance_to(self.remote.snapshot)
            self.remote.snapshot = None

    def _restore_targets(self) -> None:
        """Paint them as far as the fresh frame that follows, which then must not paint them again."""
        from logic_proc.connection.repainting import repaint

        if self._journal.is_left_behind:
            pass
        elif self._share is None:
            self._journal.add(changes.collect(sys.maxsize, self.director))
            changes.mark_sent()
        else:
            self._journal.add(self._share.collect(sys.maxsize))
        if not self._journal.is_empty:
            repaint(self._journal, self._options)
        self._journal.clear()
        self._resend_all()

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
        self._journal.is_left_behind |= self._share is not None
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
