"""The link: the small messages that order the ring, and tell each side when the other is gone.

Python stores have no cross-process order on ARM, so neither side polls shared memory. The writer fills a
span of the ring and announces it here; the system calls order the two. A message is a msgpack list that
starts with its name. TO_RENDERER and TO_LOGIC give what follows the name.

A link carries one or more clients, which are numbered as they say hello. A "bundle" holds messages of any of them,
each after its client's number. A message on its own is of client 0.
"""

import getpass
import os
import re
import select
import sys
import tempfile
import weakref
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from types import NoneType
from typing import Any, cast

from shm.protocol import packing
from shm.protocol.errors import ProtocolError, RendererError
from shm.protocol.events import EVENT_FIELDS
from shm.protocol.wire import COMMAND_FIELDS, VERSION
from shm.transport.spinning import Spinner

BACKENDS = "auto", "gl", "cpu"

# "hello" and "welcome" keep their name and their first item, the version, in every version.
TO_RENDERER: dict[str, tuple[packing.Shape, ...]] = {
    "hello": (
        int,
        {
            "ring_name": str,
            "ring_size": int,
            "size": (int, int),
            "backend": str,  # one of BACKENDS
            "vsync": bool,
            "skip_frames": bool,
            "culling": bool,
            "batching": bool,
            "reorder": bool,
            "interpolate": bool,
            "window": COMMAND_FIELDS["window"],
            "place": {(int, int, int, int), NoneType},  # of a dead renderer's window, as its statistics gave it
        },
    ),
    "span": (int, int, bool),  # start, size, and whether it ends a frame
    "joint": (int, int, int, int),  # a span's start and size, and the bytes and members of the joint frame in it
    "sync": (int,),  # report once this frame is complete
    # A target's image id, or 0 for the screen; and the first byte wanted. It lends the whole ring, as one span.
    # The answer comes once the last frame is complete.
    "capture": (int, int, int, int),  # then the width and height to draw the screen at, or zeros for its own
    # As "capture", for these clients' screens, one after another. Each has this width, height and 3 or 4 channels.
    "screens": ([int], int, int, int),
    # A part of a frame of labels, and whether it is the first. They are for the next capture that names a size.
    "lettering": (bytes, bool),
    "leave": (),  # this client is done, and others are not
    "bundle": (list,),
    # A replay sends these three.
    "resize": (int, int),  # the logical size of the frames that follow
    "limit": (int,),  # bytes of surfaces and plans that its frames may ask for
    "explain": (),  # the frame that was drawn last
    "quit": (),  # the user closed the window
}
TO_LOGIC: dict[str, tuple[packing.Shape, ...]] = {
    "welcome": (int, int),  # version, process id
    # All cumulative: spans read, last frame drawn, last frame complete (on screen, with all its images), statistics.
    "status": (int, int, int, dict),
    "events": ([list], int),  # see shm.protocol.events; then how many there have been, merged ones included
    "error": (str, str, int),  # a class of shm.protocol.errors, its message, and the resource at fault or 0
    # Spans read; for each member of a joint frame that was redrawn at once, its two numbers, how many frames it has
    # drawn and its `joint.COUNTS`; and the milliseconds of each stage. The other members send a status.
    "redrawn": (int, list, dict),
    # Spans read, last frame complete, width and height. The ring starts with as much of the picture as fits.
    "pixels": (int, int, int, int),
    # For a frame that asks: each uncleared target's image id and straight RGBA, in parts of one zstd frame.
    "snapshot_part": (int, bytes),
    "snapshot": (int,),  # those were all the parts for this frame
    "explanation": ([str],),  # lines of text
    "bundle": (list,),
}

MAX_MESSAGE_BYTES = 1 << 26
SHORT_MESSAGE_BYTES = 1 << 10


class LinkClosedError(RendererError):
    """The other process closed the link or died."""


