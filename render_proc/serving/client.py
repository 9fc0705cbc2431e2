"""One Director as the renderer serves it: every frame that has come is applied, and the newest is drawn."""

import contextlib
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render_proc.backends.interface import Redrawing, Surface
from render_proc.compose.decoded_files import DecodedFiles
from render_proc.compose.renderer import Renderer
from render_proc.display.base import Display
from render_proc.pipeline.memory_limit import MemoryLimit
from render_proc.pipeline.mirror import Mirror
from render_proc.pipeline.stopwatch import Stopwatch
from render_proc.serving.backend_choice import BackendChoice, cores_to_use
from render_proc.serving.outbox import Outbox
from render_proc.serving.snapshots import send_snapshot
from render_proc.serving.steering import Steering
from shm.assets import image_files
from shm.protocol import joint, wire
from shm.protocol.errors import ProtocolError
from shm.transport import ring
from shm.transport.link import Link

_LOADING_POLL = 0.001
_UNSYNCED_BLEND_POLL = 0.008  # with vsync, the swap paces the frames in between
_LONGEST_BLEND = 1.0


@dataclass
class Channel:
    """What all the clients on one link share."""

    link: Link
    outbox: Outbox
    ring: ring.Ring
    files: DecodedFiles
    spans_read: int = 0


