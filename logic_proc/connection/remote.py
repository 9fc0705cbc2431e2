"""One client of a render process: what the renderer reports of its frames, and its pictures."""

import os
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.interrupts import Uninterrupted
from logic_proc.connection.host import Host, RendererDiedError, joinable
from logic_proc.resources import texture
from logic_proc.store.process import registry
from shm.protocol import joint
from shm.protocol.errors import RendererError, Tandem2dError, error_named
from shm.transport.link import BACKENDS, MAX_MESSAGE_BYTES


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
    def __init__(self, settings: dict[str, Any], headless: bool, name: str | None, shares: bool = False) -> None:
        """With `shares`, it uses the same process and ring as others that do, where their settings allow."""
        self.pid = self.events_posted = self.frame_drawn = self.frame_complete = 0
        self._stats: dict[str, Any] = {}
        self._redrawn: tuple[list[int], dict[str, float]] | None = None  # what a joint frame has to add to those
        self.events: list[list[Any]] = []
        self.errors: deque[Tandem2dError] = deque()
        self.snapshot: Snapshot | None = None
        self._snapshot_parts: dict[int, bytearray] = {}
        self._captured_size = 0, 0
        self._explanation: list[str] | None = None
        settings = {"place": None, **settings, "backend": _backend_named(settings.get("backend", "auto"))}
        key = (settings["backend"], settings["ring_size"], name) if shares else None
        if (running := joinable.get(key)) is not None:
            try:
                self._join(running, settings, headless, name)
                return
            except RendererDiedError:
                pass  # and its other clients have yet to notice
        self._join(Host(settings["ring_size"], key), settings, headless, name)

    def _join(self, host: Host, settings: dict[str, Any], headless: bool, name: str | None) -> None:
        self.host, self.number = host, host.admit(self)
        try:
            host.greet(self.number, settings, headless, name)
        except BaseException:
            self.close()
            raise

    def send(self, *message: object) -> None:
        self.host.send(self.number, *message)

    @property
    def stats(self) -> dict[str, Any]:
        if self._redrawn is None:
            return self._stats
        (_, _, frames_drawn, *counts), milliseconds = self._redrawn
        return self._stats | joint.statistics(frames_drawn, counts, milliseconds)

    def note_redrawn(self, row: list[int], milliseconds: dict[str, float]) -> None:
        self.frame_drawn, self._redrawn = row[1], (row, milliseconds)

    def handle(self, message: list[Any]) -> None:
        match message:
            case ["status", _, drawn, complete, stats]:
                self.frame_drawn, self.frame_complete, self._stats, self._redrawn = drawn, complete, stats, None
            case ["pixels", _, complete, width, height]:
                self.frame_complete, self._captured_size = complete, (width, height)
            case ["events", events, posted]:
                self.events += events
                self.events_posted = posted
            case ["error", kind, text, resource]:
                error = error_named(kind, text)
                if isinstance(error, RendererError):
                    raise error
                texture.forget_file(registry.get(resource))
                self.errors.append(error)
            case ["snapshot_part", image_id, part]:
                self._snapshot_parts.setdefault(image_id, bytearray()).extend(part)
            case ["snapshot", number]:
                self.snapshot, self._snapshot_parts = Snapshot(number, self._snapshot_parts), {}
            case ["explanation", lines]:
                self._explanation = lines
            case ["welcome", _, pid]:
                self.pid = pid

    def capture(self, image_id: int, size: tuple[int, int] = (0, 0)) -> NDArray[np.uint8]:
        """The pixels come back through the ring, in as many turns as they need. `size` is of the screen's picture."""
        self.host.lend_ring(self.number, "capture", image_id, 0, *size)
        picture, room = np.empty((*self._captured_size[::-1], 4), np.uint8), self.host.ring.size
        with picture.data.cast("B") as whole:
            for done in range(0, len(whole), room):
                if done:
                    self.host.lend_ring(self.number, "capture", image_id, done, *size)
                with self.host.ring.span(0, min(room, len(whole) - done)) as span:
                    whole[done : done + room] = span
        return picture

    def capture_scaled(self, size: tuple[int, int], lettering: bytes) -> NDArray[np.uint8]:
        for start in range(0, len(lettering) or 1, part := MAX_MESSAGE_BYTES // 2):
            with Uninterrupted():
                self.send("lettering", lettering[start : start + part], not start)
        return self.capture(0, size)

    def capture_screens(self, clients: Sequence[int], out: NDArray[np.uint8]) -> None:
        """Of these clients of the same renderer, which must fit the ring together."""
        _, height, width, channels = out.shape
        self.host.lend_ring(self.number, "screens", list(clients), width, height, channels)
        with self.host.ring.span(0, out.size) as span:
            out[...] = np.frombuffer(span, np.uint8).reshape(out.shape)

    def explain(self) -> list[str]:
        self._explanation = None
        self.send("explain")
        while self._explanation is None:
            self.host.receive(None)
        return self._explanation

    def close(self) -> None:
        self.host.dismiss(self.number)