class Link:
    """One end of a connection. One thread may send while another receives."""

    def __init__(self, connection: Connection, expects: dict[str, tuple[packing.Shape, ...]]) -> None:
        self.connection = connection
        self._expects = expects
        close_in_forks(connection)
        if sys.platform != "win32":  # the connection's own `poll` builds a selector each time, at ten times the cost
            self._poller, self._spinner = select.poll(), Spinner()
            self._poller.register(connection, select.POLLIN)
            self._room_poller = select.poll()
            self._room_poller.register(connection, select.POLLOUT)
        else:
            self._restore_timers = _sharpen_timers(self)

    def send(self, *message: object) -> None:
        self.send_packed(packing.pack(message))

    def send_packed(self, message: bytes) -> None:
        try:
            self.connection.send_bytes(message)
        except OSError as error:
            raise LinkClosedError from error

    def has_room(self) -> bool:
        """Whether a message of up to SHORT_MESSAGE_BYTES is sure to go without blocking. Windows does not tell."""
        if sys.platform != "win32":
            return bool(self._room_poller.poll(0))
        return False

    def poll(self, timeout: float | None = 0) -> bool:
        """Whether `receive` has something to return or raise, waiting `timeout` seconds for that."""
        if sys.platform != "win32":
            if self.connection.closed:
                return True
            if timeout is None:
                self._spinner.wait(self._poller.poll)
                return True
            return bool(self._poller.poll(timeout and max(0.0, timeout) * 1e3))
        try:
            return self.connection.poll(timeout)
        except OSError:
            return True

    def receive(self) -> list[Any]:
        try:
            message = packing.unpack(self.connection.recv_bytes(MAX_MESSAGE_BYTES))
        except (EOFError, OSError) as error:
            raise LinkClosedError from error
        return self._checked(message)

    def receive_addressed(self) -> list[tuple[int, list[Any]]]:
        """One message, or those of a bundle, each after its client's number."""
        if (message := self.receive())[0] != "bundle":
            return [(0, message)]
        if not all(type(each) is list and each and type(each[0]) is int for each in message[1]):
            raise ProtocolError(f"malformed message: {message!r:.300}")
        return [(each[0], self._checked(each[1:])) for each in message[1]]

    def _checked(self, message: Any) -> list[Any]:
        kinds = tuple(map(type, message)) if type(message) is list else ()
        if kinds and kinds[0] is str and kinds[1:] == self._expects.get(message[0]) and message[0] != "welcome":
            return message  # type: ignore[no-any-return]  # the busy messages pass this alone
        match message:
            case ["hello" | "welcome", version, *_] if version != VERSION:
                raise ProtocolError(
                    f"the two processes speak different protocol versions, {VERSION} and {version}: "
                    "run both from the same tandem2d"
                )
            case [str(name), *items] if name in self._expects:
                packing.require(items, self._expects[name], f"{name} message")
                for event in items[0] if name == "events" else ():
                    fields = EVENT_FIELDS.get(str(event[:1] and event[0]), {"unknown": set()})
                    packing.require(event, (str, *fields.values()), "event")
                return [name, *items]
        raise ProtocolError(f"malformed message: {message!r:.300}")

    def close(self) -> None:
        self.connection.close()
        if sys.platform == "win32":
            self._restore_timers()


if sys.platform == "win32":

    def _sharpen_timers(owner: object) -> Callable[[], object]:
        """A process's timeouts, asyncio's among them, end on a tick of 15.6 ms unless it asks for a finer one."""
        import ctypes

        winmm = ctypes.WinDLL("winmm")
        winmm.timeBeginPeriod(1)
        return weakref.finalize(owner, winmm.timeEndPeriod, 1)


def inherited(handle: int) -> Connection:
    """The end of a connection that this process was started with."""
    if sys.platform == "win32":
        from multiprocessing.connection import PipeConnection

        os.set_handle_inheritable(handle, False)
        pipe: Any = PipeConnection(handle)  # of another class, with the same methods
        return cast(Connection, pipe)
    else:
        os.set_inheritable(handle, False)
        return Connection(handle)


_closed_in_forks: weakref.WeakSet[Any] = weakref.WeakSet()


def close_in_forks(end: object) -> None:
    """A forked child that kept this open, such as a pool's worker, would hide our death from the peer."""
    _closed_in_forks.add(end)


def _close_inherited() -> None:
    for end in list(_closed_in_forks):
        end.close()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_close_inherited)


def address_of(name: str) -> str:
    """Where the renderer called `name` listens: a place that only this user can write to."""
    if not re.fullmatch(r"\w[\w.-]*", name) or len(name.encode()) > 32:
        raise ValueError(f"a renderer's name is up to 32 letters, digits, '_', '.' or '-', not {name!r}")
    if sys.platform == "win32":
        return rf"\\.\pipe\tandem2d-{getpass.getuser()}-{name}"
    folder = Path(tempfile.gettempdir(), f"tandem2d-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise RendererError(f"{folder} is open to other users; remove it and try again")
    return str(folder / name)
