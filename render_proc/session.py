"""Serves one logic process: the handshake, then the loop that takes frames and draws the newest."""

import contextlib
import os
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any

from render_proc.display import Display
from render_proc.outbox import Outbox
from render_proc.stopwatch import Stopwatch
from shm import image_files, ring, wire
from shm.errors import ProtocolError, RendererError, Tandem2dError
from shm.link import TO_RENDERER, Link, LinkClosedError

if TYPE_CHECKING:
    from render_proc.renderer import Renderer

_HELLO_PATIENCE = 10.0
_LOADING_POLL = 0.001


def serve(
    connection: Connection,
    get_display: Callable[[dict[str, Any]], Display],
    tick: Callable[[], None] | None = None,
) -> bool:
    """Returns when the client is gone: True if that is because the user closed the window.

    `get_display` takes the client's settings. `tick` is called a few times a second, at least.
    """
    link = Link(connection, TO_RENDERER)
    outbox = Outbox(link)
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(link.close)
        cleanup.callback(outbox.close)
        try:
            settings = _await_hello(link)
            display = get_display(settings)
            memory = ring.Ring.create(settings["ring_name"], settings["ring_size"])
            cleanup.callback(memory.close)
            cleanup.callback(ring.discard, settings["ring_name"])
            outbox.post(("welcome", wire.VERSION, os.getpid()))

            # Importing numba is most of the start, so logic gets to build its scene meanwhile.
            from render_proc.renderer import Renderer

            stopwatch = Stopwatch()
            renderer = Renderer(stopwatch, settings["culling"], settings["batching"], settings["reorder"])
            cleanup.callback(renderer.close)
            _Session(link, outbox, memory, display, renderer, stopwatch, settings["skip_frames"]).run(tick)
            return True
        except LinkClosedError:
            pass
        except Tandem2dError as error:
            outbox.post_error(error if isinstance(error, RendererError) else RendererError(str(error)))
        except Exception as error:
            import traceback

            outbox.post_error(
                RendererError("the render process failed:\n" + "".join(traceback.format_exception(error)))
            )
    return False


def _await_hello(link: Link) -> dict[str, Any]:
    message: list[Any] = link.receive() if link.poll(_HELLO_PATIENCE) else ["nothing"]
    if message[0] != "hello":
        raise ProtocolError(f"expected hello, and got {message[0]}")
    settings: dict[str, Any] = message[2]
    image_files.check_size(*settings["size"], "the screen")  # type: ignore[call-arg]
    return settings


class _Session:
    def __init__(
        self,
        link: Link,
        outbox: Outbox,
        memory: ring.Ring,
        display: Display,
        renderer: "Renderer",
        stopwatch: Stopwatch,
        skip_frames: bool,
    ) -> None:
        self._link, self._outbox, self._ring = link, outbox, memory
        self._display, self._renderer, self._stopwatch = display, renderer, stopwatch
        self._skip_frames = skip_frames
        self._fragments = bytearray()
        self._spans_read = self._applied = self._drawn = self._frames_drawn = 0
        self._awaited = self._complete = 0
        self._must_paint = self._must_draw = False
        self._stats: dict[str, Any] = {}

    def run(self, tick: Callable[[], None] | None) -> None:
        while True:
            messages = self._announced(self._patience(tick is not None))
            self._stopwatch.lap("wait")
            for message in messages:
                match message:
                    case ["span", start, size, ends_frame]:
                        self._read_span(start, size, ends_frame)
                    case ["sync", number]:
                        self._awaited = number
                    case ["capture", image_id]:
                        self._capture(image_id)
                    case ["quit"]:
                        return
                    case _:
                        raise ProtocolError(f"unexpected {message[0]} message")
            if messages and (self._skip_frames or self._fragments):
                self._report()  # so that logic can refill the ring while this frame is drawn
            if events := self._display.poll():
                self._outbox.post_events(events)
            self._must_draw |= self._renderer.images.upload_files(wait=False) or self._display.needs_drawing
            if self._must_draw and self._applied:
                self._draw()
            else:
                self._display.refresh()
            if self._complete < self._awaited <= self._drawn and not self._renderer.images.files_loading:
                self._display.finish()
                self._complete = self._drawn
                self._report()
            if tick is not None:
                tick()

    def _patience(self, ticks: bool) -> float | None:
        if self._renderer.images.files_loading:
            return _LOADING_POLL
        return self._display.poll_interval or (0.1 if ticks else None)

    def _announced(self, timeout: float | None) -> list[list[Any]]:
        """What has arrived by now. Logic's credit bounds it, so a fast producer cannot starve drawing."""
        messages: list[list[Any]] = []
        while len(messages) <= 2 * ring.CREDIT and self._link.poll(0 if messages else timeout):
            messages.append(self._link.receive())
            if not self._skip_frames or messages[-1][0] == "quit":
                break
        return messages

    def _read_span(self, start: int, size: int, ends_frame: bool) -> None:
        data = self._ring.span(start, size)
        self._spans_read += 1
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
        if self._must_paint:  # the last frame is being skipped, but its strokes must not be
            self._renderer.draw(None)
        for command in frame.commands:
            if command.name == "window":
                self._display.configure(command.fields)
        self._renderer.apply(frame)
        self._applied, self._must_paint, self._must_draw = frame.number, frame.paints, True
        if frame.paints or not self._skip_frames:
            self._renderer.images.upload_files(wait=True)

    def _draw(self) -> None:
        display = self._display
        self._renderer.draw(display.screen(), display.size, display.snap)
        self._must_paint = self._must_draw = False
        stats = self._renderer.end_frame()
        for error, resource in self._renderer.take_errors():
            self._outbox.post_error(error, resource)
        display.present()
        self._stopwatch.lap("present")
        if self._drawn == self._applied:  # the same frame again, with more images or in a new window size
            for count in ("nodes_transformed", "reorders"):
                stats[count] += self._stats[count]
        else:
            self._drawn, self._frames_drawn = self._applied, self._frames_drawn + 1
        totals = {"frames_drawn": self._frames_drawn, "frames_skipped": self._drawn - self._frames_drawn}
        self._stats = {**stats, **totals, "refresh_rate": display.refresh_rate, "render_ms": self._stopwatch.take()}
        self._report()

    def _report(self) -> None:
        self._outbox.post_status(self._spans_read, self._drawn, self._complete, self._stats)

    def _capture(self, image_id: int) -> None:
        if not self._applied:
            raise ProtocolError("a capture came before any frame")
        if image_id:
            picture = self._renderer.read_target(image_id)
        else:
            picture = self._renderer.screenshot(self._display.shown, self._display.size, self._display.snap)
        self._outbox.post(("pixels", picture.shape[1], picture.shape[0]), picture.reshape(-1).data)
