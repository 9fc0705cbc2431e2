"""Sends a trace's frames to a renderer, with no node tree and no game."""

import bisect
import dataclasses
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.connection.remote import RemoteRenderer
from logic_proc.connection.sender import Sender
from logic_proc.connection.traces.reader import Recorded, Trace
from logic_proc.connection.traces.sanitizer import Sanitizer, printable
from shm.protocol.wire import Command, Frame

_RING_SIZE = 16 << 20
_LARGEST_WINDOW = 1920, 1080
_PLAIN_WINDOW = {"resizable": True, "fullscreen": False, "icon": None, "cursor": "arrow", "hotspot": (0, 0)}


class Player:
    def __init__(self, trace: Trace, headless: bool, allow_code: bool = False) -> None:
        self.trace = trace
        self.number = 0  # the game's frame that was sent last
        self._sanitizer = Sanitizer([os.getcwd(), str(trace.path.absolute().parent)] if allow_code else None)
        self._next_entry = self._frames_sent = 0
        self._fresh_entries = [0]
        self._upcoming: Recorded | None = None
        self._unchanged: Frame | None = None
        self._caption = ""
        width, height = trace.settings["window_size"]
        shrink = min(1, _LARGEST_WINDOW[0] / width, _LARGEST_WINDOW[1] / height)
        self._size = self._window_size = max(1, round(width * shrink)), max(1, round(height * shrink))
        self._window_sent = self._window()
        options = {name: trace.settings[name] for name in ("culling", "batching", "reorder")}
        options |= {"size": self._size, "ring_size": _RING_SIZE, "window": self._window_sent}
        options |= {"vsync": True, "skip_frames": True, "interpolate": False}
        self.remote = RemoteRenderer(options, headless, os.environ.get("TANDEM2D_CONNECT") or None)
        self.sender = Sender(self.remote, skip_frames=True, queues=True)
        self.remote.send("limit", trace.limits.bytes)

    @property
    def skipped_classes(self) -> list[str]:
        return sorted(self._sanitizer.skipped)

    def _window(self) -> dict[str, Any]:
        shown = self._sanitizer.window
        title = " - ".join(filter(None, [shown["title"], self._caption])) or "tandem2d"
        return _PLAIN_WINDOW | shown | {"title": title, "window_size": self._window_size}

    def seconds_to_next(self) -> float:
        """How long the game took from this frame to the next."""
        return self._read_ahead().frame.interval

    def _read_ahead(self) -> Recorded:
        self._upcoming = self._upcoming or self.trace.read(self._next_entry)
        return self._upcoming

    def seek(self, number: int, caption: str = "") -> None:
        """Show that frame, with `caption` in the title. Frames hold only changes, so all on the way are sent."""
        goal, self._caption = self.trace.entry_of(number), caption
        start = self._fresh_entries[bisect.bisect(self._fresh_entries, goal) - 1]
        if number < self.number or start > self._next_entry:
            self._next_entry, self._upcoming = start, None
        with self.trace.blamed():
            while self._next_entry <= goal:
                self._send_next()
            if self._unchanged and self._window() != self._window_sent:
                self._send(self._unchanged)
        self.number = number

    def _send_next(self) -> None:
        (frame, size), self._upcoming = self._read_ahead(), None
        if frame.fresh and self._next_entry > self._fresh_entries[-1]:
            self._fresh_entries.append(self._next_entry)
        self._sanitizer.sanitize(frame)
        if size != self._size:
            self._size = size
            self.sender.flush()
            self.remote.send("resize", *size)
        self._send(frame)
        self._unchanged = Frame(0, frame.node_slots, frame.elements, frame.root)
        self._next_entry += 1

    def _send(self, frame: Frame) -> None:
        self._frames_sent += 1
        window, before = self._window(), self._window_sent
        commands = frame.commands + [Command("window", 0, window)] * (window != before)
        self._window_sent = window
        self.sender.offer(dataclasses.replace(frame, number=self._frames_sent, commands=commands, snapshot=False))
        self.sender.flush()
        self.sender.pump()

    def sync(self) -> None:
        with self.trace.blamed():
            self.sender.sync()

    def screenshot(self) -> NDArray[np.uint8]:
        with self.trace.blamed():
            return self.sender.capture(0)

    def explain(self) -> list[str]:
        """The frame's draw calls, a line each."""
        self.sync()
        return [printable(line) for line in self.remote.explain()]

    def close(self) -> None:
        self.remote.close()