class Client:
    def __init__(self, number: int, channel: Channel, display: Display, options: dict[str, Any]) -> None:
        self._number, self._channel, self._display = number, channel, display
        self._outbox, self._ring = channel.outbox, channel.ring
        choice, files = BackendChoice(options["backend"], display), channel.files
        self._options, self._skip_frames = options, options["skip_frames"]
        self._stopwatch, self._steering = Stopwatch(), Steering()
        self._choice, self._files, self._memory_limit = choice, files, MemoryLimit()
        self._renderer = self._new_renderer()
        self._fragments = bytearray()
        self._applied = self._drawn = self._frames_drawn = 0
        self._awaited = self._complete = 0
        self._must_paint = self._must_draw = self._is_behind = self._has_read = False
        self._blend_start = self._blend_seconds = 0.0
        self._captured: NDArray[np.uint8] = np.empty(0, np.uint8)  # a picture that is larger than the ring
        self._captured_size, self._lettering = (0, 0), b""
        self._capture_asked: tuple[int, int, tuple[int, int]] | None = None
        self._stats: dict[str, Any] = {}
        self._redrawn: tuple[list[int], dict[str, float]] | None = None  # what a joint frame has to add to those

    def _new_renderer(self) -> Renderer:
        return Renderer(self._options, self._choice, self._stopwatch, self._memory_limit, self._files)

    @property
    def skips_frames(self) -> bool:
        return bool(self._skip_frames)

    def resume(self) -> None:
        """Another client has had the GL context."""
        self._renderer.backend.resume()

    def work(self) -> None:
        """After the messages that have come, or a wait for them: draw what is new, and answer."""
        self._stopwatch.lap("wait")
        if self._has_read and (self._skip_frames or self._fragments):
            self.report()  # so that logic can refill the ring while this frame is drawn
        self._has_read = False
        self._pass_on_input()
        if self._has_news() and self._applied:
            self._draw()
        else:
            self._display.refresh()
        if self._complete < self._awaited <= self._drawn and not self._renderer.images.files_loading:
            self._renderer.backend.wait(0)
            self._complete = self._drawn
            if not self._capture_asked:  # its own report follows, and each one wakes logic
                self.report()
        if self._capture_asked and self._complete >= self._awaited:
            self._capture(*self._capture_asked)
            self._capture_asked = None

    def _pass_on_input(self) -> None:
        if events := self._display.poll():
            self._steering.watch(events, self._outbox.events_posted)
            self._outbox.post_events(events)

    def draw_last_frame(self) -> None:
        """Now, and with all its images."""
        if self._applied and (self._renderer.images.upload_files(wait=True) or self._has_news()):
            self._awaited = self._applied  # so that it is not blended
            self._draw()

    def handle(self, message: list[Any]) -> None:
        self._stopwatch.lap("wait")
        match message:
            case ["span", start, size, ends_frame]:
                self._read_span(start, size, ends_frame)
            case ["sync", number]:
                self._awaited = number
            case ["capture", image_id, first_byte, width, height]:
                if width or height:
                    image_files.check_size(width, height, "the screenshot")
                self._capture_asked, self._awaited = (image_id, first_byte, (width, height)), self._applied
            case ["lettering", part, is_first]:
                self._lettering = part if is_first else self._lettering + part
            case ["resize", width, height]:
                image_files.check_size(width, height, "the screen")
                self._display.start((width, height), self._options["vsync"], self._options["window"])
            case ["limit", size]:
                self._memory_limit.start(size)
            case ["explain"]:
                self._outbox.post(self._number, "explanation", self._renderer.explain(self._options["batching"]))
            case _:
                raise ProtocolError(f"unexpected {message[0]} message")

    def patience(self) -> float | None:
        """How long it can go without `work`, if no message comes."""
        if self._renderer.images.files_loading:
            return _LOADING_POLL
        if self._renderer.interpolator.is_moving:
            return _LOADING_POLL if self._display.refresh_rate else _UNSYNCED_BLEND_POLL
        return self._display.poll_interval

    def _read_span(self, start: int, size: int, ends_frame: bool) -> None:
        data = self._ring.span(start, size)
        if not self._skip_frames and self._drawn < self._applied:  # the two came in one bundle
            self._draw()
        self._channel.spans_read += 1
        self._has_read = True
        if self._fragments or not ends_frame:
            if len(self._fragments) + size > wire.MAX_FRAME_BYTES:
                raise ProtocolError("malformed frame: it never ends")
            self._fragments += data
            if not ends_frame:
                return
            data, self._fragments = memoryview(self._fragments), bytearray()
        self._apply(wire.decode(data))

    def _apply(self, frame: wire.Frame) -> None:
        if frame.number <= self._applied:
            raise ProtocolError(f"malformed frame: number {frame.number} follows {self._applied}")
        if frame.fresh and self._applied:
            self._renderer.close()
            self._renderer = self._new_renderer()
        elif self._must_paint:  # the last frame is being skipped, but its strokes must not be
            self._renderer.draw(None)
        for name, _, fields, _ in frame.commands:
            if name == "window":
                self._options["window"] = fields
                self._display.configure(fields)
            elif name == "steering":
                self._steering.configure(fields)
            elif name == "typing":
                self._display.configure_typing(fields, is_repeated=frame.fresh and frame.number > 1)
        self._steering.forget(frame.events_seen)
        self._renderer.apply(frame)
        self._applied, self._must_paint, self._must_draw = frame.number, frame.paints, True
        self._time_blend(frame.interval)
        if frame.paints or not self._skip_frames:
            self._renderer.images.upload_files(wait=True)
        if frame.snapshot:
            self._renderer.draw(None)
            self._must_paint = False
            send_snapshot(self._outbox, self._number, frame.number, self._renderer.uncleared_surfaces())

    @property
    def shown(self) -> Surface | None:
        return self._display.shown if self._applied else None

    def join(self, number: int) -> tuple[Mirror, Redrawing | None]:
        """Before its part of a joint frame. Returns where that goes, and how to draw it at once, if it can be."""
        if number <= self._applied or self._fragments:
            raise ProtocolError(f"malformed joint frame: number {number} follows {self._applied}")
        return self._renderer.mirror, self._renderer.shortcut.redrawing if self._display.is_headless else None

    def note_redrawn(self, number: int, counts: list[int], milliseconds: dict[str, float]) -> list[int]:
        """Returns its row of the answer."""
        self._applied = self._drawn = number
        self._frames_drawn, self._redrawn = self._frames_drawn + 1, (counts, milliseconds)
        self._renderer.shortcut.note_use()
        return [self._number, number, self._frames_drawn, *counts]

    def take_stored_frame(self, number: int) -> None:
        """Its part of a joint frame is in the mirror, and is to be drawn as any frame is."""
        mirror = self._renderer.mirror
        self._stopwatch.lap("wait")
        self._apply(wire.Frame(number, mirror.slots, mirror.element_count, mirror.root))
        self._renderer.take_stored_rows()

    def _time_blend(self, interval: float) -> None:
        # A frame is noticed up to a refresh late. Starting where the last blend ends keeps that from showing.
        now, expected = perf_counter(), self._blend_start + self._blend_seconds
        self._blend_seconds = min(interval, _LONGEST_BLEND)
        self._blend_start = expected + (now - expected) / 8 if abs(now - expected) < self._blend_seconds / 2 else now

    def _has_news(self) -> bool:
        """Whether the picture would differ from the one that is shown."""
        renderer, correction = self._renderer, self._steering.correction()
        self._must_draw |= renderer.images.upload_files(wait=False) or self._display.needs_drawing
        self._must_draw |= renderer.interpolator.is_moving or correction != renderer.planner.correction
        renderer.planner.correction = correction
        return self._must_draw

    def _draw(self) -> None:
        display, screen = self._display, self._display.screen(self._renderer.backend)
        is_blending = screen is not None and self._blend_seconds and self._awaited < self._applied
        self._renderer.interpolator.show(
            max(0.0, perf_counter() - self._blend_start) / self._blend_seconds if is_blending else 1.0
        )
        self._renderer.cores = cores_to_use(logic_waits=self._is_behind or self._awaited >= self._applied)
        self._renderer.draw(screen, display.size, display.snap)
        self._must_paint = self._must_draw = False
        stats = self._renderer.end_frame()
        self._report_errors()
        if display.refresh_rate:
            display.finish_drawing()
            self._stopwatch.lap("draw")
        display.present(self._renderer.backend)
        if display.refresh_rate:  # logic steps when it hears of this frame, and the wait for the display was long
            self._pass_on_input()
        self._stopwatch.lap("present")
        if self._drawn == self._applied:  # the same frame again: further blended, or with more images
            for count in ("nodes_transformed", "reorders"):
                stats[count] = max(stats[count], self._stats[count])
        else:
            self._drawn, self._frames_drawn = self._applied, self._frames_drawn + 1
        stats.update(frames_drawn=self._frames_drawn, refresh_rate=display.refresh_rate, place=display.place)
        stats.update(backend=self._choice.name, backend_reason=self._choice.reason)
        self._stats, self._redrawn = {**stats, "render_ms": self._stopwatch.take()}, None
        self._is_behind = self._channel.link.poll(0)
        self.report()

    def report(self) -> None:
        if self._redrawn is not None:
            self._stats, self._redrawn = self._stats | joint.statistics(self._frames_drawn, *self._redrawn), None
        self._outbox.post_status(self._number, self._channel.spans_read, self._drawn, self._complete, self._stats)

    def _report_errors(self) -> None:
        for error, resource in self._renderer.take_errors():
            self._outbox.post_error(self._number, error, resource)

    def _surface_to_capture(self, image_id: int, size: tuple[int, int], cleanup: contextlib.ExitStack) -> Surface:
        display, renderer = self._display, self._renderer
        if image_id:
            return renderer.target_surface(image_id)
        lettering, self._lettering = self._lettering if all(size) else b"", b""
        size = size if all(size) else display.size
        # Before the first frame, it is what the last client left.
        if display.shown is not None and (display.shown.size == size or not self._applied):
            return display.shown
        surface = renderer.backend.create_surface(size if self._applied else (1, 1))
        cleanup.callback(surface.close)
        if self._applied:
            if lettering:
                cleanup.enter_context(renderer.lettered(wire.decode(memoryview(lettering))))
            renderer.draw(surface, display.size, display.snap)
            renderer.end_frame()
            self._report_errors()  # while the window is minimised, a screenshot is the frame's only drawing
        else:
            renderer.backend.clear(surface, (0, 0, 1, 1))
            renderer.backend.end_drawing()
        return surface

    def _capture(self, image_id: int, first_byte: int, size: tuple[int, int]) -> None:
        ring_bytes = np.frombuffer(self._ring.span(0, self._ring.size), np.uint8)
        if not first_byte:
            with contextlib.ExitStack() as cleanup:
                surface = self._surface_to_capture(image_id, size, cleanup)
                width, height = self._captured_size = surface.size
                fits = 4 * width * height <= len(ring_bytes)
                self._captured = np.empty(0 if fits else 4 * width * height, np.uint8)
                surface.read(ring_bytes[: 4 * width * height] if fits else self._captured)
        part = self._captured[first_byte:][: len(ring_bytes)]
        ring_bytes[: len(part)] = part
        self._channel.spans_read += 1
        self._outbox.post_answer(self._number, "pixels", self._channel.spans_read, self._complete, *self._captured_size)

    def finish(self) -> None:
        """Draw the last frame now, with all its images."""
        self._stopwatch.lap("wait")
        self.draw_last_frame()
        self._has_read = False

    def read_screen(self, size: tuple[int, int], result: NDArray[np.uint8]) -> None:
        with contextlib.ExitStack() as cleanup:
            surface = self._surface_to_capture(0, size, cleanup)
            if surface.size != size:
                raise ProtocolError("malformed screens message: a client has drawn nothing")
            surface.read(result)

    def close(self) -> None:
        self._renderer.close()
        if self._number and self._display.shown is not None:  # the first client's display outlives it
            self._display.shown.close()
