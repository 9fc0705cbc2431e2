"""The render process as logic sees it: the handshake, what it reports, and its end."""

import contextlib
import os
import subprocess
from collections import deque
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.interrupts import Uninterrupted, interruptible
from logic_proc.connection import launch
from logic_proc.resources import texture
from logic_proc.store.process import registry
from shm.protocol import wire
from shm.protocol.errors import RendererError, Tandem2dError, error_named
from shm.transport import ring
from shm.transport.link import BACKENDS, TO_LOGIC, Link, LinkClosedError

_EXIT_PATIENCE = 2.0


class RendererDiedError(RendererError):
    """A render process that we started has ended without saying why."""


class Snapshot(NamedTuple):
    frame: int
    pictures: dict[int, bytearray]  # what uncleared targets held after it, compressed, by image id


def _backend_named(name: str) -> str:
    source = "backend"
    if name == "auto":
        source, name = "TANDEM2D_BACKEND", os.environ.get("TANDEM2D_BACKEND") or name
    if name not in BACKENDS:
        raise ValueError(f"{source} must be one of {', '.join(map(repr, BACKENDS))}, not {name!r}")
    return name


class RemoteRenderer:
    def __init__(self, settings: dict[str, Any], headless: bool, name: str | None) -> None:
        self.pid = self.events_posted = self.frame_drawn = self.frame_complete = 0
        self.stats: dict[str, Any] = {}
        self.events: list[list[Any]] = []
        self.errors: deque[Tandem2dError] = deque()
        self.space = ring.RingSpace(settings["ring_size"])
        self.snapshot: Snapshot | None = None
        self.patience: float | None = None  # with it, a silence of that many seconds is an error
        self._snapshot_parts: dict[int, bytearray] = {}
        self._captured_size = 0, 0
        self._is_capturing = False
        self._explanation: list[str] | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._closing = contextlib.ExitStack()
        try:
            self._connect(settings, headless, name)
        except BaseException:
            self.close()
            raise

    def _connect(self, settings: dict[str, Any], headless: bool, name: str | None) -> None:
        backend = _backend_named(settings.get("backend", "auto"))
        ring_name = ring.new_name()
        self._closing.callback(ring.discard, ring_name)
        if name is None:
            with Uninterrupted():
                connection, self._process = launch.start_renderer(headless)
                self._closing.callback(self._end_process, self._process)
        else:
            connection = launch.join_renderer(name)
        self._link = Link(connection, TO_LOGIC)
        self._closing.callback(self._link.close)
        self.send("hello", wire.VERSION, {"place": None, **settings, "backend": backend, "ring_name": ring_name})
        while not self.pid:
            self.receive(None)
        try:
            self.ring = ring.Ring.attach(ring_name, settings["ring_size"])
        except OSError as error:
            self.receive()  # raises if that is because the renderer is gone
            raise RendererError(f"cannot open the renderer's shared memory: {error}") from None
        self._closing.callback(self.ring.close)

    def send(self, *message: object) -> None:
        try:
            self._link.send(*message)
        except LinkClosedError:
            while True:  # its last messages say why it ended, and reading past them raises
                self.receive(None)

    @interruptible
    def receive(self, timeout: float | None = 0) -> bool:
        """Take in all that has arrived, waiting `timeout` seconds for the first. Returns whether any did."""
        if not self._link.poll(self.patience if timeout is None else timeout):
            if timeout is None and self.patience is not None:
                raise RendererError("the render process stopped answering")
            return False
        try:
            with Uninterrupted():
                self._handle(self._link.receive())
                while self._link.poll():
                    self._handle(self._link.receive())
        except LinkClosedError:
            kind = RendererError if self._process is None else RendererDiedError
            raise kind(f"the render process {self._fate()}") from None
        return True

    def _handle(self, message: list[Any]) -> None:
        match message:
            case ["status", spans_read, drawn, complete, stats]:
                self.space.free(spans_read)
                self.frame_drawn, self.frame_complete, self.stats = drawn, complete, stats
            case ["events", events, posted]:
                self.events += events
                self.events_posted = posted
            case ["error", kind, text, resource]:
                error = error_named(kind, text)
                if isinstance(error, RendererError):
                    raise error
                texture.forget_file(registry.get(resource))
                self.errors.append(error)
            case ["pixels", width, height]:
                self._captured_size = width, height
            case ["snapshot_part", image_id, part]:
                self._snapshot_parts.setdefault(image_id, bytearray()).extend(part)
            case ["snapshot", number]:
                self.snapshot, self._snapshot_parts = Snapshot(number, self._snapshot_parts), {}
            case ["explanation", lines]:
                self._explanation = lines
            case ["welcome", _, pid]:
                self.pid = pid

    def capture(self, image_id: int) -> NDArray[np.uint8]:
        """The pixels come back through the ring, in as many turns as they need."""
        picture, done = np.empty(0, np.uint8), 0
        while done < picture.size or not done:
            self._await_ring()  # from a capture that Ctrl-C cut short
            with Uninterrupted():
                self.space.claim_all()
                self._is_capturing = True
                self.send("capture", image_id, done)
            self._await_ring()
            if not done:
                picture = np.empty((*self._captured_size[::-1], 4), np.uint8)
            part = picture.reshape(-1)[done : done + self.ring.size]
            with self.ring.span(0, len(part)) as span:
                part.data[:] = span
            done += len(part)
        return picture

    def _await_ring(self) -> None:
        while self._is_capturing and self.space.in_flight:
            self.receive(None)
        self._is_capturing = False

    def explain(self) -> list[str]:
        self._explanation = None
        self.send("explain")
        while self._explanation is None:
            self.receive(None)
        return self._explanation

    def _fate(self) -> str:
        if self._process is not None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                return launch.fate(self._process.wait(_EXIT_PATIENCE))
        return "closed the connection"

    @staticmethod
    def _end_process(process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin is not None
        process.stdin.close()
        try:
            process.wait(_EXIT_PATIENCE)
        except subprocess.TimeoutExpired:
            pass
        finally:
            process.kill()
            process.wait()

    def close(self) -> None:
        with Uninterrupted():  # or the process might never be waited for
            self._closing.close()
